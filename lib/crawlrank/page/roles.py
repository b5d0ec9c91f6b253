"""What an element's tag, role, class and id suggest that it is."""

import re
from enum import Enum, auto
from functools import lru_cache

from selectolax.lexbor import LexborNode


class Role(Enum):
    MAIN = auto()  # declared as the main part
    CONTENT = auto()  # named like the main part
    SECTION = auto()  # a part of a text, whose headers and side notes belong to the text
    FURNITURE = auto()  # menus, footers, cookie banners
    MARGIN = auto()  # headers and sidebars, which are furniture unless they are within a text
    SUSPECT = auto()  # furniture if it is full of links
    HIDDEN = auto()  # not shown at first: a notice, or a folded part of the text
    CONSENT = auto()  # a banner that asks about cookies, or a recipe for them


_OF_TAG = {
    "main": Role.MAIN,
    "article": Role.CONTENT,
    "nav": Role.FURNITURE,
    "footer": Role.FURNITURE,
    "dialog": Role.FURNITURE,
    "header": Role.MARGIN,
    "aside": Role.MARGIN,
    "form": Role.SUSPECT,
    "menu": Role.SUSPECT,
    "noscript": Role.HIDDEN,
}
_OF_ARIA_ROLE = {
    "main": Role.MAIN,
    "banner": Role.MARGIN,
    "complementary": Role.MARGIN,
    **dict.fromkeys(("note", "doc-footnote", "doc-endnotes"), Role.SECTION),
    **dict.fromkeys(("navigation", "contentinfo", "search", "menu", "menubar", "toolbar"), Role.FURNITURE),
    **dict.fromkeys(("dialog", "alertdialog"), Role.FURNITURE),
}

# Whole names, in lower case and without hyphens, underscores and digits.
_WHERE = "(?:site|page|main|global|top|bottom|left|right|primary|secondary|mobile|side|sub|the|print|doc)?"
_BOX = "(?:wrap|wrapper|container|area|box|bar|block|inner|outer|links|left|right)?"
_CONTENT = re.compile(
    rf"(?:site|page|main|primary|the)?content{_BOX}|main(?:body|column)?|(?:article|entry|post)(?:content|body)"
)
_SECTION = re.compile(r"section|sect|chapter|preface|appendix|article|post|h?entry|footnote(?:s|list)?|admonition")
_FURNITURE = re.compile(
    rf"{_WHERE}(?:footer|foot|navbar|navheader|navfooter|breadcrumbs?|pagination|pager){_BOX}"
    # Frameworks put a few letters of their own before a name, as in "uk-navbar".
    r"|[a-z]{1,3}(?:navbar|breadcrumbs?)"
    r"|ft|copyright|sitesub|contentsub|catlinks"
    r"|[a-z]{0,6}?(?:cookies?|consent|gdpr)(?:banner|bar|notice|consent|popup|modal|dialog|message|warning|law|notif).*"
    r"|onetrust.*|cybotcookiebot.*|cc(?:window|banner)|skip(?:links?|nav|tocontent)|sronly|visuallyhidden"
    r"|ads?|advert|advertisement|adsbygoogle|adslot|tagline|logo|(?:social)?shar(?:e|ing)(?:buttons|bar|links|tools)"
)
_MARGIN = re.compile(rf"{_WHERE}(?:header|masthead|sidebar|aside|banner){_BOX}|hd|topbar")
# Parts of names.
_SUSPECT = re.compile(
    r"nav(?![ay])|menu|sidebar|foot(?!note|ball)|header|breadcrumb|toolbar|related|share|sharing|social"
    r"|widget|blogroll|promo|sponsor|noprint|newsletter|login|pagination|tagcloud"
    r"|lang(?:uages?|s)?\b|\b(?:top|bottom|head|path|tags)\b"
)
# Classes like "has-sidebar" tell of a layout, and not of what the element is.
_STATE = re.compile(r"(?<!\S)(?:has|with|without|no|is)[-_]\S*")
_NOT_SHOWN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_NOT_LETTERS = re.compile(r"[-_\d]+")
_MAX_NAME_LENGTH = 200
_MAX_ID_LENGTH = 32


def role_of(node: LexborNode) -> Role | None:
    attributes = node.attributes
    classes = attributes.pop("class", None) or ""
    role = _role_by_class(node.tag, classes[:_MAX_NAME_LENGTH])
    if not attributes:
        return role
    if "role" in attributes and (declared := _OF_ARIA_ROLE.get((attributes["role"] or "").strip().lower())):
        role = declared
    # A section's id is often made from its heading, and a chapter called "Footer" is no footer.
    elif "id" in attributes and role in (None, Role.SUSPECT):
        identifier = attributes["id"] or ""
        role = (len(identifier) <= _MAX_ID_LENGTH and _role_by_id(identifier)) or role
    if "hidden" in attributes or ("style" in attributes and _NOT_SHOWN.search(attributes["style"] or "")):
        return role if role in (Role.FURNITURE, Role.MARGIN) else Role.HIDDEN
    return role


@lru_cache(1 << 14)
def _role_by_class(tag: str, classes: str) -> Role | None:
    classes = _STATE.sub("", classes.lower())
    words = _NOT_LETTERS.sub("", classes).split()
    is_section = any(map(_SECTION.fullmatch, words))
    if tag == "aside" and is_section:
        return Role.SECTION
    # A post's classes list its tags and categories, which may be any word.
    named = _role_by_words(words, "" if is_section else classes)
    if tag in _OF_TAG and (named is not Role.FURNITURE or tag == "main"):
        return _OF_TAG[tag]
    return named or (Role.SECTION if is_section or tag == "section" else None)


@lru_cache(1 << 14)
def _role_by_id(identifier: str) -> Role | None:
    return _role_by_words([_NOT_LETTERS.sub("", identifier.lower())], identifier.lower())


def _role_by_words(words: list[str], names: str) -> Role | None:
    for pattern, role in ((_FURNITURE, Role.FURNITURE), (_CONTENT, Role.CONTENT), (_MARGIN, Role.MARGIN)):
        if any(map(pattern.fullmatch, words)):
            return role
    if "cookie" in names or "consent" in names:
        return Role.CONSENT
    return Role.SUSPECT if _SUSPECT.search(names) else None

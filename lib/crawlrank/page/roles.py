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


_OF_TAG = {
    "main": Role.MAIN,
    "article": Role.CONTENT,
    "nav": Role.FURNITURE,
    "footer": Role.FURNITURE,
    "dialog": Role.FURNITURE,
    "header": Role.MARGIN,
    "aside": Role.MARGIN,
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
_SECTION = re.compile(r"section|sect|chapter|article|post|h?entry|footnotes?|admonition")
_FURNITURE = re.compile(
    rf"{_WHERE}(?:footer|foot|navbar|navheader|navfooter|breadcrumbs?|pagination|pager){_BOX}|ft|colophon|copyright"
    r"|.*(?:cookies?|consent|gdpr)(?:banner|bar|notice|consent|popup|modal|dialog|message|warning|law|notification).*"
    r"|onetrust.*|cybotcookiebot.*|cc(?:window|banner)|skip(?:links?|nav|tocontent)|sronly|visuallyhidden|noprint"
    r"|ads?|advert|advertisement|adsbygoogle|adslot|tagline|logo|(?:social)?shar(?:e|ing)(?:buttons|bar|links|tools)"
)
_MARGIN = re.compile(rf"{_WHERE}(?:header|masthead|sidebar|aside|banner){_BOX}|hd|topbar")
# Parts of names.
_SUSPECT = re.compile(
    r"nav(?![ay])|menu|sidebar|footer|header|breadcrumb|toolbar|related|share|sharing|social|widget|blogroll|promo"
    r"|sponsor|newsletter|login|pagination|tagcloud|catlinks|lang(?:uages?|s)?\b|\b(?:top|bottom|head|path|tags)\b"
)
_NOT_SHOWN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_NOT_LETTERS = re.compile(r"[-_\d]+")
_MAX_NAME_LENGTH = 200


def role_of(node: LexborNode) -> Role | None:
    attributes = node.attributes
    if not attributes:
        return _OF_TAG.get(node.tag or "")
    get = attributes.get
    names = f"{get('class') or ''} #{get('id') or ''}"[:_MAX_NAME_LENGTH]
    role = _role(node.tag or "", get("role"), names)
    if "hidden" in attributes or ("style" in attributes and _NOT_SHOWN.search(attributes["style"] or "")):
        return role if role in (Role.FURNITURE, Role.MARGIN) else Role.HIDDEN
    return role


@lru_cache(1 << 14)
def _role(tag: str, aria_role: str | None, names: str) -> Role | None:
    if declared := _OF_ARIA_ROLE.get((aria_role or "").strip().lower()) or _OF_TAG.get(tag):
        return declared
    classes, _, identifier = names.lower().rpartition("#")
    words = _NOT_LETTERS.sub("", classes).split()
    is_section = tag == "section" or any(map(_SECTION.fullmatch, words))
    # A section's id is often made from its heading, and a chapter on cookies is no cookie banner.
    if not is_section:
        words.append(_NOT_LETTERS.sub("", identifier))
    for pattern, role in ((_FURNITURE, Role.FURNITURE), (_CONTENT, Role.CONTENT), (_MARGIN, Role.MARGIN)):
        if any(map(pattern.fullmatch, words)):
            return role
    if tag in ("form", "menu") or _SUSPECT.search(classes if is_section else names.lower()):
        return Role.SUSPECT
    return Role.SECTION if is_section else None

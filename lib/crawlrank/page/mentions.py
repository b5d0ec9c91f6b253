"""Each place where a page links somewhere, as it is written."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from crawlrank.page.render import without_marks
from crawlrank.page.tidy import shorten, tidy
from crawlrank.page.tree import Tree, ancestors

MAX_ANCHOR_LENGTH = 300

_UNENDORSED = re.compile(r"\b(?:nofollow|sponsored|ugc)\b", re.IGNORECASE)
# The last is the chain link of an icon font.
_PERMALINK_SIGNS = frozenset("¶#§🔗⚓∞\uf0c1")
_SKIP_LINK = re.compile(
    r"(?:skip|jump) (?:to )?(?:main |the )?(?:content|navigation|search)|back to top", re.IGNORECASE
)

# The element's identity, its href without the fragment, its anchor text, and whether it is nofollow.
Mention = tuple[int, str, str, bool]


class Mentions(NamedTuple):
    """`anchor_lengths` goes by the identity of an element, and also covers links within the page."""

    outward: list[Mention]
    anchor_lengths: dict[int, int]


def take_mentions(tree: Tree) -> Mentions:
    """Read the links of a marked tree. Permalink signs and skip links leave the tree, as no part of its text."""
    mentions, lengths = found = Mentions([], {})
    alt_texts = _alt_texts(tree.images)
    # Links can nest by way of tables, and each would then read the same text again.
    unread = 4 * len(tree.source)
    for node in tree.links:
        attributes = node.attributes
        if "href" not in attributes:
            continue
        element = node.mem_id
        href, hash_sign, _ = (attributes["href"] or "").partition("#")
        anchor = node.text_lexbor().strip() if unread > 0 else ""
        if len(anchor) > MAX_ANCHOR_LENGTH or "  " in anchor or not anchor.isprintable():
            unread -= len(anchor)
            anchor = anchor if anchor in _PERMALINK_SIGNS else _anchor_text(anchor)
        if hash_sign and (anchor in _PERMALINK_SIGNS or (not href and _SKIP_LINK.fullmatch(anchor))):
            node.decompose()
            anchor = ""
        lengths[element] = len(anchor) - anchor.count(" ")
        if not href:
            continue
        if element in alt_texts and alt_texts[element] not in anchor:
            anchor = _anchor_text(f"{alt_texts[element]} {anchor}")
        elif not anchor:
            anchor = _anchor_text(
                attributes.get("alt") or attributes.get("aria-label") or attributes.get("title") or ""
            )
        mentions.append(
            (element, href, anchor, "rel" in attributes and bool(_UNENDORSED.search(attributes["rel"] or "")))
        )
    for node in tree.frames:
        attributes = node.attributes
        if href := (attributes.get("src") or "").partition("#")[0]:
            lengths[node.mem_id] = 0
            mentions.append((node.mem_id, href, _anchor_text(attributes.get("title") or ""), False))
    return found


def _anchor_text(text: str) -> str:
    return shorten(tidy(without_marks(text[: 10 * MAX_ANCHOR_LENGTH])), MAX_ANCHOR_LENGTH)


def _alt_texts(images: list[LexborNode]) -> dict[int, str]:
    """Give the alt text of the images in each link."""
    texts: dict[int, str] = {}
    for image in images:
        if alt := image.attrs.get("alt"):
            for link in (outer.mem_id for outer in ancestors(image, 4) if outer.tag == "a"):
                texts[link] = f"{texts.get(link, '')} {alt}".strip()[:MAX_ANCHOR_LENGTH]
    return texts

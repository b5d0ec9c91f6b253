"""A parsed document, with its elements sorted by the part they play."""

from collections.abc import Iterator
from dataclasses import dataclass

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

# Tags are listed under the field of `Tree` that gathers them.
_TAGS = {
    "regions": "div section article main nav aside header footer ul ol menu table form dialog noscript",
    "blocks": "p li dl dt dd address blockquote caption center details dir fieldset figcaption figure legend summary",
    "breaks": "br hr tr",
    "cells": "td th",
    "controls": "input label",
    "images": "img",
    "headings": "h1 h2 h3 h4 h5 h6",
    "preformatted": "pre xmp listing plaintext",
    "links": "a area",
    "frames": "frame iframe",
    "metadata": "title meta base time",
    "formulas": "math",
    "scripts": "script style",
    "widgets": "svg select datalist textarea button video audio canvas noembed noframes rp rt",
}
BLOCK_TAGS = frozenset(
    tag for part in ("regions", "blocks", "breaks", "cells", "headings", "preformatted") for tag in _TAGS[part].split()
)
_PART_OF_TAG_ID = {
    LexborHTMLParser("").create_node(tag).tag_id: part for part, tags in _TAGS.items() for tag in tags.split()
}


@dataclass(frozen=True, slots=True)
class Tree:
    """Each list is in document order. Regions are the blocks that may be a menu, a banner or the main part."""

    source: bytes
    root: LexborNode
    body: LexborNode
    regions: list[LexborNode]
    blocks: list[LexborNode]
    breaks: list[LexborNode]
    cells: list[LexborNode]
    controls: list[LexborNode]
    images: list[LexborNode]
    headings: list[LexborNode]
    preformatted: list[LexborNode]
    links: list[LexborNode]
    frames: list[LexborNode]
    metadata: list[LexborNode]
    formulas: list[LexborNode]
    scripts: list[LexborNode]
    widgets: list[LexborNode]


def parse_tree(html: bytes) -> Tree:
    """Parse UTF-8 markup. One walk sorts the elements: a selector would test every element against every name."""
    document = LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)
    root = document.root
    assert root is not None, "the parser adds <html> to any input"
    parts: dict[str, list[LexborNode]] = {part: [] for part in _TAGS}
    part_of = {tag_id: parts[part] for tag_id, part in _PART_OF_TAG_ID.items()}
    for node in root.traverse():
        if node.tag_id in part_of:
            part_of[node.tag_id].append(node)
    return Tree(html, root, document.body or root, **parts)


def is_removed(node: LexborNode) -> bool:
    """Removing an element unlinks each of its descendants too, so one step up is enough to tell."""
    return node.parent is None


def ancestors(node: LexborNode, limit: int = 40) -> list[LexborNode]:
    """List the elements around `node`, nearest first."""
    found: list[LexborNode] = []
    parent = node.parent
    while parent is not None and len(found) < limit:
        found.append(parent)
        parent = parent.parent
    return found


def neighbours(node: LexborNode, *, before: bool) -> Iterator[LexborNode]:
    """Yield the elements and text that make up all of the body before `node`, or after it, nearest first."""
    for inner in (node, *ancestors(node)):
        if inner.tag == "body":
            return
        sibling = inner.prev if before else inner.next
        while sibling is not None:
            if not sibling.is_comment_node:
                yield sibling
            sibling = sibling.prev if before else sibling.next

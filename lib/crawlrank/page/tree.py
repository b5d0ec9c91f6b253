"""A parsed document, with its elements sorted by the part they play."""

from dataclasses import dataclass

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

# Elements that may be a menu, a banner or the main part of a page.
_REGIONS = "div section article main nav aside header footer ul ol menu table td form dialog noscript p"
_BLOCKS = (
    "address blockquote caption center dd details dir dl dt fieldset figcaption figure hgroup legend li summary tr"
)
BLOCK_TAGS = frozenset(f"{_REGIONS} {_BLOCKS} br hr th pre h1 h2 h3 h4 h5 h6".split())

_PARTS = {
    "regions": _REGIONS,
    "blocks": _BLOCKS,
    "breaks": "br hr",
    "gaps": "th img input label",
    "headings": "h1 h2 h3 h4 h5 h6",
    "preformatted": "pre xmp listing plaintext",
    "links": "a area frame iframe",
    "metadata": "title meta base time",
    "scripts": "script style",
    "widgets": "svg select datalist textarea button video audio canvas noembed noframes annotation annotation-xml rp rt",
}


@dataclass(frozen=True, slots=True)
class Tree:
    """Each list is in document order."""

    root: LexborNode
    body: LexborNode | None
    regions: list[LexborNode]
    blocks: list[LexborNode]
    breaks: list[LexborNode]
    gaps: list[LexborNode]
    headings: list[LexborNode]
    preformatted: list[LexborNode]
    links: list[LexborNode]
    metadata: list[LexborNode]
    scripts: list[LexborNode]
    widgets: list[LexborNode]


_PART_OF_TAG = {tag: index for index, tags in enumerate(_PARTS.values()) for tag in tags.split()}


def parse_tree(html: bytes) -> Tree:
    """Parse UTF-8 markup. One walk sorts the elements: a selector would test every element against every name."""
    document = LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)
    root = document.root
    assert root is not None, "the parser adds <html> to any input"
    parts: list[list[LexborNode]] = [[] for _ in _PARTS]
    for node in root.traverse():
        tag = node.tag
        if tag in _PART_OF_TAG:
            parts[_PART_OF_TAG[tag]].append(node)
    return Tree(root, document.body, *parts)

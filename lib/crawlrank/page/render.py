"""From elements to lines of text.

Marks are put into the tree wherever a line or a heading starts, so that the parser's own code can gather the text.
"""

from collections.abc import Callable
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from crawlrank.page.tidy import BREAK, tidy_lines
from crawlrank.page.tree import Tree, is_removed

_BREAK = BREAK.encode()
_LEVEL = f"{BREAK}\ufdd0{BREAK}"
_HEADING_START = {f"h{level}": f"{_LEVEL}{level}".encode() for level in range(1, 7)}
_HEADING_END = f"{_LEVEL}0".encode()

# A heading that was never closed takes in the paragraphs after it.
_MAX_HEADING_LINES = 3
MAX_HEADING_LENGTH = 300

_Insert = Callable[[LexborNode, bytes], None]


def _for_bytes(method: _Insert) -> _Insert:
    """Pick Cython's variant of a method for bytes once: choosing it on each call costs more than the call."""
    variants: dict[str, _Insert] = getattr(method, "__signatures__", {})
    return variants.get("bytes", method)


_before, _after = _for_bytes(LexborNode.insert_before), _for_bytes(LexborNode.insert_after)


class Text(NamedTuple):
    lines: list[str]
    heading_lines: list[int]
    heading_levels: list[int]


def plain_text(text: str) -> Text:
    return Text(tidy_lines(text.replace(BREAK, "").replace("\r", BREAK).replace("\n", BREAK)), [], [])


def mark_lines(tree: Tree) -> None:
    """Mark where each block, table row and heading starts and ends, and set cells and controls apart."""
    for node in tree.breaks:
        _before(node, _BREAK)
    for node in (*tree.regions, *tree.blocks):
        _before(node, _BREAK)
        _after(node, _BREAK)
    for node in (*tree.cells, *tree.controls, *tree.images, *tree.frames):
        _before(node, b" ")
    for node in tree.headings:
        _before(node, _HEADING_START[node.tag or ""])
        _after(node, _HEADING_END)


def render(tree: Tree, top: LexborNode) -> Text:
    """Give the lines below `top`, in a tree that has been marked."""
    for node in tree.preformatted:
        if not is_removed(node):
            _before(node, b"\0%b\0" % node.text_lexbor().encode().replace(b"\n", _BREAK))
            node.decompose()
    first, *rest = top.text_lexbor().split(_LEVEL)
    text = Text(tidy_lines(first), [], [])
    for stretch in rest:
        lines = tidy_lines(stretch[1:])
        if "1" <= stretch[:1] <= "6":
            for number, line in enumerate(lines[:_MAX_HEADING_LINES], len(text.lines)):
                if len(line) <= MAX_HEADING_LENGTH:
                    text.heading_lines.append(number)
                    text.heading_levels.append(int(stretch[0]))
        text.lines.extend(lines)
    return text


def without_marks(text: str) -> str:
    """Turn the marks in an element's text into spaces."""
    if BREAK not in text:
        return text
    first, *rest = text.split(_LEVEL)
    return " ".join([first, *(stretch[1:] for stretch in rest)]).replace(BREAK, " ")

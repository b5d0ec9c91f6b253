"""From elements to lines of text.

Marks are put into the tree wherever a line or a heading starts, so that the parser's own code can gather the text.
"""

from typing import NamedTuple

from selectolax.lexbor import LexborNode

from crawlrank.page.tidy import tidy
from crawlrank.page.tree import Tree

# The HTML parser never leaves a NUL in text, so no page can hold these marks.
_BREAK = "\0"
_LEVEL = "\0\ufdd0\0"

# A heading that was never closed takes in the paragraphs after it.
_MAX_HEADING_LINES = 3
_MAX_HEADING_LENGTH = 300


class Text(NamedTuple):
    lines: list[str]
    heading_lines: list[int]
    heading_levels: list[int]


def plain_text(text: str) -> Text:
    return Text([line for line in map(tidy, text.splitlines()) if line], [], [])


def render(tree: Tree, top: LexborNode) -> Text:
    """Give the text below `top`: one line for each block, table row and line of preformatted text."""
    _mark(tree)
    first, *rest = top.text_lexbor().split(_LEVEL)
    text = Text(_lines(first), [], [])
    for stretch in rest:
        lines = _lines(stretch[1:])
        if stretch[:1] in ("1", "2", "3", "4", "5", "6"):
            for number, line in enumerate(lines[:_MAX_HEADING_LINES], len(text.lines)):
                if len(line) <= _MAX_HEADING_LENGTH:
                    text.heading_lines.append(number)
                    text.heading_levels.append(int(stretch[0]))
        text.lines.extend(lines)
    return text


def _lines(marked: str) -> list[str]:
    return [line for line in map(tidy, filter(str.strip, marked.split(_BREAK))) if line]


def _mark(tree: Tree) -> None:
    for node in tree.breaks:
        node.insert_before(_BREAK)
    for node in tree.gaps:
        node.insert_before(" ")
    for node in tree.regions:
        mark = " " if node.tag == "td" else _BREAK
        node.insert_before(mark)
        node.insert_child(mark)
    for node in tree.blocks:
        node.insert_before(_BREAK)
        node.insert_child(_BREAK)
    for node in tree.headings:
        node.insert_before(f"{_LEVEL}{(node.tag or '')[1:]}")
        node.insert_child(f"{_LEVEL}0")
    for node in tree.preformatted:
        if node.parent is not None:
            lines = node.text_lexbor().replace("\n", _BREAK)
            node.insert_before(f"{_BREAK}{lines}{_BREAK}")
            node.decompose()

"""The main text of a page, and which of its links are navigation."""

import re
from collections import Counter

from selectolax.lexbor import LexborNode

from crawlrank.page.furniture import Furniture, links_in, text_length
from crawlrank.page.heading import Heading, own_heading, with_heading
from crawlrank.page.link_bars import remove_link_bars
from crawlrank.page.mentions import Mentions
from crawlrank.page.render import Text, mark_lines, render
from crawlrank.page.roles import Role, role_of
from crawlrank.page.strip import strip_code
from crawlrank.page.tree import Tree, ancestors, is_removed, neighbours, parse_tree

# How much text may lie outside the main part, furniture aside, for each character inside it.
_OUTSIDE_DECLARED = 4.0
_OUTSIDE_NAMED = 0.25
_MAX_CANDIDATES = 3
# A page that is left with headings alone, having lost this many characters, was a list of links.
_MIN_LINK_LIST = 200
_FRAMING_CELLS = 12
_COPYRIGHT = re.compile(r"(?:©|copyright (?:©|\(c\)|\d{4})).{0,150}|.{0,150}all rights reserved\.?", re.IGNORECASE)


def main_text(tree: Tree, mentions: Mentions, title: str) -> tuple[Text, set[int]]:
    """Give the text of a marked tree, and the identities of the links that lie outside that text."""
    heading = own_heading(tree, title)
    furniture = Furniture(tree, mentions.anchor_lengths)
    regions = (*tree.regions, *_framing(tree))
    top = _main_part(furniture.remove_named(regions, heading), heading)
    if top is None:
        remove_link_bars(tree, furniture, mentions)
        text = _without_copyright(render(tree, tree.body))
    else:
        furniture.links.update(link for node in _outside(top) if node.is_element_node for link in links_in(node))
        text = render(tree, top)
    only_headings = top is None and len(text.lines) == len(text.heading_lines)
    if furniture.length and (not text.lines or (only_headings and furniture.length > _MIN_LINK_LIST)):
        return _whole_text(tree.source), furniture.links
    return with_heading(text, heading), furniture.links


def _framing(tree: Tree) -> list[LexborNode]:
    """List the few cells and paragraphs that may frame the page. A cell without links may head a column of data."""
    cells = [node for node in tree.cells[:_FRAMING_CELLS] if role_of(node) and len(links_in(node)) > 1]
    return [*cells, *(node for node in (*tree.blocks[:2], *tree.blocks[-2:]) if node.tag == "p")]


def _main_part(candidates: list[tuple[LexborNode, Role]], heading: Heading | None) -> LexborNode | None:
    declared = [node for node, role in candidates if role is Role.MAIN]
    for node in declared[:_MAX_CANDIDATES]:
        if _outweighs(node, _OUTSIDE_DECLARED if len(declared) == 1 else _OUTSIDE_NAMED):
            return node
    named = [node for node, role in candidates if role is Role.CONTENT]
    # Several posts or comments may bear one name, and the longest of them is not the page.
    names = Counter(map(_name, named))
    around = {outer.mem_id for outer in ancestors(heading.node)} if heading and not is_removed(heading.node) else None
    named = [node for node in named if names[_name(node)] == 1 and (around is None or node.mem_id in around)]
    return next((node for node in reversed(named[:_MAX_CANDIDATES]) if _outweighs(node, _OUTSIDE_NAMED)), None)


def _name(node: LexborNode) -> tuple[str | None, str | None]:
    return node.tag, None if node.tag == "article" else node.attributes.get("class") or node.id


def _outside(node: LexborNode) -> list[LexborNode]:
    return [*neighbours(node, before=True), *neighbours(node, before=False)]


def _outweighs(node: LexborNode, allowance: float) -> bool:
    outside = len("".join("".join(other.text_lexbor() for other in _outside(node)).replace("\0", "").split()))
    return not outside or outside < allowance * text_length(node)


def _without_copyright(text: Text) -> Text:
    last = len(text.lines) - 1
    if last > 0 and _COPYRIGHT.fullmatch(text.lines[last]) and last not in text.heading_lines:
        text.lines.pop()
    return text


def _whole_text(source: bytes) -> Text:
    tree = parse_tree(source)
    strip_code(tree)
    mark_lines(tree)
    return render(tree, tree.body)

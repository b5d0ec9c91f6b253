"""The main text of a page, and which of its links are navigation."""

import re

from selectolax.lexbor import LexborNode

from crawlrank.page.furniture import Furniture, text_length
from crawlrank.page.link_bars import remove_link_bars
from crawlrank.page.mentions import Mentions
from crawlrank.page.render import MAX_HEADING_LENGTH, Text, mark_lines, render, without_marks
from crawlrank.page.roles import Role, role_of
from crawlrank.page.tidy import tidy
from crawlrank.page.tree import Tree, ancestors, is_removed, parse_tree

# The share of the text outside furniture that a region needs to count as the main part.
_MAIN_SHARE = 0.2
_CONTENT_SHARE = 0.8
_MAX_CANDIDATES = 3
# A page that is left with headings alone, having lost this many characters, was a list of links.
_MIN_LINK_LIST = 200
# A table that lays out a page has its menu and its text among the first cells.
_LAYOUT_CELLS = 12
_HOME = re.compile(r"(?:https?:)?(?://[^/]*)?[./]*(?:(?:index|default|home)\.\w+)?")


def strip_code(tree: Tree) -> None:
    """Remove what is never text: scripts, styles, drawings, controls and the stand-ins for media."""
    for node in tree.scripts:
        node.decompose()
    for node in tree.metadata:
        if node.tag == "title":
            node.decompose()
    for node in tree.widgets:
        if node.tag == "math":
            node.strip_tags(["annotation", "annotation-xml"])
        elif node.tag != "button" or not any(outer.tag in ("h2", "h3", "h4", "dt") for outer in ancestors(node, 1)):
            if not is_removed(node) and node.tag not in ("rp", "rt"):
                node.insert_before(" ")
            node.decompose()
    for node in tree.frames:
        if node.first_child is not None:
            node.first_child.decompose()
    if b"editsection" in tree.source:
        tree.body.strip_tags(["span[class*=editsection]"])


def main_text(tree: Tree, mentions: Mentions, title: str) -> tuple[Text, set[int]]:
    """Give the text of a marked tree, and the identities of the links that lie outside that text."""
    roles = [(node, role) for node in tree.regions if (role := role_of(node))]
    roles += [
        (node, role) for node in tree.cells[:_LAYOUT_CELLS] if (role := role_of(node)) and role is not Role.MARGIN
    ]
    heading = _own_heading(tree, title)
    heading_text = tidy(without_marks(heading.text_lexbor())) if heading else ""
    furniture = Furniture(tree.body, mentions.anchor_lengths)
    furniture.remove_named(roles, heading)
    top = _main_part(roles, heading, furniture.length - furniture.removed_length)
    if top is None:
        remove_link_bars(tree, furniture, mentions.relative)
    else:
        furniture.links.update(mentions.anchor_lengths.keys() - {link.mem_id for link in top.css("a,area,iframe")})
    text = render(tree, top or tree.body)
    only_headings = top is None and len(text.lines) == len(text.heading_lines)
    if furniture.removed_length and (not text.lines or (only_headings and furniture.removed_length > _MIN_LINK_LIST)):
        return _whole_text(tree.source), furniture.links
    if heading_text and 1 not in text.heading_levels and len(heading_text) <= MAX_HEADING_LENGTH:
        text = Text(
            [heading_text, *text.lines], [0, *(line + 1 for line in text.heading_lines)], [1, *text.heading_levels]
        )
    return text, furniture.links


def _own_heading(tree: Tree, title: str) -> LexborNode | None:
    """Find the h1 that names this page. One that links to the home page names the site."""
    best, best_score = None, 0
    for node in [node for node in tree.headings if node.tag == "h1"][:_MAX_CANDIDATES]:
        words = tidy(without_marks(node.text_lexbor()))
        links = [*node.css("a[href]"), *(outer for outer in ancestors(node, 2) if outer.tag == "a")]
        leads_home = any(_HOME.fullmatch(link.attributes.get("href") or "#") for link in links)
        around = [role_of(outer) for outer in ancestors(node)]
        if words and not leads_home and Role.FURNITURE not in around:
            in_margin = Role.MARGIN in around and Role.MAIN not in around and Role.CONTENT not in around
            score = 2 * (not in_margin) + (words.casefold() in title.casefold()) + (Role.MAIN in around)
            if score > best_score or best is None and not links:
                best, best_score = node, score
    return best


def _main_part(roles: list[tuple[LexborNode, Role]], heading: LexborNode | None, length: int) -> LexborNode | None:
    declared = [node for node, role in roles if role is Role.MAIN and not is_removed(node)][:_MAX_CANDIDATES]
    for node in declared:
        if text_length(node) > length * (_MAIN_SHARE if len(declared) == 1 else _CONTENT_SHARE):
            return node
    named = [node for node, role in roles if role is Role.CONTENT and not is_removed(node)]
    if heading is not None:
        around = {outer.mem_id for outer in ancestors(heading)}
        named = [node for node in named if node.mem_id in around]
    # Several posts or comments may bear one name, and the longest of them is not the page.
    if len(named) > _MAX_CANDIDATES or len({(node.tag, node.id, node.attributes.get("class")) for node in named}) < len(
        named
    ):
        named = named[:1] if named[0].id else []
    return next((node for node in reversed(named) if text_length(node) > length * _CONTENT_SHARE), None)


def _whole_text(source: bytes) -> Text:
    tree = parse_tree(source)
    strip_code(tree)
    mark_lines(tree)
    return render(tree, tree.body)

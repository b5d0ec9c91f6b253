"""Menus that no name gives away: rows of short links at the very top or bottom of a text."""

from itertools import islice

from selectolax.lexbor import LexborNode

from crawlrank.page.furniture import Furniture, Weight, text_length
from crawlrank.page.mentions import Mentions
from crawlrank.page.tree import BLOCK_TAGS, Tree, ancestors, is_removed, neighbours

_MIN_LINKS = 3
_MIN_LINKED = 0.6
_MAX_MEAN_ANCHOR = 20
_MAX_TRIES = 5
_MAX_CLIMB = 8
# Lengths in characters: the prose that makes a page a text, what may stand between a bar and the edge, and a bar.
_MIN_PROSE = 200
_MAX_MARGIN = 120
_MAX_BAR = 1_000


def remove_link_bars(tree: Tree, furniture: Furniture, mentions: Mentions) -> None:
    """Lists of links in or after the text stay, and so does all of a page that is mostly links."""
    relative = {element for element, href, _, _ in mentions.outward if "//" not in href} - furniture.links
    if len(relative) < _MIN_LINKS:
        return
    refuted: set[int] = set()
    for links, at_top in ((tree.links, True), (tree.links[::-1], False)):
        for link in islice((link for link in links if link.mem_id in relative and not is_removed(link)), _MAX_TRIES):
            if not _is_at_edge(link, at_top):
                break
            found = _bar_around(link, furniture, relative, refuted)
            if found and (at_top or not _is_list_of_references(found[0])):
                if furniture.page_prose < max(_MIN_PROSE, found[1].length):
                    return
                furniture.remove(*found)


def _bar_around(
    link: LexborNode, furniture: Furniture, relative: set[int], refuted: set[int]
) -> tuple[LexborNode, Weight] | None:
    """Find the largest block around `link` that is little but short links within the site.

    `refuted` gathers the blocks that are not, which the next links would weigh again.
    """
    found = None
    for block in (outer for outer in ancestors(link, _MAX_CLIMB) if outer.tag in BLOCK_TAGS):
        weight = furniture.weigh(block) if block.mem_id not in refuted and text_length(block) <= _MAX_BAR else None
        if weight is None or weight.linked < _MIN_LINKED * weight.length or block.css_matches("h1,h2,h3"):
            refuted.add(block.mem_id)
            break
        count = len(relative.intersection(weight.links))
        if count >= max(_MIN_LINKS, len(weight.links) / 2) and weight.length <= _MAX_MEAN_ANCHOR * count:
            found = block, weight
    return found


def _is_list_of_references(bar: LexborNode) -> bool:
    """Tell links that end a text, such as those under "See also", from a menu in one row."""
    before = next((node for node in neighbours(bar, before=True) if node.is_element_node), None)
    follows_heading = before is not None and before.tag in ("h2", "h3", "h4")
    return follows_heading or ", " in bar.text_lexbor() or bar.css_matches("li,dt,tr+tr") or len(bar.css("br")) > 1


def _is_at_edge(link: LexborNode, at_top: bool) -> bool:
    margin = 0

    for node in neighbours(link, before=at_top):
        margin += text_length(node)
        if margin > _MAX_MARGIN or node.tag in ("h1", "h2", "h3"):
            return False
    return True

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
# Lengths in characters: the prose that makes a page a text, and what may stand between a bar and the page's edge.
_MIN_PROSE = 200
_MAX_MARGIN = 120


def remove_link_bars(tree: Tree, furniture: Furniture, mentions: Mentions) -> None:
    """Lists of links in or after the text stay, and so does all of a page that is mostly links."""
    relative = {element for element, href, _, _ in mentions.outward if "//" not in href} - furniture.links
    if len(relative) < _MIN_LINKS:
        return
    for links, at_top in ((tree.links, True), (tree.links[::-1], False)):
        for link in islice((link for link in links if link.mem_id in relative and not is_removed(link)), _MAX_TRIES):
            if not _is_at_edge(link, at_top):
                break
            found = _bar_around(link, furniture, relative)
            if found and (at_top or not found[0].css_matches("li,dt,br~a~br,tr+tr")):
                if furniture.page_prose < max(_MIN_PROSE, found[1].length):
                    return
                furniture.remove(*found)


def _bar_around(link: LexborNode, furniture: Furniture, relative: set[int]) -> tuple[LexborNode, Weight] | None:
    """Find the largest block around `link` that is little but short links within the site."""
    found = None
    for block in (outer for outer in ancestors(link, _MAX_CLIMB) if outer.tag in BLOCK_TAGS):
        if text_length(block) > _MAX_MEAN_ANCHOR * len(relative):
            break
        weight = furniture.weigh(block)
        if weight.linked < _MIN_LINKED * weight.length or block.css_matches("h1,h2,h3"):
            break
        count = len(relative.intersection(weight.links))
        if count >= max(_MIN_LINKS, len(weight.links) / 2) and weight.length <= _MAX_MEAN_ANCHOR * count:
            found = block, weight
    return found


def _is_at_edge(link: LexborNode, at_top: bool) -> bool:
    margin = 0

    for node in neighbours(link, before=at_top):
        margin += text_length(node)
        if margin > _MAX_MARGIN or node.tag in ("h1", "h2", "h3"):
            return False
    return True

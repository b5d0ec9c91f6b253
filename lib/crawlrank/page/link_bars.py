"""Menus that no name gives away: rows of short links at the very top or bottom of a text."""

from collections.abc import Iterable, Set

from selectolax.lexbor import LexborNode

from crawlrank.page.furniture import Furniture, Weight
from crawlrank.page.tree import BLOCK_TAGS, Tree, ancestors, is_removed

_MIN_LINKS = 3
_MIN_LINKED = 0.75
_MAX_MEAN_ANCHOR = 20
_MAX_BARS = 4
# Lengths in characters: the prose that makes a page a text, and what may stand between a bar and the page's edge.
_MIN_PROSE = 300
_MAX_MARGIN = 120


def remove_link_bars(tree: Tree, furniture: Furniture, site_links: Set[int]) -> None:
    """Lists of links in or after the text stay, and so does all of a page that is mostly links."""
    if furniture.prose < _MIN_PROSE or len(site_links) < _MIN_LINKS:
        return
    for links, at_top in ((tree.links, True), (reversed(tree.links), False)):
        for bar, weight in _outermost_bars(links, furniture, site_links):
            if weight.length > furniture.prose or not _is_at_edge(bar, at_top):
                break
            if at_top or not bar.css_matches("li,dt,h2,h3,tr+tr"):
                furniture.remove(bar, weight)


def _outermost_bars(
    links: Iterable[LexborNode], furniture: Furniture, site_links: Set[int]
) -> Iterable[tuple[LexborNode, Weight]]:
    candidates = (link for link in links if link.mem_id in site_links and not is_removed(link))
    for _, link in zip(range(_MAX_BARS), candidates, strict=False):
        found = None
        for block in (outer for outer in ancestors(link, 8) if outer.tag in BLOCK_TAGS):
            weight = furniture.weigh(block)
            if weight.linked < _MIN_LINKED * weight.length or block.css_matches("h1"):
                break
            within_site = sum(link in site_links for link in weight.links)
            if (
                within_site >= max(_MIN_LINKS, len(weight.links) / 2)
                and weight.length <= _MAX_MEAN_ANCHOR * within_site
            ):
                found = block, weight
        if found:
            yield found


def _is_at_edge(bar: LexborNode, at_top: bool) -> bool:
    margin = 0
    for node in (bar, *ancestors(bar)):
        if node.tag == "body":
            break
        sibling = node.prev if at_top else node.next
        while sibling is not None:
            margin += len("".join(sibling.text().replace("\0", "").split()))
            if margin > _MAX_MARGIN or (sibling.is_element_node and sibling.css_matches("h1,h2,h3")):
                return False
            sibling = sibling.prev if at_top else sibling.next
    return True

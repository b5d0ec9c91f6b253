"""Removal of menus, headers, footers and banners.

A name alone proves nothing: `class="has-sidebar"` may wrap the whole page. So each suspect is weighed first.
"""

from collections.abc import Mapping
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from crawlrank.page.roles import Role
from crawlrank.page.tree import ancestors, is_removed

# Shares of a region's text that are anchor text.
_LINKED_SUSPECT = 0.5
_LINKED_MARGIN = 0.3
# Lengths in characters.
_LONGEST_FOOTER = 1_000
_LONGEST_NOTICE = 200
# Weighing nested regions takes quadratic time.
_MAX_ACQUITTALS = 300

_TEXT_ROLES = (Role.MAIN, Role.CONTENT, Role.SECTION)


class Weight(NamedTuple):
    """How much text a region has, how much of that is in links, and the identities of those links."""

    length: int
    linked: int
    links: list[int]

    @property
    def prose(self) -> int:
        return max(self.length - self.linked, 0)


def text_length(node: LexborNode) -> int:
    """Count the characters below `node`, less white space and line marks."""
    text = node.text_lexbor()
    return len(text) - text.count(" ") - text.count("\n") - text.count("\0") - text.count("\t")


class Furniture:
    """Takes furniture out of one page, and remembers the links that it held."""

    def __init__(self, body: LexborNode, anchor_lengths: Mapping[int, int]) -> None:
        self.links: set[int] = set()
        self._anchor_lengths = anchor_lengths
        self.length = text_length(body)
        self.prose = max(self.length - sum(anchor_lengths.values()), 0)
        self.removed_length = 0

    def weigh(self, node: LexborNode) -> Weight:
        links = [link.mem_id for link in node.css("a,area,iframe")]
        return Weight(text_length(node), sum(filter(None, map(self._anchor_lengths.get, links))), links)

    def remove(self, node: LexborNode, weight: Weight) -> None:
        self.links.update(weight.links)
        self.removed_length += weight.length
        node.decompose()

    def remove_named(self, roles: list[tuple[LexborNode, Role]], heading: LexborNode | None) -> None:
        """Remove the regions whose role and weight agree. What holds the main part or `heading` is spared."""
        mains = [node for node, role in roles if role is Role.MAIN][:1]
        around_main = {outer.mem_id for node in mains for outer in ancestors(node)}
        around_heading = {outer.mem_id for outer in ancestors(heading)} if heading else set()
        texts = {node.mem_id for node, role in roles if role in _TEXT_ROLES}
        acquittals = 0
        for node, role in roles:
            if role in _TEXT_ROLES or node.mem_id in around_main or is_removed(node):
                continue
            if role is Role.MARGIN and any(outer.mem_id in texts for outer in ancestors(node)):
                role = Role.SUSPECT
            weight = self.weigh(node)
            if node.mem_id not in around_heading and self._is_furniture(role, weight):
                self.remove(node, weight)
            elif (acquittals := acquittals + 1) == _MAX_ACQUITTALS:
                break

    def _is_furniture(self, role: Role, weight: Weight) -> bool:
        most_of_the_prose = 2 * weight.prose > self.prose
        if role is Role.FURNITURE:
            return not most_of_the_prose or weight.prose < max(_LONGEST_FOOTER, weight.linked)
        if role is Role.MARGIN:
            return (
                not most_of_the_prose
                or weight.prose < _LONGEST_NOTICE
                or weight.linked > _LINKED_MARGIN * weight.length
            )
        if role is Role.HIDDEN and weight.length < _LONGEST_NOTICE:
            return True
        return weight.linked >= _LINKED_SUSPECT * weight.length and not (
            most_of_the_prose and weight.prose > _LONGEST_NOTICE
        )

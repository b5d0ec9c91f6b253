"""Removal of menus, headers, footers and banners.

A name alone proves nothing: `class="has-sidebar"` may wrap the whole page. So each suspect is weighed first.
"""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from crawlrank.page.heading import Heading
from crawlrank.page.roles import Role, role_of
from crawlrank.page.tree import Tree, ancestors, is_removed

# Shares of a region's text that are anchor text.
_LINKED_SUSPECT = 0.5
_LINKED_MARGIN = 0.3
# Lengths of prose, in characters.
_PUNCTUATION = 3
_LONGEST_LABELS = 40
_LONGEST_NOTICE = 200
_LONGEST_FOOTER = 1_000
# Weighing nested regions that all stay takes quadratic time, so the larger the page, the sooner it ends.
_WEIGHING_BYTES = 60_000_000

# White space, marks, and the bytes that continue a character in UTF-8.
_UNCOUNTED = b" \t\n\r\0" + bytes(range(0x80, 0xC0))
_TEXT_ROLES = (Role.MAIN, Role.CONTENT, Role.SECTION)
_ASKS_CONSENT = re.compile(r"\b(?:accept|agree|consent|uses? cookies|got it|akzept|acept|accett|соглас|приня)", re.I)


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
    return len(node.text_lexbor().encode().translate(None, _UNCOUNTED))


def links_in(node: LexborNode) -> list[int]:
    return [link.mem_id for link in node.css("a,area,iframe")]


class Furniture:
    """Takes furniture out of one page, and remembers how much went and which links it held."""

    def __init__(self, tree: Tree, anchor_lengths: Mapping[int, int]) -> None:
        self.links: set[int] = set()
        self.length = 0
        self._tree = tree
        self._anchor_lengths = anchor_lengths

    @cached_property
    def page_prose(self) -> int:
        """The text of the whole page that is not in links, furniture included."""
        return max(text_length(self._tree.body) + self.length - sum(self._anchor_lengths.values()), 0)

    def weigh(self, node: LexborNode) -> Weight:
        links = links_in(node)
        return Weight(text_length(node), sum(filter(None, map(self._anchor_lengths.get, links))), links)

    def remove(self, node: LexborNode, weight: Weight) -> None:
        self.links.update(weight.links)
        self.length += weight.length
        node.decompose()

    def remove_named(self, regions: Iterable[LexborNode], heading: Heading | None) -> list[tuple[LexborNode, Role]]:
        """Remove the regions whose role and weight agree, and give those that may be the main part."""
        around_heading = {outer.mem_id for outer in ancestors(heading.node)} if heading else set()
        texts: dict[int, tuple[LexborNode, Role]] = {}
        acquittals_left = _WEIGHING_BYTES // (len(self._tree.source) + 1) + 1
        for node in regions:
            if is_removed(node) or (role := role_of(node)) is None:
                continue
            if role in _TEXT_ROLES:
                texts[node.mem_id] = node, role
                continue
            if role is Role.MARGIN and any(outer.mem_id in texts for outer in ancestors(node)):
                role = Role.SUSPECT
            own_line = heading.line if heading and node.mem_id in around_heading else ""
            if not acquittals_left or (own_line and role not in (Role.MARGIN, Role.FURNITURE)):
                continue
            weight = self.weigh(node)
            # The heading itself is put back later, but words beside it are a subtitle or a lead.
            if own_line and (weight.prose > len(own_line) + _PUNCTUATION * len(weight.links) or not weight.links):
                continue
            if self._is_furniture(node, role, weight) and not _holds_main(node, weight):
                self.remove(node, weight)
            else:
                acquittals_left -= 1
        return [(node, role) for node, role in texts.values() if role is not Role.SECTION and not is_removed(node)]

    def _is_furniture(self, node: LexborNode, role: Role, weight: Weight) -> bool:
        if role is Role.FURNITURE:
            return weight.prose < max(_LONGEST_FOOTER, weight.linked) or not self._is_most(weight)
        if role is Role.MARGIN:
            return weight.linked > _LINKED_MARGIN * weight.length or not self._is_most(weight)
        if role is Role.CONSENT:
            return weight.prose < _LONGEST_FOOTER and bool(_ASKS_CONSENT.search(node.text_lexbor()))
        if role is Role.HIDDEN and weight.length < _LONGEST_NOTICE:
            return True
        if weight.prose < _LONGEST_LABELS and len(weight.links) > 1:
            return True
        return weight.linked >= _LINKED_SUSPECT * weight.length and not self._is_most(weight)

    def _is_most(self, weight: Weight) -> bool:
        return weight.prose > _LONGEST_NOTICE and 2 * weight.prose > self.page_prose


def _holds_main(node: LexborNode, weight: Weight) -> bool:
    return weight.prose > _LONGEST_LABELS and node.css_matches("main,[role=main]")

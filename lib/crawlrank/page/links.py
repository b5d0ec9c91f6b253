"""The links of a page, one for each distinct target."""

from dataclasses import dataclass

from crawlrank._native import MAX_ANCHOR_LENGTH, join_anchors
from crawlrank.page.urls import Address

__all__ = ["MAX_ANCHOR_LENGTH", "Links", "join_anchors"]


@dataclass(frozen=True, slots=True)
class Links:
    """Parallel lists, in order of first mention. `href` is as written, less a fragment that is no route."""

    href: list[str]
    targets: list[Address]
    anchor: list[str]
    nofollow: list[bool]
    navigation: list[bool]

    def __len__(self) -> int:
        return len(self.targets)

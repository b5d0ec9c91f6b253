"""What the kernel tells of a fetched page, and what it wants to hear."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from crawlrank.page.parse import Page
from crawlrank.page.urls import Address


class Link(NamedTuple):
    id: int
    """The number of the URL that it leads to. URLs are numbered from 0 as they are found."""
    url: str
    anchor: str
    navigation: bool


@dataclass(frozen=True)
class Visit:
    id: int
    address: Address
    depth: int
    """0 for a seed."""
    page: Page
    links: Sequence[Link]
    """Those that may be followed, in the page's order, each target once."""


class Guide(Protocol):
    def advise(self, visit: Visit) -> tuple[float, Mapping[int, float]]:
        """Give a page's relevance, and new scores for any URLs by their ids."""

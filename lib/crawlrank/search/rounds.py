"""The rounds in which one query asks its nodes."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from crawlrank.search.answers import Respondent

T = TypeVar("T")


class Rounds:
    """Asks nodes in this process, one after the other."""

    def __init__(self, nodes: Sequence[Respondent]) -> None:
        self.nodes = nodes
        """Those that have answered every question so far."""
        self.trips = 0

    def ask(self, question: Callable[[Respondent], T]) -> list[T]:
        self.trips += 1
        return [question(node) for node in self.nodes]

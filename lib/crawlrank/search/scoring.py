"""A score as a sum of named parts. Words are scored for all their pages; pairs only where they can still matter."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from crawlrank.arrays import Floats, Ints
from crawlrank.search.plan import Pair, label


@dataclass(frozen=True)
class Part:
    """A value for some pages, which are ascending, and zero for all others."""

    name: str
    pages: Ints
    values: Floats

    def __len__(self) -> int:
        return len(self.pages)

    def at(self, pages: Ints) -> Floats:
        if not len(self.pages):
            return np.zeros(len(pages))
        rows = self.pages.searchsorted(pages)
        found: Floats = self.values.take(rows, mode="clip") * (self.pages.take(rows, mode="clip") == pages)
        return found


@dataclass(frozen=True)
class PairParts:
    """The parts that need positions. None is negative."""

    pairs: Sequence[Pair]
    ceiling: float
    """The most that they add to any page."""
    bound: Callable[[Ints], Floats]
    """The most that they add to each of some pages."""
    score: Callable[[Ints], Floats]
    """What they add, by pair and page."""


@dataclass(frozen=True)
class Scoring:
    """All the parts of a query's scores. They are always added in this order, so a sum is the same to the last bit."""

    parts: Sequence[Part]
    pairs: Sequence[PairParts] = ()

    def of_words(self, size: int) -> Floats:
        """Give every page's score without the pairs."""
        scores = np.zeros(size)
        for part in self.parts:
            np.add.at(scores, part.pages, part.values)
        return scores

    def of_pairs(self, pages: Ints) -> Iterator[Floats]:
        return (row for parts in self.pairs for row in parts.score(pages))

    def explained(self, pages: Ints) -> dict[str, Floats]:
        names = [f'"{label(pair.first)}" near "{label(pair.second)}"' for parts in self.pairs for pair in parts.pairs]
        of_words = [(part.name, part.at(pages)) for part in self.parts]
        by_name: dict[str, Floats] = {}
        for name, values in [*of_words, *zip(names, self.of_pairs(pages), strict=True)]:
            by_name[name] = by_name.get(name, 0) + values
        return by_name

"""A score as a sum of named parts. Words are scored for all their pages; pairs only where they can still matter."""

from collections.abc import Callable, Sequence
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
    limits: Callable[[Ints], Floats]
    """By pair and page, the lesser of what its two words have there: no pair counts for more than that."""
    bound: Callable[[Ints, Floats], Floats]
    """The most that they add to each of some pages, given its limits."""
    score: Callable[[Ints, Floats], Floats]
    """What they add, by pair and page, given the limits."""


@dataclass(frozen=True)
class Scoring:
    """All the parts of a query's scores. They are always added in this order, so a sum is the same to the last bit."""

    parts: Sequence[Part]
    pairs: Sequence[PairParts] = ()

    def of_words(self, pages: Ints, size: int) -> Floats:
        """Give the scores of some of `size` pages, without the pairs."""
        scores = np.zeros(size)
        for part in self.parts:
            np.add.at(scores, part.pages, part.values)
        return scores.take(pages)

    def explained(self, pages: Ints) -> dict[str, Floats]:
        names = [f'"{label(pair.first)}" near "{label(pair.second)}"' for parts in self.pairs for pair in parts.pairs]
        of_words = [(part.name, part.at(pages)) for part in self.parts]
        of_pairs = [row for parts in self.pairs for row in parts.score(pages, parts.limits(pages))]
        by_name: dict[str, Floats] = {}
        for name, values in [*of_words, *zip(names, of_pairs, strict=True)]:
            by_name[name] = by_name.get(name, 0) + values
        return by_name

"""A score as a sum of named parts. Words are scored for all their pages; pairs only where they can still matter."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from crawlrank.arrays import Floats, Ints
from crawlrank.index.layout import KIND_BITS
from crawlrank.search.plan import Group, Pair, label
from crawlrank.search.postings import Reader

Occurrences = Callable[[Group], Ints]


@dataclass(frozen=True)
class Part:
    """A value for some pages, which are ascending, and zero for all others."""

    name: str
    pages: Ints
    values: Floats

    def at(self, pages: Ints) -> Floats:
        if not len(self.pages):
            return np.zeros(len(pages))
        rows = self.pages.searchsorted(pages)
        found: Floats = self.values.take(rows, mode="clip") * (self.pages.take(rows, mode="clip") == pages)
        return found


@dataclass(frozen=True)
class PairPart:
    """A part that needs positions. It is never negative, and never above `ceiling` nor above `bound`."""

    pair: Pair
    ceiling: float
    bound: Callable[[Ints], Floats]
    score: Callable[[Ints, Occurrences], Floats]


@dataclass(frozen=True)
class Scoring:
    """All the parts of a query's scores. They are always added in this order, so a sum is the same to the last bit."""

    parts: list[Part]
    pairs: list[PairPart] = field(default_factory=list)

    def of_words(self, size: int) -> Floats:
        """Give every page's score without the pairs."""
        scores = np.zeros(size)
        for part in self.parts:
            np.add.at(scores, part.pages, part.values)
        return scores

    def of_pairs(self, pages: Ints, reader: Reader) -> Iterator[Floats]:
        occurrences = cache(lambda group: reader.occurrences(group, pages))
        return (part.score(pages, occurrences) for part in self.pairs)

    def explained(self, pages: Ints, reader: Reader) -> dict[str, Floats]:
        names = [f'"{label(part.pair.first)}" near "{label(part.pair.second)}"' for part in self.pairs]
        parts = [(part.name, part.at(pages)) for part in self.parts]
        by_name: dict[str, Floats] = {}
        for name, values in [*parts, *zip(names, self.of_pairs(pages, reader), strict=True)]:
            by_name[name] = by_name.get(name, 0) + values
        return by_name


def gaps(first: Ints, second: Ints) -> tuple[Ints, Ints]:
    """Give the words from each occurrence in `first` to the next one in `second`, and back to the last one up to it."""
    padded = np.concatenate([[-(1 << 62)], second, [1 << 62]]) >> KIND_BITS
    own = first >> KIND_BITS
    following = padded.searchsorted(own, side="right")
    return padded[following] - own, own - padded[following - 1]

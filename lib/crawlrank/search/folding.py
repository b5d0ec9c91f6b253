"""The pages that match a query, with each group of near-duplicates counted as one result."""

from dataclasses import dataclass

import numpy as np

from crawlrank.arrays import Bools, Ints


@dataclass(frozen=True)
class Matches:
    pages: Ints
    copies: Ints
    """Those of the pages that may fold under another, by group. Most pages have no near-duplicate, and are not here."""
    groups: Ints
    """The group of each of the copies."""

    def total(self) -> int:
        return len(self.pages) - int(np.count_nonzero(self.groups[1:] == self.groups[:-1]))

    def count_by(self, codes: Ints) -> Ints:
        """Count by a code of each page. A group counts once for each code that one of its matching pages has."""
        counts = np.bincount(codes.take(self.pages))
        pairs = np.sort(codes.take(self.copies) * len(codes) + self.groups)
        return counts - np.bincount(pairs[1:][pairs[1:] == pairs[:-1]] // len(codes), minlength=len(counts))

    def folded_under(self, page: int, group: int) -> Ints:
        same = self.copies[self.groups.searchsorted(group) : self.groups.searchsorted(group + 1)]
        others: Ints = same[same != page]
        return others


class Folding:
    def __init__(self, canonical_ids: Ints) -> None:
        _, groups, sizes = np.unique(canonical_ids, return_inverse=True, return_counts=True)
        self.groups: Ints = groups
        """By page, a number below the number of pages that it shares with its near-duplicates alone."""
        copies = np.flatnonzero(sizes[groups] > 1)
        self._copies = copies[groups[copies].argsort()]

    def matches(self, matching: Bools, *, fold: bool) -> Matches:
        copies = self._copies[matching.take(self._copies)] if fold else self._copies[:0]
        return Matches(matching.nonzero()[0], copies, self.groups.take(copies))

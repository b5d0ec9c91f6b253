"""Where a query's pairs of words meet in some pages. All pairs are handled in one pass."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from crawlrank.arrays import Floats, Ints
from crawlrank.index.layout import KIND_BITS
from crawlrank.search.plan import Group, Pair
from crawlrank.search.postings import PAGE_SHIFT, Reader
from crawlrank.search.scoring import Part

_PAIR_SHIFT = 56
_BEFORE_ALL, _AFTER_ALL = np.array([-(1 << 40)]), np.array([(1 << 62) + (1 << 40)])


@dataclass(frozen=True)
class Meetings:
    """One entry for each occurrence of a pair's first word that has the second within reach."""

    occurrences: Ints
    pairs: Ints
    ahead: Ints
    """How many words further on the second word comes next."""
    cells: Ints
    shape: tuple[int, int]

    def totals(self, weights: Floats | None = None) -> Floats:
        """Count the entries, or add up their weights, by pair and page."""
        counts = np.bincount(self.cells, weights, self.shape[0] * self.shape[1])
        return counts.astype(np.float64, copy=False).reshape(self.shape)


def find_meetings(pairs: Sequence[Pair], pages: Ints, reader: Reader, reach: int) -> Meetings:
    found = {group: reader.occurrences(group, pages) for group in {group for pair in pairs for group in pair[:2]}}
    spots = {group: occurrences >> KIND_BITS for group, occurrences in found.items()}
    firsts = np.concatenate([spots[pair.first] + (row << _PAIR_SHIFT) for row, pair in enumerate(pairs)])
    tagged = [spots[pair.second] + (row << _PAIR_SHIFT) for row, pair in enumerate(pairs)]
    seconds = np.concatenate([_BEFORE_ALL, *tagged, _AFTER_ALL])
    following = seconds.searchsorted(firsts, side="right")
    ahead = seconds[following] - firsts
    close = (np.minimum(ahead, firsts - seconds[following - 1]) <= reach).nonzero()[0]
    occurrences = np.concatenate([found[pair.first] for pair in pairs])[close]
    rows = firsts[close] >> _PAIR_SHIFT
    cells = rows * len(pages) + pages.searchsorted(occurrences >> PAGE_SHIFT)
    return Meetings(occurrences, rows, ahead[close], cells, (len(pairs), len(pages)))


def lesser_of(pairs: Sequence[Pair], words: Mapping[Group, Part], pages: Ints) -> Floats:
    """Give by pair and page the lesser of its two words' values."""
    found = {group: words[group].at(pages) for group in {group for pair in pairs for group in pair[:2]}}
    return np.array([np.minimum(found[pair.first], found[pair.second]) for pair in pairs])

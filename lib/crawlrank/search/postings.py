"""The postings and positions of a query's words, read across shards."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from crawlrank.arrays import Ints, ranges, run_starts
from crawlrank.index.layout import KIND_BITS, Field, term_hash
from crawlrank.index.shard import Shard
from crawlrank.search.collection import Collection
from crawlrank.search.plan import Group
from crawlrank.search.recent import Recent
from crawlrank.text.words import is_unspaced

PAGE_SHIFT = 33
"""An occurrence is `page << PAGE_SHIFT | position`, so occurrences sort by page and then by place."""

_NONE: Ints = np.empty(0, dtype=np.int64)
_ROW_BITS = 32
"""A posting's key is `page << _ROW_BITS | row`, so one sort orders both."""
_ITSELF_AND_NEXT = np.array([[0], [1]])


def places(occurrences: Ints) -> Ints:
    return (occurrences & ((1 << PAGE_SHIFT) - 1)) >> KIND_BITS


@dataclass(frozen=True)
class Postings:
    """The pages that hold a word or a synonym of it, ascending."""

    pages: Ints
    stored_pages: Ints
    stored_rows: Ints
    """The page and the row in its shard of each stored posting; synonyms may give a page several."""

    def __len__(self) -> int:
        return len(self.stored_pages)

    @property
    def is_merged(self) -> bool:
        return self.stored_pages is not self.pages

    def stored_in(self, pages: Ints) -> Ints:
        """Tell which of the stored postings are of these pages."""
        at = self.stored_pages.searchsorted(pages)
        if self.is_merged or not len(self.pages):
            return ranges(at, self.stored_pages.searchsorted(pages, side="right") - at)
        found: Ints = at[self.pages.take(at, mode="clip") == pages]
        return found


class _Run(NamedTuple):
    """One term's postings in one shard."""

    ordinals: Ints
    origin: int
    """The key of the shard's first page and the run's first row."""
    stemmers: int
    """The bits of the stemmers whose pages count."""


class Reader:
    """Reads for one query, each group once, from all of a collection's shards or from a run of them."""

    def __init__(self, collection: Collection, recent: Recent[Postings], shards: range | None = None) -> None:
        shards = shards or range(len(collection.shards))
        self.collection = collection
        self._recent = recent
        self._shards = collection.shards[shards.start : shards.stop]
        self._bounds = collection.bounds[shards.start : shards.stop + 1]
        self.span = range(self._bounds[0], self._bounds[-1])
        self._read: dict[Group, Postings] = {}

    def postings(self, group: Group) -> Postings:
        if (found := self._read.get(group)) is None:
            found = self._read[group] = self._recent.get((group, self.span), lambda: self._postings(group))
        return found

    def tf(self, group: Group) -> Ints:
        """Give how often a group occurs in each of its pages, by field."""
        found = self.postings(group)
        tf = np.empty((len(found), len(Field)), dtype=np.uint16)
        for shard, start, stop in self._by_shard(found.stored_pages):
            shard.tf.take(found.stored_rows[start:stop], axis=0, out=tf[start:stop], mode="clip")
        return np.add.reduceat(tf, run_starts(found.stored_pages)) if found.is_merged else tf

    def occurrences(self, group: Group, pages: Ints) -> Ints:
        """Give a group's occurrences in some pages, both ascending."""
        found = self.postings(group)
        chosen = found.stored_in(pages)
        if not len(chosen):
            return _NONE
        owners, rows = found.stored_pages.take(chosen), found.stored_rows.take(chosen) + _ITSELF_AND_NEXT
        shards = self._by_shard(owners)
        limits = np.concatenate([shard.position_starts.take(rows[:, a:b]) for shard, a, b in shards], 1, dtype=np.intp)
        counts = limits[1] - limits[0]
        ends = counts.cumsum()
        stored = (limits[1] - ends).repeat(counts)
        stored += np.arange(len(stored))
        cuts = pairwise([0, *(ends.item(stop - 1) for _, _, stop in shards)])
        positions = [shard.positions.take(stored[a:b]) for (shard, _, _), (a, b) in zip(shards, cuts, strict=True)]
        joined: Ints = np.concatenate(positions, dtype=np.int64)
        joined |= (owners << PAGE_SHIFT).repeat(counts)
        return np.unique(joined) if found.is_merged else joined

    def _by_shard(self, pages: Ints) -> list[tuple[Shard, int, int]]:
        """Give the shards that have some of these ascending pages, and where theirs start and stop."""
        cuts = pairwise(pages.searchsorted(self._bounds).tolist())
        return [(shard, start, stop) for shard, (start, stop) in zip(self._shards, cuts, strict=True) if start < stop]

    def _postings(self, group: Group) -> Postings:
        if not (runs := self._runs(group)):
            return Postings(_NONE, _NONE, _NONE)
        lengths = np.array([len(run.ordinals) for run in runs])
        keys = np.concatenate([run.ordinals for run in runs], dtype=np.int64) << _ROW_BITS
        keys += ranges(np.array([run.origin for run in runs]), lengths)
        allowed = np.array([run.stemmers for run in runs]).repeat(lengths)
        keys = keys[self.collection.stemmer_bits.take(keys >> _ROW_BITS) & allowed != 0]
        keys.sort(kind="stable")  # This kind merges runs that are sorted already.
        pages, rows = keys >> _ROW_BITS, keys.astype(np.int32)
        if len(pages) and (len(group) > 1 or _is_one_character(group[0].text)):
            return Postings(pages[run_starts(pages)], pages, rows)
        return Postings(pages, pages, rows)

    def _runs(self, group: Group) -> list[_Run]:
        """A character of a script that is indexed in pairs stands for its pairs."""
        bits: dict[str, int] = {}
        for word in group:
            for term, stemmers in word.stems:
                bits[term] = bits.get(term, 0) | self.collection.bits_of(stemmers)
        terms = [(term, None if _is_one_character(term) else term_hash(term), bits[term]) for term in bits]
        runs = []
        for shard, first in zip(self._shards, self._bounds, strict=False):
            for term, number, allowed in terms:
                spans = self.collection.postings_holding(term, shard) if number is None else [shard.postings_of(number)]
                runs += [_Run(shard.ordinals[a:b], first << _ROW_BITS | a, allowed) for a, b in spans if a < b]
        return runs


def _is_one_character(term: str) -> bool:
    return len(term) == 1 and is_unspaced(term)

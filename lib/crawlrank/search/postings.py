"""The postings and positions of a query's words, read across shards."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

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
_NO_COUNTS: Ints = np.empty((0, len(Field)), dtype=np.uint16)


def places(occurrences: Ints) -> Ints:
    return (occurrences & ((1 << PAGE_SHIFT) - 1)) >> KIND_BITS


@dataclass(frozen=True)
class Postings:
    """The pages that hold a word or a synonym of it, ascending, and how often in each field."""

    pages: Ints
    tf: Ints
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
        if self.is_merged or not len(self.pages):
            return np.flatnonzero(np.isin(self.stored_pages, pages))
        at = self.pages.searchsorted(pages)
        found: Ints = at[self.pages.take(at, mode="clip") == pages]
        return found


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
        if group not in self._read:
            self._read[group] = self._recent.get((group, self.span), lambda: self._postings(group))
        return self._read[group]

    def occurrences(self, group: Group, pages: Ints) -> Ints:
        """Give a group's occurrences in some pages, both ascending."""
        return self.occurrences_of([group], pages)[0]

    def occurrences_of(self, groups: Sequence[Group], pages: Ints) -> list[Ints]:
        """Do so for several groups, with one visit to each shard."""
        if not groups:
            return []
        lists = [self.postings(group) for group in groups]
        chosen = [found.stored_in(pages) for found in lists]
        owners = np.concatenate([found.stored_pages[at] for found, at in zip(lists, chosen, strict=True)])
        rows = np.concatenate([found.stored_rows[at] for found, at in zip(lists, chosen, strict=True)])
        by_page = owners.argsort(kind="stable")
        counts, positions = self._positions(owners[by_page], rows[by_page])
        # Back from the order of the pages to that of the groups.
        back = by_page.argsort()
        firsts, counts = (counts.cumsum() - counts)[back], counts[back]
        ends = np.concatenate([[0], counts.cumsum()])
        stored = (firsts - ends[:-1]).repeat(counts) + np.arange(ends[-1])
        joined = (owners << PAGE_SHIFT).repeat(counts) | positions.take(stored)
        cuts = pairwise(ends[[0, *accumulate(map(len, chosen))]].tolist())
        each = zip(lists, cuts, strict=True)
        return [np.unique(joined[a:b]) if found.is_merged else joined[a:b] for found, (a, b) in each]

    def _positions(self, owners: Ints, rows: Ints) -> tuple[Ints, Ints]:
        """Give how many positions each posting has, and all of them in a row. The postings' pages ascend."""
        counts, positions = [_NONE], [_NONE]
        for shard, (a, b) in zip(self._shards, pairwise(owners.searchsorted(self._bounds).tolist()), strict=True):
            if a < b:
                firsts = shard.position_starts[rows[a:b]]
                counts.append(shard.position_starts[1:][rows[a:b]] - firsts)
                positions.append(shard.positions.take(ranges(firsts, counts[-1])))
        return np.concatenate(counts), np.concatenate(positions)

    def _postings(self, group: Group) -> Postings:
        stems: dict[str, frozenset[str]] = {}
        for word in group:
            for term, stemmers in word.stems:
                stems[term] = stems.get(term, stemmers) | stemmers
        allowed = {term: self.collection.stemmed_by(stemmers) for term, stemmers in stems.items()}
        pages, rows, tf = [_NONE], [_NONE], [_NO_COUNTS]
        for shard, first in zip(self._shards, self._bounds, strict=False):
            pieces = []
            for term in stems:
                if len(found := _rows(self.collection, shard, term)):
                    if not allowed[term].all():
                        codes = self.collection.stemmers.codes[first:].take(shard.ordinals.take(found))
                        found = found[allowed[term].take(codes)]
                    pieces.append(found)
            if pieces:
                found = np.concatenate(pieces)
                ordinals = shard.ordinals.take(found)
                if len(pieces) > 1 or _is_one_character(group[0].text):
                    order = ordinals.argsort(kind="stable")
                    found, ordinals = found[order], ordinals[order]
                pages.append(np.add(ordinals, first, dtype=np.int64))
                rows.append(found)
                tf.append(shard.tf.take(found, axis=0))
        stored, counts = np.concatenate(pages), np.concatenate(tf)
        if len(stored) and (len(group) > 1 or _is_one_character(group[0].text)):
            starts = run_starts(stored)
            return Postings(stored[starts], np.add.reduceat(counts, starts), stored, np.concatenate(rows))
        return Postings(stored, counts, stored, np.concatenate(rows))


def _is_one_character(term: str) -> bool:
    return len(term) == 1 and is_unspaced(term)


def _rows(collection: Collection, shard: Shard, term: str) -> Ints:
    """Give the rows of a term's postings. A character of a script that is indexed in pairs stands for its pairs."""
    if not _is_one_character(term):
        return np.arange(*shard.postings_of(term_hash(term)))
    holding = collection.terms_holding(term, shard)
    starts = shard.term_starts[holding]
    return ranges(starts, shard.term_stops[holding] - starts)

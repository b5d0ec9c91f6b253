"""The postings and positions of a query's words, read across shards."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow.compute as pc

from crawlrank.arrays import Ints, ranges, run_starts
from crawlrank.index.layout import KIND_BITS, Field, term_hash
from crawlrank.index.shard import Shard
from crawlrank.search.collection import Collection
from crawlrank.search.plan import Group
from crawlrank.text.words import is_unspaced

PAGE_SHIFT = 36
"""An occurrence is `page << PAGE_SHIFT | position`, so occurrences sort by page and then by place."""

_NONE = np.empty(0, dtype=np.int64)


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


class Reader:
    """Reads for one query, each group once, from all of a collection's shards or from a run of them."""

    def __init__(self, collection: Collection, shards: range | None = None) -> None:
        shards = shards or range(len(collection.shards))
        self.collection = collection
        self._shards = collection.shards[shards.start : shards.stop]
        self._bounds = collection.bounds[shards.start : shards.stop + 1]
        self.span = range(self._bounds[0], self._bounds[-1])
        self._read: dict[Group, Postings] = {}

    def postings(self, group: Group) -> Postings:
        if group not in self._read:
            self._read[group] = self._postings(group)
        return self._read[group]

    def occurrences(self, group: Group, pages: Ints) -> Ints:
        """Give a group's occurrences in some pages, both ascending."""
        found = self.postings(group)
        if found.stored_pages is found.pages and len(found.pages):
            at = found.pages.searchsorted(pages)
            at = at[found.pages.take(at, mode="clip") == pages]
        else:
            at = np.flatnonzero(np.isin(found.stored_pages, pages))
        owners, rows = found.stored_pages[at], found.stored_rows[at]
        pieces = [_NONE]
        for shard, (start, stop) in zip(
            self._shards, pairwise(owners.searchsorted(self._bounds).tolist()), strict=True
        ):
            if start < stop:
                firsts = shard.position_starts[rows[start:stop]]
                counts = shard.position_starts[1:][rows[start:stop]] - firsts
                pieces.append(
                    (owners[start:stop] << PAGE_SHIFT).repeat(counts) | shard.positions[ranges(firsts, counts)]
                )
        joined = np.concatenate(pieces)
        return joined if found.stored_pages is found.pages else np.unique(joined)

    def _postings(self, group: Group) -> Postings:
        stems: dict[str, frozenset[str]] = {}
        for word in group:
            for term, stemmers in word.stems:
                stems[term] = stems.get(term, stemmers) | stemmers
        allowed = {term: self.collection.stemmed_by(stemmers) for term, stemmers in stems.items()}
        pages, rows, tf = [_NONE], [_NONE], [np.empty((0, len(Field)), dtype=np.uint16)]
        for shard, first in zip(self._shards, self._bounds, strict=False):
            pieces = []
            for term, stemmers in stems.items():
                if len(found := _rows(shard, term)):
                    if len(stemmers) < len(allowed[term]) or not allowed[term].all():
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


def _rows(shard: Shard, term: str) -> Ints:
    """Give the rows of a term's postings. A character of a script that is indexed in pairs stands for its pairs."""
    if not _is_one_character(term):
        return np.arange(*shard.postings_of(term_hash(term)))
    holding = pc.indices_nonzero(pc.match_substring(shard.terms, term)).to_numpy()
    starts = shard.term_starts[holding]
    return ranges(starts, shard.term_stops[holding] - starts)

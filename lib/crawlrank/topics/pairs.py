"""Pages that have two words side by side, which page vectors cannot tell: "virtual memory"."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from crawlrank.arrays import Ints, find
from crawlrank.index.shard import Shard

_MAX_PAGES = 10_000


@dataclass(frozen=True)
class Pair:
    """The pages that hold a pair most often, in the order of their ids."""

    page_ids: Ints
    counts: Ints
    df: int

    @classmethod
    def of(cls, spellings: Collection[tuple[str, str]], shards: Sequence[Shard]) -> Self:
        """Look a pair up as the pairs of terms that different stemmers make of it."""
        page_ids, counts, df = np.zeros(0, np.int64), np.zeros(0, np.int64), 0
        for shard in shards:
            found = sum((_count(shard, *terms) for terms in spellings), np.zeros(len(shard.page_ids), np.int64))
            page_ids, counts = np.append(page_ids, shard.page_ids[found > 0]), np.append(counts, found[found > 0])
            kept = np.lexsort((page_ids, -counts))[:_MAX_PAGES]
            page_ids, counts, df = page_ids[kept], counts[kept], df + int(np.count_nonzero(found))
        order = np.argsort(page_ids)
        return cls(page_ids[order], counts[order], df)

    def counts_in(self, page_ids: Ints) -> Ints:
        rows, found = find(page_ids, self.page_ids)
        counts = np.zeros(len(page_ids), np.int64)
        counts[found] = self.counts[rows[found]]
        return counts


def _count(shard: Shard, first: str, second: str) -> Ints:
    followers = _places(shard, first) + 1
    _, found = find(followers, _places(shard, second))
    return np.bincount(followers[found] >> 32, minlength=len(shard.page_ids))


def _places(shard: Shard, term: str) -> Ints:
    """Give the page and place of each occurrence, packed into ascending numbers."""
    places: Ints = shard.reader.occurrences(term).to_numpy()
    return places

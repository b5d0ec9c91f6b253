"""Statistics of a whole collection, from its shards' summaries alone."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from crawlrank.arrays import Floats, Ints, find
from crawlrank.idf.packing import BloomFilter, fingerprints, from_levels
from crawlrank.idf.summary import Summary
from crawlrank.index.layout import Field


class MergedSummaries:
    """The same summaries give the same figures to the last bit, in whatever order they come."""

    def __init__(self, summaries: Sequence[bytes]) -> None:
        shards = [Summary.from_bytes(summary) for summary in sorted(summaries)]
        self.pages = sum(shard.pages for shard in shards)
        self.field_words = tuple(sum(shard.field_words[field] for shard in shards) for field in Field)
        self._unlisted = sum(shard.unlisted_mean for shard in shards)
        self._filters = []
        prints, excess = defaultdict(list), defaultdict(list)
        for shard in shards:
            if isinstance(shard.listed, BloomFilter):
                self._filters.append((shard.listed, shard))
            elif len(shard.listed.prints):
                prints[shard.listed.bits].append(shard.listed.prints)
                excess[shard.listed.bits].append(_excess(from_levels(shard.listed.levels), shard))
        # Lists whose fingerprints are equally long become one, so a look-up costs no more for a thousand shards.
        self._lists = []
        for bits in prints:
            distinct, rows = np.unique(np.concatenate(prints[bits]), return_inverse=True)
            self._lists.append((bits, distinct, np.bincount(rows, np.concatenate(excess[bits]))))

    def df(self, term_hashes: Ints) -> Floats:
        """Estimate how many pages hold each term.

        A shard that does not list a term may still hold it, so the term counts there at the shard's smoothing value.
        """
        df = np.full(len(term_hashes), self._unlisted, dtype=np.float64)
        for bits, prints, excess in self._lists:
            rows, found = find(fingerprints(term_hashes, bits), prints)
            df += excess[rows] * found
        for bloom, shard in self._filters:
            df += _excess(bloom.df(term_hashes), shard)
        return np.minimum(df, self.pages)


def _excess(df: Floats, shard: Summary) -> Floats:
    """Give what a listed frequency adds to the shard's smoothing value."""
    return np.clip(df, shard.unlisted_mean, shard.pages) - shard.unlisted_mean

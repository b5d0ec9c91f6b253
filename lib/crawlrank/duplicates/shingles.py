"""A text as the set of its word 5-grams, each a 48-bit hash."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from crawlrank.arrays import Ints, hashes, ranges, run_starts
from crawlrank.text.words import split_words

WORDS = 5
BITS = 48
MAX_TEXTS = 1 << (63 - BITS)
MIN_SHINGLES = 10
"""A text with fewer says too little to be a copy of anything."""

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Shingles:
    """Set i is `hashes[offsets[i]:offsets[i + 1]]`, in ascending order."""

    hashes: Ints
    offsets: Ints

    @staticmethod
    def from_arrow(lists: pa.LargeListArray) -> "Shingles":
        return Shingles(lists.values.to_numpy(), lists.offsets.to_numpy())

    def to_arrow(self) -> pa.LargeListArray:
        return pa.LargeListArray.from_arrays(self.offsets, self.hashes)

    @property
    def sizes(self) -> Ints:
        return np.diff(self.offsets)

    def take(self, rows: Ints) -> "Shingles":
        starts = self.offsets[rows]
        sizes = self.offsets[rows + 1] - starts
        return Shingles(self.hashes[ranges(starts, sizes)], np.append(0, np.cumsum(sizes)))

    def fingerprints(self) -> Ints:
        """Hash each set as a whole."""
        sums = np.append(np.uint64(0), np.cumsum(scramble(self.hashes.astype(np.uint64))))
        return np.diff(sums[self.offsets]).view(np.int64)


def shingle(texts: pa.Array | pa.ChunkedArray) -> Shingles:
    """Shingle up to `MAX_TEXTS` texts. Case, punctuation and line breaks make no difference."""
    assert len(texts) <= MAX_TEXTS
    words = split_words(texts)
    hashed = hashes(words.vocabulary).view(np.uint64)[words.ids]
    grams = hashed[: max(len(hashed) - WORDS + 1, 0)].copy()
    for place in range(1, WORDS):
        grams *= _MULTIPLIER
        grams += hashed[place : place + len(grams)]

    # With the text's number above the hash, one sort orders every set.
    counts = np.maximum(np.diff(words.offsets) - WORDS + 1, 0)
    firsts = np.arange(len(texts), dtype=np.int64) << BITS
    keys = (grams[ranges(words.offsets[:-1], counts)] >> np.uint64(64 - BITS)).view(np.int64)
    keys |= np.repeat(firsts, counts)
    keys.sort()
    keys = keys[run_starts(keys)]
    return Shingles(keys & ((1 << BITS) - 1), np.append(np.searchsorted(keys, firsts), len(keys)))


def scramble(values: Ints) -> Ints:
    """Spread each bit of unsigned 64-bit values over all the others."""
    values = values * _MULTIPLIER
    values ^= values >> np.uint64(32)
    return values * _MULTIPLIER

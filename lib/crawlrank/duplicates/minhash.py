"""MinHash signatures, and the bands in which similar sets meet."""

from functools import cache

import numpy as np

from crawlrank.arrays import Ints
from crawlrank.duplicates.shingles import BITS, Shingles, scramble

_BIN_BITS = 7
BINS = 1 << _BIN_BITS
RECALL = 0.98
"""The least chance that two pages at exactly the threshold share a band."""


def signatures(shingles: Shingles) -> Ints:
    """Give `BINS` values for each set. Two sets agree in a value with the chance of their Jaccard.

    One hash serves all values: its range is cut into bins, and a set's least hash in each is taken (Li, Owen and Zhang,
    2012). An empty bin borrows from the first filled one in an order of its own (Shrivastava, 2017).
    """
    sets = len(shingles.sizes)
    cells = np.repeat(np.arange(sets) * BINS, shingles.sizes) + (shingles.hashes >> (BITS - _BIN_BITS))
    firsts = np.flatnonzero(np.diff(cells, prepend=-1))
    own = np.full(sets * BINS, -1)
    own[cells[firsts]] = shingles.hashes[firsts]
    filled, empty = own.copy(), np.flatnonzero(own < 0)
    for lenders in _lenders():
        filled[empty] = own[empty - empty % BINS + lenders[empty % BINS]]
        empty = empty[filled[empty] < 0]
    return filled.reshape(sets, BINS)


def band_width(threshold: float) -> int:
    """Give the widest bands, and so the fewest false candidates, that reach `RECALL` at this similarity."""
    return max(width for width in range(1, BINS + 1) if (1 - threshold**width) ** (BINS // width) <= 1 - RECALL)


def band_keys(signatures: Ints, threshold: float) -> Ints:
    """Hash each band of each signature. Sets with a key in common are in one bucket."""
    width = band_width(threshold)
    bands = BINS // width
    keys: Ints = np.tile(np.arange(bands, dtype=np.uint64), (len(signatures), 1))
    for place in range(width):
        keys = scramble(scramble(keys) + signatures[:, place * bands : (place + 1) * bands].view(np.uint64))
    return keys.view(np.int64)


@cache
def _lenders() -> Ints:
    """Row t names the bin that each bin tries at its t-th attempt."""
    return np.argsort(scramble(scramble(np.arange(BINS * BINS, dtype=np.uint64))).reshape(BINS, BINS), axis=0)

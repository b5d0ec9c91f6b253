"""MinHash for a column of texts: the bands in which similar ones meet, and sketches that estimate their similarity."""

from dataclasses import dataclass

import pyarrow as pa

from crawlrank._native import BINS, sign_texts
from crawlrank.arrays import Ints
from crawlrank.text.words import as_strings

RECALL = 0.98
"""The least chance that two pages at exactly the threshold share a band."""

SKETCH = pa.binary(BINS // 2)


@dataclass(frozen=True)
class Signed:
    """Those of some texts that are long enough to be a copy of anything."""

    rows: Ints
    fingerprints: Ints
    """Equal for texts with the same words in the same order."""
    sketches: pa.FixedSizeBinaryArray
    keys: Ints
    """By text and band. Texts with a key in common are in one bucket."""


def sign(texts: pa.Array | pa.ChunkedArray, threshold: float) -> Signed:
    width = band_width(threshold)
    rows, fingerprints, sketches, keys = sign_texts(as_strings(texts), width)
    return Signed(rows.to_numpy(), fingerprints.to_numpy(), sketches, keys.to_numpy().reshape(-1, BINS // width))


def band_width(threshold: float) -> int:
    """Give the widest bands, and so the fewest false candidates, that reach `RECALL` at this similarity."""
    return max(width for width in range(1, BINS + 1) if (1 - threshold**width) ** (BINS // width) <= 1 - RECALL)


def agreement(similarity: float, deviations: float = 0) -> int:
    """Give the number of values in which the sketches of two such texts agree, less some standard deviations."""
    chance = similarity + (1 - similarity) / 16
    return int(BINS * chance - deviations * (BINS * chance * (1 - chance)) ** 0.5)

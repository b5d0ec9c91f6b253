"""Inverse document frequency."""

import math
from typing import overload

import numpy as np

from crawlrank.arrays import Floats, Ints


@overload
def idf(df: float, pages: int) -> float: ...
@overload
def idf(df: Floats | Ints, pages: int) -> Floats: ...
def idf(df: float | Floats | Ints, pages: int) -> float | Floats:
    """Give ln(1 + (N − df + 0.5) / (df + 0.5)): Robertson and Spärck Jones's weight, kept above zero as in Lucene."""
    odds = (pages - df + 0.5) / (df + 0.5)
    weights: float | Floats = math.log1p(odds) if isinstance(odds, float) else np.log1p(odds)
    return weights

"""Inverse document frequency."""

import numpy as np

from crawlrank.arrays import Floats, Ints


def idf(df: Floats | Ints, pages: int) -> Floats:
    """Give ln(1 + (N − df + 0.5) / (df + 0.5)): Robertson and Spärck Jones's weight, kept above zero as in Lucene."""
    weights: Floats = np.log1p((pages - df + 0.5) / (df + 0.5))
    return weights

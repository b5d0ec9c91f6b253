"""Page vectors as sparse matrices, weighted by how rare their terms are."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csr_array

from crawlrank.arrays import Floats, Ints, mask

SUBJECT_RARITY = 1 / 3
"""The power of IDF in vectors that are compared by subject. Full IDF would group pages by the names in them."""


def flat(lists: pa.ChunkedArray) -> NDArray[Any]:
    """Join the rows of a column of lists."""
    values: NDArray[Any] = pc.list_flatten(lists).to_numpy()
    return values


def count_matrix(pages: pa.Table, terms: Ints) -> csr_array:
    """Give the weighted counts of some distinct terms, with a row for each page."""
    keys = flat(pages["terms"])
    # Sixteen bits of a key rule out most entries, several times faster than a hash table would.
    is_possible = np.zeros(1 << 16, bool)
    is_possible[terms.astype(np.uint16)] = True
    possible = np.flatnonzero(is_possible.take(keys.astype(np.uint16)))
    columns = pc.index_in(keys[possible], pa.array(terms, pa.int64()))
    found = possible[mask(pc.is_valid(columns))]
    ends = np.searchsorted(found, np.cumsum(pc.list_value_length(pages["terms"]).to_numpy()))
    counts = flat(pages["counts"])[found].astype(np.float32)
    starts = np.concatenate([[0], ends]).astype(np.int32)
    return csr_array((counts, columns.drop_null().to_numpy().copy(), starts), shape=(len(pages), len(terms)))


def unit_vectors(counts: csr_array, term_weights: Floats) -> csr_array:
    """Weigh each term `√count · its weight`, and scale each page to length 1."""
    values = np.sqrt(counts.data) * term_weights.astype(np.float32)[counts.indices]
    squares = csr_array((values * values, counts.indices, counts.indptr), shape=counts.shape)
    lengths = np.sqrt(squares @ np.ones(counts.shape[1], np.float32))
    values /= np.repeat(lengths, np.diff(counts.indptr))
    return csr_array((values, counts.indices, counts.indptr), shape=counts.shape)


def best(scores: Floats, limit: int) -> Ints:
    """Give the rows of the highest positive scores, best first. Of equals, the earlier row wins."""
    rows = np.flatnonzero(scores > 0)
    if len(rows) > limit:
        rows = rows[scores[rows] >= np.partition(scores[rows], -limit)[-limit]]
    return rows[np.argsort(-scores[rows], kind="stable")[:limit]]

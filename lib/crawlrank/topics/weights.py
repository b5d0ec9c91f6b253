"""Page vectors as sparse matrices, weighted by how rare their terms are."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csr_array

from crawlrank.arrays import Floats, Ints, find

SUBJECT_RARITY = 1 / 3
"""The power of IDF in vectors that are compared by subject. Full IDF would group pages by the names in them."""


@dataclass(frozen=True)
class Rarity:
    """In how many of a corpus's page vectors, or of a sample's, each term stands."""

    terms: Ints
    """Sorted, and without the terms of a single page."""
    df: Ints
    pages: int
    mean_length: float
    langs: list[str]
    """The pages' languages, commonest first."""

    @classmethod
    def of(cls, pages: pa.Table) -> "Rarity":
        terms, df = np.unique(flat(pages["terms"]), return_counts=True)
        langs, pages_in = np.unique(pages["lang"].to_numpy().astype(str), return_counts=True)
        mean_length = pc.mean(pages["length"]).as_py() or 1.0
        return cls(terms[df > 1], df[df > 1], len(pages), mean_length, langs[best(pages_in / 1, len(langs))].tolist())

    @classmethod
    def from_table(cls, table: pa.Table) -> "Rarity":
        return cls(flat(table["terms"]), flat(table["df"]), **table.drop_columns(["terms", "df"]).to_pylist()[0])

    def to_table(self) -> pa.Table:
        return pa.table({name: [value] for name, value in vars(self).items()})

    def idf(self, terms: Ints) -> Floats:
        """BM25's `ln(1 + (N − df + 0.5) / (df + 0.5))`."""
        rows, known = find(terms, self.terms)
        df = np.ones(len(terms))
        df[known] = self.df[rows[known]]
        idf: Floats = np.log((max(self.pages, 1) + 1) / (df + 0.5))
        return idf


def flat(lists: pa.ChunkedArray) -> NDArray[Any]:
    """Join the rows of a column of lists."""
    values: NDArray[Any] = pc.list_flatten(lists).to_numpy()
    return values


def count_matrix(pages: pa.Table, terms: Ints) -> csr_array:
    """Give the weighted counts of some distinct terms, with a row for each page."""
    columns = pc.index_in(pc.list_flatten(pages["terms"]), pa.array(terms, pa.int64()))
    found = np.flatnonzero(pc.is_valid(columns).to_numpy())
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


def spellings(pages: pa.Table, terms: Ints) -> list[str]:
    """Give the word that most of these pages use for each term. Each must stand in one of them."""
    keys = pc.list_flatten(pages["terms"])
    used = pa.table({"term": keys, "word": pc.list_flatten(pages["words"])})
    used = used.filter(pc.is_in(keys, pa.array(terms, pa.int64())))
    tally = used.group_by(["term", "word"], use_threads=False).aggregate([([], "count_all")])
    tally = tally.sort_by([("count_all", "ascending"), ("word", "descending")])
    commonest = dict(zip(tally["term"].to_pylist(), tally["word"].to_pylist(), strict=True))
    return [commonest[term] for term in terms.tolist()]


def best(scores: Floats, limit: int) -> Ints:
    """Give the rows of the highest positive scores, best first. Of equals, the earlier row wins."""
    rows = np.flatnonzero(scores > 0)
    if len(rows) > limit:
        rows = rows[scores[rows] >= np.partition(scores[rows], -limit)[-limit]]
    return rows[np.argsort(-scores[rows], kind="stable")[:limit]]

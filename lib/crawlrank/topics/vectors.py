"""What a page is about: its heaviest terms in the index, counted so that the title and the opening weigh most."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csc_array, csr_array

from crawlrank.arrays import Ints, mask, ranges
from crawlrank.index.layout import Kind, term_hashes
from crawlrank.index.shard import Shard
from crawlrank.text.stems import DEFAULT_STEMMER, Stemming, stem_words
from crawlrank.text.stopwords import stop_words

MAX_TERMS = 300

_FIELD_WEIGHTS = {Kind.TITLE: 12, Kind.KEYWORDS: 4, Kind.DESCRIPTION: 4, Kind.ANCHOR: 0, Kind.SIDE_TEXT: 0}
_OPENING_WEIGHTS = {150: 3, 50: 6}
"""What each of the text's first so many words weighs. The others weigh 1."""
_DATES = """january february march april june july august september october november december
    monday tuesday wednesday thursday friday saturday sunday"""
_MAX_COUNT = 4_095
_PLACE_BITS = 22

SCHEMA = pa.schema(
    {
        "page_id": pa.int64(),
        **dict.fromkeys(["url", "host", "domain", "lang", "title"], pa.string()),
        "length": pa.int64(),
        "terms": pa.list_(pa.int64()),
        "counts": pa.list_(pa.uint16()),
    }
)
"""`terms` holds keys, and `counts` their weighted counts. `length` is the weighted count of all the page's terms."""


def term_keys(terms: pa.Array, hashes: Ints | None = None) -> Ints:
    """Number terms. Numbers, dates and single letters get negative keys: they can be asked for, but are no subject."""
    keys = (term_hashes(terms.to_pylist()) if hashes is None else hashes) & np.iinfo(np.int64).max
    is_slight = pc.or_(pc.utf8_is_numeric(terms), pc.less(pc.utf8_length(terms), 2))
    is_slight = pc.or_(is_slight, pc.is_in(terms, pa.array(stem_words(_DATES.split(), DEFAULT_STEMMER, Stemming()))))
    return np.where(mask(is_slight), ~keys, keys)


def page_vectors(shard: Shard, function_words: Mapping[str, str]) -> pa.Table:
    """Give a row of `SCHEMA` for each page. `function_words` has the terms that are mostly spelled as one, and how."""
    ordinals = shard.reader.postings()[0].to_numpy().view(np.int32)
    starts = np.append(np.int32(0), np.cumsum(shard.df, dtype=np.int32))
    weights, first_places = _weigh(shard)
    function_rows = np.flatnonzero(mask(pc.is_in(shard.terms, pa.array(list(function_words), pa.string()))))
    function_terms = shard.terms.take(function_rows)
    for code, lang in enumerate(shard.langs.names):
        # English turns up in pages of every language.
        stopped = stop_words(lang) | stop_words("en")
        terms = [term for term, word in function_words.items() if word in stopped]
        rows = function_rows[mask(pc.is_in(function_terms, pa.array(terms, pa.string())))]
        postings = ranges(starts[rows], shard.df[rows])
        weights[postings[shard.langs.codes[ordinals[postings]] == code]] = 0

    # Of terms that weigh the same, the one that comes first on the page is kept.
    merit = (weights.astype(np.int64) << _PLACE_BITS | (1 << _PLACE_BITS) - 1 - first_places) * (weights > 0)
    by_page = csc_array((merit, ordinals, starts), (len(shard.page_ids), len(shard.terms))).tocsr()
    by_page.eliminate_zeros()
    _keep_highest(by_page)

    columns = {name: shard.pages[name] for name in ("page_id", "url", "host", "domain", "lang", "title")} | {
        "length": np.bincount(ordinals, weights, len(shard.page_ids)).astype(np.int64),
        "terms": pa.ListArray.from_arrays(by_page.indptr, term_keys(shard.terms, shard.hashes)[by_page.indices]),
        "counts": pa.ListArray.from_arrays(by_page.indptr, (by_page.data >> _PLACE_BITS).astype(np.uint16)),
    }
    return pa.table(columns).cast(SCHEMA)


def _weigh(shard: Shard) -> tuple[Ints, Ints]:
    """Give each posting's weighted count, and the place where its term first stands."""
    last = max(_OPENING_WEIGHTS)
    by_position = np.ones((last + 1, len(Kind)), np.int32)
    for opening, weight in _OPENING_WEIGHTS.items():
        by_position[:opening] = weight
    for kind, weight in _FIELD_WEIGHTS.items():
        by_position[:, kind] = weight
    weights, first_places = (column.to_numpy() for column in shard.reader.weigh(by_position.tolist()))
    return np.minimum(weights, _MAX_COUNT), np.minimum(first_places, (1 << _PLACE_BITS) - 1)


def _keep_highest(merit: csr_array) -> None:
    sizes = np.diff(merit.indptr)
    for page in np.flatnonzero(sizes > MAX_TERMS):
        row = merit.data[merit.indptr[page] : merit.indptr[page + 1]]
        row[row < np.partition(row, -MAX_TERMS)[-MAX_TERMS]] = 0
    merit.eliminate_zeros()

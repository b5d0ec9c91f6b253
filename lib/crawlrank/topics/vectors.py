"""What a page is about: its heaviest terms in the index, counted so that the title and the opening weigh most."""

from collections.abc import Collection, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csc_array, csr_array

from crawlrank.arrays import Bools, Ints, mask, ranges
from crawlrank.index.layout import KIND_BITS, KIND_MASK, Kind, term_hashes
from crawlrank.index.shard import Shard
from crawlrank.text.stems import DEFAULT_STEMMER, Stemming, stem_words
from crawlrank.text.stopwords import stop_words

MAX_TERMS = 300

_FIELD_WEIGHTS = {Kind.TITLE: 12, Kind.KEYWORDS: 4, Kind.DESCRIPTION: 4, Kind.ANCHOR: 0}
_OPENING_WEIGHTS = {150: 3, 50: 6}
"""What each of the text's first so many words weighs. The others weigh 1."""
_DATES = """january february march april june july august september october november december
    monday tuesday wednesday thursday friday saturday sunday"""
_MAX_COUNT = 4_095
_PLACE_BITS = 22
_BLOCK_POSTINGS = 1 << 18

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
    weights, first_places = _weigh(shard)
    for code, lang in enumerate(shard.langs.names):
        # English turns up in pages of every language.
        stopped = stop_words(lang) | stop_words("en")
        terms = [term for term, word in function_words.items() if word in stopped]
        weights[_postings_of(shard, terms, shard.langs.codes == code)] = 0

    # Of terms that weigh the same, the one that comes first on the page is kept.
    merit = (weights.astype(np.int64) << _PLACE_BITS | (1 << _PLACE_BITS) - 1 - first_places) * (weights > 0)
    starts = np.append(shard.term_starts, len(merit))
    by_page = csc_array((merit, shard.ordinals, starts), (len(shard.page_ids), len(shard.terms))).tocsr()
    by_page.eliminate_zeros()
    _keep_highest(by_page)

    hashes = np.empty_like(shard.hashes)
    hashes[shard.hash_rows] = shard.hashes
    columns = {name: shard.pages[name] for name in ("page_id", "url", "host", "domain", "lang", "title")} | {
        "length": np.bincount(shard.ordinals, weights, len(shard.page_ids)).astype(np.int64),
        "terms": pa.ListArray.from_arrays(by_page.indptr, term_keys(shard.terms, hashes)[by_page.indices]),
        "counts": pa.ListArray.from_arrays(by_page.indptr, (by_page.data >> _PLACE_BITS).astype(np.uint16)),
    }
    return pa.table(columns).cast(SCHEMA)


def _weigh(shard: Shard) -> tuple[Ints, Ints]:
    """Give each posting's weighted count, and the place where its term first stands."""
    last = max(_OPENING_WEIGHTS)
    by_position = np.ones((last + 1, KIND_MASK + 1), np.int32)
    for opening, weight in _OPENING_WEIGHTS.items():
        by_position[:opening] = weight
    for kind, weight in _FIELD_WEIGHTS.items():
        by_position[:, kind] = weight

    weights, first_places = np.zeros((2, len(shard.ordinals)), np.int32)
    for start in range(0, len(weights), _BLOCK_POSTINGS):
        block, starts = slice(start, start + _BLOCK_POSTINGS), shard.position_starts[start:][: _BLOCK_POSTINGS + 1]
        positions, firsts = shard.positions[starts[0] : starts[-1]], starts[:-1] - starts[0]
        each = by_position.ravel()[np.minimum(positions, last << KIND_BITS | positions & KIND_MASK)]
        weights[block] = np.minimum(np.add.reduceat(each, firsts), _MAX_COUNT)
        first_places[block] = np.minimum(positions[firsts] >> KIND_BITS, (1 << _PLACE_BITS) - 1)
    return weights, first_places


def _postings_of(shard: Shard, terms: Collection[str], on_pages: Bools) -> Ints:
    rows, found = shard.term_rows(term_hashes(terms))
    starts, stops = shard.term_starts[rows[found]], shard.term_stops[rows[found]]
    postings = ranges(starts, stops - starts)
    return postings[on_pages[shard.ordinals[postings]]]


def _keep_highest(merit: csr_array) -> None:
    sizes = np.diff(merit.indptr)
    for page in np.flatnonzero(sizes > MAX_TERMS):
        row = merit.data[merit.indptr[page] : merit.indptr[page + 1]]
        row[row < np.partition(row, -MAX_TERMS)[-MAX_TERMS]] = 0
    merit.eliminate_zeros()

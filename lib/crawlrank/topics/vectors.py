"""What a page is about: its heaviest terms in the index, counted so that the title and the opening weigh most."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crawlrank.arrays import Ints, mask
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
    # English turns up in pages of every language.
    stop_lists = (stop_words(lang) | stop_words("en") for lang in shard.langs.names)
    stopped = [[term for term, word in function_words.items() if word in words] for words in stop_lists]
    languages = pa.array(shard.langs.codes, pa.uint32())
    rows, counts, sizes, lengths = shard.reader.page_vectors(_weights(), languages, stopped, (MAX_TERMS, _MAX_COUNT))
    offsets = np.append(0, np.cumsum(sizes.to_numpy(), dtype=np.int64))
    columns = {name: shard.pages[name] for name in ("page_id", "url", "host", "domain", "lang", "title")} | {
        "length": lengths,
        "terms": pa.ListArray.from_arrays(offsets, term_keys(shard.terms, shard.hashes)[rows.to_numpy()]),
        "counts": pa.ListArray.from_arrays(offsets, counts),
    }
    return pa.table(columns).cast(SCHEMA)


def _weights() -> list[list[int]]:
    """Give what a word weighs, by its place and kind."""
    by_place = np.ones((max(_OPENING_WEIGHTS) + 1, len(Kind)), np.int32)
    for opening, weight in _OPENING_WEIGHTS.items():
        by_place[:opening] = weight
    for kind, weight in _FIELD_WEIGHTS.items():
        by_place[:, kind] = weight
    weights: list[list[int]] = by_place.tolist()
    return weights

"""What a page is about: its heaviest terms, counted so that the title and the opening weigh most."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_64_intdigest

from crawlrank.arrays import Ints, ranges, run_starts
from crawlrank.text.stems import Stemming, stem_words, stemmer_for
from crawlrank.text.stopwords import stop_words
from crawlrank.text.words import Words, split_words

MAX_TERMS = 300
MAX_CHARACTERS = 16_000
"""How much of a page's text is read."""
MAX_FIELD_CHARACTERS = 300
BATCH_PAGES = 4_096
PAGE_COLUMNS = ("page_id", "url", "host", "domain", "lang", "title", "keywords", "description", "text")

_FIELD_WEIGHTS = {"title": 12, "keywords": 4, "description": 4, "text": 1}
_OPENING_WEIGHTS = {150: 3, 50: 6}
"""What each of the text's first so many words weighs."""

SCHEMA = pa.schema(
    {
        "page_id": pa.int64(),
        "url": pa.string(),
        "host": pa.string(),
        "domain": pa.string(),
        "lang": pa.string(),
        "title": pa.string(),
        "length": pa.int64(),
        "terms": pa.list_(pa.int64()),
        "counts": pa.list_(pa.uint16()),
        "words": pa.list_(pa.string()),
    }
)
"""`counts` and `words` hold each term's weighted count and first spelling. `length` is the weight of all words."""


def term_keys(terms: Sequence[str]) -> Ints:
    """Hash terms. Numbers and single letters get negative keys: they can be asked for, but name no subject."""
    keys = np.array([xxh3_64_intdigest(term.encode()) >> 1 for term in terms], np.int64)
    text = pa.array(terms, pa.string())
    is_slight = pc.or_(pc.utf8_is_numeric(text), pc.less(pc.utf8_length(text), 2))
    return np.where(is_slight.to_numpy(zero_copy_only=False), ~keys, keys)


def page_vectors(pages: pa.Table, stemming: Stemming) -> pa.Table:
    """Turn at most `BATCH_PAGES` rows of `pages` into rows of `SCHEMA`, sorted by page id."""
    langs = pc.fill_null(pages["lang"], "")
    pages = pages.set_column(pages.schema.get_field_index("lang"), "lang", langs)
    groups = [_in_language(pages.filter(pc.equal(langs, lang)), lang, stemming) for lang in langs.unique().to_pylist()]
    return pa.concat_tables([SCHEMA.empty_table(), *groups]).sort_by("page_id")


def _in_language(pages: pa.Table, lang: str, stemming: Stemming) -> pa.Table:
    fields = {name: _start(pages[name], MAX_FIELD_CHARACTERS) for name in _FIELD_WEIGHTS if name != "text"}
    fields["text"] = _start(pages["text"], MAX_CHARACTERS)
    page_by_page = np.arange(len(fields) * len(pages)).reshape(len(fields), -1).T.ravel()
    words = split_words(pa.concat_arrays(list(fields.values())).take(page_by_page))
    rows = np.repeat(np.arange(len(pages), dtype=np.int32), np.diff(words.offsets[:: len(fields)]))
    weights = _weights(words)

    vocabulary = words.vocabulary.to_pylist()
    keys = term_keys(stem_words(vocabulary, stemmer_for(lang), stemming))
    # English turns up in pages of every language.
    stopped = pc.is_in(words.vocabulary, pa.array(stop_words(lang) | stop_words("en")))
    places = np.flatnonzero(~stopped.to_numpy(zero_copy_only=False)[words.ids])
    first, counts = _count(np.unique(keys, return_inverse=True)[1][words.ids[places]], places, rows, weights)

    sizes = np.bincount(rows[first], minlength=len(pages))
    kept = np.arange(len(first)) - np.repeat(np.cumsum(sizes) - sizes, sizes) < MAX_TERMS
    offsets = np.concatenate([[0], np.cumsum(np.minimum(sizes, MAX_TERMS))])
    spellings = words.ids[first[kept]]
    columns = {name: pages[name] for name in ("page_id", "url", "host", "domain", "lang")} | {
        "title": fields["title"],
        "length": np.bincount(rows[first], counts, len(pages)).astype(np.int64),
        "terms": pa.ListArray.from_arrays(offsets, keys[spellings]),
        "counts": pa.ListArray.from_arrays(offsets, counts[kept].astype(np.uint16)),
        "words": pa.ListArray.from_arrays(offsets, words.vocabulary.take(spellings)),
    }
    return pa.table(columns, schema=SCHEMA)


def _start(texts: pa.ChunkedArray, characters: int) -> pa.Array:
    return pc.fill_null(pc.utf8_slice_codeunits(texts, 0, characters), "").cast(pa.string()).combine_chunks()


def _weights(words: Words) -> Ints:
    sizes = np.diff(words.offsets)
    fields = len(_FIELD_WEIGHTS)
    weights = np.repeat(np.resize(np.array(list(_FIELD_WEIGHTS.values()), np.int32), len(sizes)), sizes)
    for opening, weight in _OPENING_WEIGHTS.items():
        starts = words.offsets[fields - 1 : -1 : fields]
        weights[ranges(starts, np.minimum(sizes[fields - 1 :: fields], opening))] = weight
    return weights


def _count(terms: Ints, places: Ints, rows: Ints, weights: Ints) -> tuple[Ints, Ints]:
    """Give the first place and the weight of each term in each page: by page, then heaviest first, then earliest.

    The keys are packed into one integer, which sorts many times faster than they would side by side.
    """
    low, most = 0xFFFF_FFFF, 0xFFFF
    by_term = np.sort(terms.astype(np.int64) << 32 | places)
    places = by_term & low
    starts = run_starts(by_term >> 32, rows[places])
    counts = np.minimum(np.add.reduceat(weights[places], starts), most).astype(np.int64)
    by_page = np.sort(rows[places[starts]].astype(np.int64) << 48 | (most - counts) << 32 | places[starts])
    return by_page & low, most - (by_page >> 32 & most)

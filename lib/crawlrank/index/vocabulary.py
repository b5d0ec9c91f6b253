"""A shard's terms, and the words that they were made from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crawlrank.arrays import Ints, run_starts
from crawlrank.text.stems import Stemming, stem_words


@dataclass(frozen=True)
class Usages:
    """The distinct pairs of a word and a stemmer in some pages, and how often each occurs."""

    words: pa.StringArray
    stemmers: pa.StringArray
    counts: Ints


@dataclass(frozen=True)
class Vocabulary:
    """`terms` are sorted; `term_rows` gives, for each `Usages` that went in, the term of each of its pairs."""

    terms: pa.StringArray
    term_rows: list[Ints]
    spellings: pa.RecordBatch
    """word, term_row and count, sorted by the first two."""


def sorted_codes(values: pa.Array) -> pa.DictionaryArray:
    """Dictionary-encode in sorted order, which does not depend on the order of the rows."""
    encoded = pc.dictionary_encode(values)
    order = pc.sort_indices(encoded.dictionary).to_numpy()
    ranks = np.empty(len(order), dtype=np.int32)
    ranks[order] = np.arange(len(order))
    return pa.DictionaryArray.from_arrays(pa.array(ranks).take(encoded.indices), encoded.dictionary.take(order))


def find_usages(vocabulary: pa.StringArray, words: Ints, stemmers: pa.Array, page_words: Ints) -> tuple[Usages, Ints]:
    """Give the usages in a batch whose page i has `page_words[i]` words, and the usage of each word."""
    coded = pc.dictionary_encode(stemmers)
    pairs = np.repeat(coded.indices.to_numpy().astype(np.int64) * len(vocabulary), page_words) + words
    counts = np.bincount(pairs)
    used = np.flatnonzero(counts)
    stemmer_rows, word_rows = np.divmod(used, max(len(vocabulary), 1))
    usages = Usages(vocabulary.take(word_rows), coded.dictionary.take(stemmer_rows), counts[used])
    counts[used] = np.arange(len(used))
    return usages, counts[pairs]


def build_vocabulary(batches: Sequence[Usages], stemming: Stemming) -> Vocabulary:
    """Stem each distinct pair of a word and a stemmer once."""
    words = sorted_codes(pa.concat_arrays([batch.words for batch in batches]))
    stemmers = pc.dictionary_encode(pa.concat_arrays([batch.stemmers for batch in batches]))
    word_rows = words.indices.to_numpy()
    pairs, pair_rows = np.unique(stemmers.indices.to_numpy().astype(np.int64) << 32 | word_rows, return_inverse=True)
    stems = [pa.array([], pa.string())]
    for code, stemmer in enumerate(stemmers.dictionary.to_pylist()):
        its_words = words.dictionary.take(pairs[pairs >> 32 == code] & 0xFFFFFFFF)
        stems.append(pa.array(stem_words(its_words.to_pylist(), stemmer, stemming), pa.string()))
    terms = sorted_codes(pa.concat_arrays(stems))
    term_rows = terms.indices.to_numpy()[pair_rows]

    spelled = word_rows.astype(np.int64) << 32 | term_rows
    order = np.argsort(spelled)
    starts = run_starts(spelled[order])
    spellings = {
        "word": words.dictionary.take(word_rows[order[starts]]),
        "term_row": term_rows[order[starts]],
        "count": np.add.reduceat(np.concatenate([batch.counts for batch in batches])[order], starts),
    }
    bounds = np.cumsum([len(batch.counts) for batch in batches])
    return Vocabulary(terms.dictionary, np.split(term_rows, bounds[:-1]), pa.record_batch(spellings))

"""A topic's words as terms, in every language of the corpus."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crawlrank._native import bm25_saturation
from crawlrank.arrays import Floats, Ints
from crawlrank.idf.formula import idf
from crawlrank.text.stems import DEFAULT_STEMMER, Stemming, stem_words, stemmer_for
from crawlrank.text.stopwords import stop_words
from crawlrank.text.words import words_of
from crawlrank.topics.pairs import Pair
from crawlrank.topics.store import Store
from crawlrank.topics.vectors import term_keys
from crawlrank.topics.weights import count_matrix

MAX_WORDS = 100

_K1, _B = 8, 0.75
"""BM25's k1 is higher than in search, since the counts are weighted."""
_PAIR_COUNT = 4
"""What one occurrence of a pair counts, beside the weighted counts of words."""
_PAIR_WEIGHT = 0.5


@dataclass(frozen=True)
class Query:
    """A topic is too short to have a language, so a page meets each word as its own stemmer would have left it."""

    terms: dict[str, Ints]
    """By stemmer, a term for each word."""
    word_weights: Floats
    """Each word's IDF, times how often the topic says it."""
    pairs: list[Pair]
    weights: Floats
    """Those of the words, then those of the pairs."""
    mean_length: float

    @classmethod
    def of(cls, text: str, stemming: Stemming, store: Store) -> Self:
        lexicon = store.lexicon
        said = words_of(text)[:MAX_WORDS]
        stopped = stop_words("en").union(*map(stop_words, lexicon.langs[:1]))
        words = Counter(word for word in said if word not in stopped)
        stemmers = {DEFAULT_STEMMER, *map(stemmer_for, lexicon.langs)}
        stems = {name: dict(zip(words, stem_words(list(words), name, stemming), strict=True)) for name in stemmers}
        terms = {name: term_keys(pa.array(list(stem.values()), pa.string())) for name, stem in stems.items()}
        word_weights = np.min([lexicon.idf(keys) for keys in terms.values()], axis=0) * list(words.values())

        pairs = [
            Pair.of({(stem[first], stem[second]) for stem in stems.values()}, store.shards)
            for first, second in dict.fromkeys(pairwise(said))
            if first in words and second in words
        ]
        pages = sum(len(shard.page_ids) for shard in store.shards)
        weights = np.append(word_weights, _PAIR_WEIGHT * idf(np.array([pair.df for pair in pairs]), pages))
        return cls(terms, word_weights, pairs, weights, lexicon.mean_length)

    def counts(self, pages: pa.Table) -> Floats:
        """Give the weighted count of each word in each page."""
        terms = np.unique(np.concatenate(list(self.terms.values())))
        found = count_matrix(pages, terms).tocoo()
        langs = pc.dictionary_encode(pages["lang"].combine_chunks())
        keys = [self.terms.get(stemmer_for(lang), self.terms[DEFAULT_STEMMER]) for lang in langs.dictionary.to_pylist()]
        by_lang = np.array(keys, np.int64).reshape(len(keys), len(self.word_weights))
        entries, words = np.nonzero(by_lang[langs.indices.to_numpy()[found.row]] == terms[found.col, None])
        counts = np.zeros((len(pages), len(self.word_weights)), np.float32)
        counts[found.row[entries], words] = found.data[entries]
        return counts

    def presence(self, pages: pa.Table) -> Floats:
        """Give BM25's saturating term frequency, from 0 to 1, for each word and pair in each page."""
        pairs = (_PAIR_COUNT * pair.counts_in(pages["page_id"].to_numpy()) for pair in self.pairs)
        counts = np.column_stack([self.counts(pages), *pairs])
        lengths = pages["length"].combine_chunks().cast(pa.uint32(), safe=False)
        found = bm25_saturation(pa.array(counts.astype(np.float32).ravel()), lengths, self.mean_length, _K1, _B)
        presence: Floats = found.to_numpy().reshape(counts.shape)
        return presence

    def bm25(self, pages: pa.Table) -> Floats:
        # BLAS would round a page's sum differently according to its row.
        scores: Floats = (self.presence(pages) * self.weights).sum(axis=1)
        return scores

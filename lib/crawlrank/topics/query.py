"""A topic's words as terms, in every language of the corpus."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from crawlrank.arrays import Floats, Ints
from crawlrank.text.stems import DEFAULT_STEMMER, Stemming, stem_words, stemmer_for
from crawlrank.text.stopwords import stop_words
from crawlrank.text.words import words_of
from crawlrank.topics.lexicon import Lexicon
from crawlrank.topics.vectors import term_keys
from crawlrank.topics.weights import count_matrix

MAX_WORDS = 100

_HALF_SATURATING_COUNT = 8
_LENGTH_EFFECT = 0.75


@dataclass(frozen=True)
class Query:
    """A topic is too short to have a language, so a page meets each word as its own stemmer would have left it."""

    terms: dict[str, Ints]
    """By stemmer, a term for each word."""
    weights: Floats
    """Each word's IDF, times how often the topic says it."""
    mean_length: float

    @classmethod
    def of(cls, text: str, stemming: Stemming, lexicon: Lexicon) -> Self:
        stopped = stop_words("en") | stop_words(lexicon.langs[0] if lexicon.langs else None)
        said = [word for word in words_of(text) if word not in stopped]
        words = list(dict.fromkeys(said))[:MAX_WORDS]
        stemmers = {DEFAULT_STEMMER, *map(stemmer_for, lexicon.langs)}
        terms = {name: term_keys(pa.array(stem_words(words, name, stemming), pa.string())) for name in stemmers}
        idf = np.min([lexicon.idf(keys) for keys in terms.values()], axis=0)
        return cls(terms, idf * [said.count(word) for word in words], lexicon.mean_length)

    def counts(self, pages: pa.Table) -> csr_array:
        """Give the weighted count of each word in each page."""
        terms = np.unique(np.concatenate(list(self.terms.values())))
        found = count_matrix(pages, terms)
        langs = pc.dictionary_encode(pages["lang"].combine_chunks())
        stemmers = [stemmer_for(lang) for lang in langs.dictionary.to_pylist()]
        counts = csr_array((len(pages), len(self.weights)), dtype=np.float32)
        for stemmer in set(stemmers):
            uses = np.array([other == stemmer for other in stemmers])[langs.indices.to_numpy()]
            columns = np.searchsorted(terms, self.terms.get(stemmer, self.terms[DEFAULT_STEMMER]))
            counts += found[:, columns] * uses[:, None]
        return counts

    def presence(self, pages: pa.Table) -> csr_array:
        """Give BM25's saturating term frequency, from 0 to 1, for each word in each page."""
        counts = self.counts(pages).sorted_indices()
        lengths = np.repeat(pages["length"].to_numpy(), np.diff(counts.indptr)) / self.mean_length
        half = _HALF_SATURATING_COUNT * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * lengths)
        return csr_array((counts.data / (counts.data + half), counts.indices, counts.indptr), counts.shape)

    def bm25(self, pages: pa.Table) -> Floats:
        scores: Floats = self.presence(pages) @ self.weights
        return scores

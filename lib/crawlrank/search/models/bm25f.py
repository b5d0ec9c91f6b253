"""BM25F (Zaragoza and others, 2004), with pairs of neighbouring words after Metzler and Croft (2005).

tf~ = sum over fields of weight * tf / (1 - b + b * length / mean length)
score = sum over words of idf * tf~ / (k1 + tf~)
"""

from functools import lru_cache
from math import log1p

import numpy as np

from crawlrank.arrays import Floats, Ints
from crawlrank.index.layout import FIELD_OF_KIND, KIND_MASK, Field
from crawlrank.search.collection import Collection
from crawlrank.search.plan import Group, Pair, Plan, label
from crawlrank.search.postings import PAGE_SHIFT, Reader
from crawlrank.search.scoring import Occurrences, PairPart, Part, Scoring, gaps
from crawlrank.search.statistics import Statistics, group_frequencies, pair_idf
from crawlrank.settings.search import Bm25fSettings

WINDOW = 8
"""A near pair fits in so many words, both its own included."""


class Bm25f:
    def __init__(self, collection: Collection, settings: Bm25fSettings) -> None:
        self._collection = collection
        self._settings = settings
        self._worths = lru_cache(maxsize=len(collection.shards) + 2)(self._field_worths)

    def score(self, plan: Plan, reader: Reader, statistics: Statistics) -> Scoring:
        census, k1 = statistics.census, self._settings.k1
        worths = self._worths(reader.span, census.mean_lengths)
        df = group_frequencies((group for group, _ in plan.words), statistics)
        idf = {group: log1p((census.pages - count + 0.5) / (count + 0.5)) for group, count in df.items()}
        parts, saturations = [], {}
        for group, weight in plan.words:
            found = reader.postings(group)
            of_pages = worths.take(found.pages - reader.span.start, axis=0)
            tf = np.einsum("ij,ij->i", found.tf.astype(np.float32), of_pages).astype(np.float64)
            saturations[group] = Part("", found.pages, tf / (tf + k1))
            parts.append(Part(label(group), found.pages, saturations[group].values * (weight * idf[group])))
        pairs = [
            self._pair(
                pair, plan.pair_weight * pair_idf(idf[pair.first], idf[pair.second]), saturations, worths, reader
            )
            for pair in plan.pairs(neighbours=1)
        ]
        return Scoring(parts, pairs)

    def _pair(self, pair: Pair, idf: float, saturations: dict[Group, Part], worths: Floats, reader: Reader) -> PairPart:
        """Score a pair like a word, but never as more frequent in a page than either of its words."""
        k1, adjacent, near = self._settings.k1, self._settings.adjacent_pair * idf, self._settings.near_pair * idf

        def most(pages: Ints) -> Floats:
            return np.minimum(saturations[pair.first].at(pages), saturations[pair.second].at(pages))

        def score(pages: Ints, occurrences: Occurrences) -> Floats:
            first = occurrences(pair.first)
            ahead, behind = gaps(first, occurrences(pair.second))
            close = ((np.minimum(ahead, behind) < WINDOW) | (ahead <= pair.gap)).nonzero()[0]
            first, owners = first[close], first[close] >> PAGE_SHIFT
            worth = worths.take(
                (owners - reader.span.start) * len(Field) + FIELD_OF_KIND[first & KIND_MASK], mode="clip"
            )
            rows, limit = pages.searchsorted(owners), most(pages)
            in_order = np.bincount(rows, worth * (ahead[close] <= pair.gap), len(pages))
            around = np.bincount(rows, worth, len(pages))
            return adjacent * np.minimum(in_order / (in_order + k1), limit) + near * np.minimum(
                around / (around + k1), limit
            )

        return PairPart(pair, adjacent + near, lambda pages: (adjacent + near) * most(pages), score)

    def _field_worths(self, span: range, mean_lengths: tuple[float, ...]) -> Floats:
        """Give what one occurrence adds to tf~, by page and field."""
        weights = np.array([getattr(self._settings, field.name.lower()) for field in Field])
        relative = np.maximum(self._collection.lengths[span.start : span.stop], 1) / np.array(mean_lengths)
        worths: Floats = (weights / (1 - self._settings.b + self._settings.b * relative)).astype(np.float32)
        return worths

"""BM25F (Zaragoza and others, 2004), with pairs of neighbouring words after Metzler and Croft (2005).

tf~ = sum over fields of weight * tf / (1 - b + b * length / mean length)
score = sum over words of idf * tf~ / (k1 + tf~)
"""

from functools import lru_cache, partial

import numpy as np

from crawlrank.arrays import Floats, Ints
from crawlrank.idf import formula
from crawlrank.index.layout import FIELD_OF_KIND, KIND_MASK, Field
from crawlrank.search.collection import Collection
from crawlrank.search.pairs import find_meetings, lesser_of
from crawlrank.search.plan import Group, Pair, Plan, label
from crawlrank.search.postings import PAGE_SHIFT, Reader
from crawlrank.search.recent import Recent, postings_kept
from crawlrank.search.scoring import PairParts, Part, Scoring
from crawlrank.search.statistics import Statistics, group_frequencies, pair_idf
from crawlrank.settings.search import Bm25fSettings

WINDOW = 8
"""A near pair fits in so many words, both its own included."""


class Bm25f:
    def __init__(self, collection: Collection, settings: Bm25fSettings) -> None:
        self._collection = collection
        self._settings = settings
        self._recent = Recent[Part](postings_kept(len(collection)))
        self._worths = lru_cache(maxsize=len(collection.shards) + 2)(self._field_worths)

    def score(self, plan: Plan, reader: Reader, statistics: Statistics) -> Scoring:
        census = statistics.census
        lengths = (reader.span, census.mean_lengths)
        worths = self._worths(*lengths)
        df = group_frequencies((group for group, _ in plan.words), statistics)
        idf = dict(zip(df, formula.idf(np.array(list(df.values())), census.pages).tolist(), strict=True))
        words = {group: self._recent.get((group, lengths), partial(self._word, group, reader, worths)) for group in idf}
        parts = [
            Part(words[group].name, words[group].pages, words[group].values * (weight * idf[group]))
            for group, weight in plan.words
        ]
        if not (pairs := plan.pairs(neighbours=1, max_gap=WINDOW - 1)):
            return Scoring(parts)
        weights = np.array([plan.pair_weight * pair_idf(idf[pair.first], idf[pair.second]) for pair in pairs])
        return Scoring(parts, [self._pairs(pairs, weights, words, reader, worths)])

    def _word(self, group: Group, reader: Reader, worths: Floats) -> Part:
        """Give tf~ / (k1 + tf~)."""
        pages = reader.postings(group).pages
        of_pages = worths.take(pages - reader.span.start, axis=0)
        tf = np.einsum("ij,ij->i", reader.tf(group).astype(np.float32), of_pages).astype(np.float64)
        return Part(label(group), pages, tf / (tf + self._settings.k1))

    def _pairs(
        self, pairs: list[Pair], weights: Floats, words: dict[Group, Part], reader: Reader, worths: Floats
    ) -> PairParts:
        """Score each pair like a word, but never as more frequent in a page than either of its words."""
        k1, adjacent, near = self._settings.k1, self._settings.adjacent_pair, self._settings.near_pair
        gaps, ceilings = np.array([pair.gap for pair in pairs]), (adjacent + near) * weights

        def score(pages: Ints, limits: Floats) -> Floats:
            met = find_meetings(pairs, pages, reader, reach=WINDOW - 1)
            worth = worths[
                (met.occurrences >> PAGE_SHIFT) - reader.span.start, FIELD_OF_KIND[met.occurrences & KIND_MASK]
            ]
            tf = np.array([met.totals(worth * (met.ahead <= gaps[met.pairs])), met.totals(worth)])
            in_order, around = np.minimum(tf / (tf + k1), limits)
            scores: Floats = (adjacent * in_order + near * around) * weights[:, None]
            return scores

        return PairParts(
            pairs, ceilings.sum(), partial(lesser_of, pairs, words), lambda _, limits: ceilings @ limits, score
        )

    def _field_worths(self, span: range, mean_lengths: tuple[float, ...]) -> Floats:
        """Give what one occurrence adds to tf~, by page and field."""
        weights = np.array([getattr(self._settings, field.name.lower()) for field in Field])
        relative = np.maximum(self._collection.lengths[span.start : span.stop], 1) / np.array(mean_lengths)
        worths: Floats = (weights / (1 - self._settings.b + self._settings.b * relative)).astype(np.float32)
        return worths

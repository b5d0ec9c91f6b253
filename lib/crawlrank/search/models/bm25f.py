"""BM25F (Zaragoza and others, 2004), with pairs of neighbouring words after Metzler and Croft (2005)."""

from functools import lru_cache

from crawlrank._native import Model
from crawlrank.idf.formula import idf
from crawlrank.index.layout import Field
from crawlrank.search.plan import Plan
from crawlrank.search.scoring import Scoring, words_then_pairs
from crawlrank.search.statistics import Statistics, group_frequencies, pair_idf
from crawlrank.settings.search import Bm25fSettings

WINDOW = 8
"""A near pair fits in so many words, both its own included."""


class Bm25f:
    def __init__(self, settings: Bm25fSettings) -> None:
        self._settings = settings
        self._formula = lru_cache(self._formula_for)

    def scoring(self, plan: Plan, statistics: Statistics) -> Scoring:
        census = statistics.census
        df = group_frequencies([group for group, _ in plan.words], statistics)
        idfs = {group: idf(count, census.pages) for group, count in df.items()}
        pairs = plan.pairs(neighbours=1, max_gap=WINDOW - 1)
        return Scoring(
            self._formula(census.mean_lengths),
            [(group, weight * idfs[group]) for group, weight in plan.words],
            [(pair, plan.pair_weight * pair_idf(idfs[pair.first], idfs[pair.second])) for pair in pairs],
            words_then_pairs,
        )

    def _formula_for(self, mean_lengths: tuple[float, ...]) -> Model:
        settings = self._settings
        weights = [getattr(settings, field.name.lower()) for field in Field]
        pairs = (settings.adjacent_pair, settings.near_pair)
        return Model.bm25f(weights, mean_lengths, settings.k1, settings.b, pairs, WINDOW - 1)

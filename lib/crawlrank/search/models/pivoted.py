"""Pivoted TF-IDF (Singhal, 1996) over words and pairs of words, as Blekanov (2011) ranks."""

from math import log

import numpy as np

from crawlrank.arrays import Floats, Ints
from crawlrank.search.plan import Group, Pair, Plan
from crawlrank.search.postings import PAGE_SHIFT, Reader
from crawlrank.search.scoring import Occurrences, PairPart, Part, Scoring, gaps
from crawlrank.search.statistics import Statistics, group_frequencies, pair_idf
from crawlrank.settings.search import PivotedSettings

SLOPE = 0.2


def weights(tf: Floats, idf: float, relative_lengths: Floats) -> Floats:
    """(1 + ln(1 + ln tf)) * idf / (0.8 + 0.2 * length / mean length), and 0 where tf is."""
    damped = (1 + np.log1p(np.log(np.maximum(tf, 1)))) * (tf > 0)
    result: Floats = damped * idf / (1 - SLOPE + SLOPE * relative_lengths)
    return result


class Pivoted:
    def __init__(self, settings: PivotedSettings) -> None:
        self._distance = settings.pair_distance

    def score(self, plan: Plan, reader: Reader, statistics: Statistics) -> Scoring:
        """Score each synonym as a word of its own. tf and length count all fields alike."""
        census = statistics.census
        mean_length = max(sum(census.field_words), 1) / max(census.pages, 1)
        groups = [group for group, _ in plan.words]
        df = group_frequencies([*groups, *((word,) for group in groups for word in group)], statistics)
        idf = {group: log((census.pages + 1) / count) for group, count in df.items()}

        def lengths(pages: Ints) -> Floats:
            return _row_sums(reader.collection.lengths.take(pages, axis=0)) / mean_length

        def counts(group: Group) -> Part:
            return Part("", reader.postings(group).pages, _row_sums(reader.postings(group).tf))

        def pair_part(pair: Pair) -> PairPart:
            first, second = counts(pair.first), counts(pair.second)
            its_idf = plan.pair_weight * pair_idf(idf[pair.first], idf[pair.second])

            def score(pages: Ints, occurrences: Occurrences) -> Floats:
                found = occurrences(pair.first)
                close = found[np.minimum(*gaps(found, occurrences(pair.second))) <= self._distance]
                tf = np.bincount(pages.searchsorted(close >> PAGE_SHIFT), minlength=len(pages))
                return weights(np.minimum(tf, most(pages)), its_idf, lengths(pages))

            def most(pages: Ints) -> Floats:
                return np.minimum(first.at(pages), second.at(pages))

            ceiling = weights(first.values.max(initial=0, keepdims=True), its_idf, np.zeros(1)).item()
            return PairPart(pair, ceiling, lambda pages: weights(most(pages), its_idf, lengths(pages)), score)

        parts = []
        for group, weight in plan.words:
            for word in group:
                found = counts((word,))
                parts.append(
                    Part(word.text, found.pages, weights(found.values, weight * idf[word,], lengths(found.pages)))
                )
        return Scoring(parts, [pair_part(pair) for pair in plan.pairs(self._distance, self._distance)])


def _row_sums(counts: Ints) -> Floats:
    sums: Floats = np.einsum("ij->i", counts.astype(np.float64))
    return sums

"""Pivoted TF-IDF (Singhal, 1996) over words and pairs of words, as Blekanov (2011) ranks."""

from functools import partial
from math import log

import numpy as np

from crawlrank.arrays import Floats, Ints
from crawlrank.search.pairs import find_meetings, lesser_of
from crawlrank.search.plan import Plan
from crawlrank.search.postings import Reader
from crawlrank.search.scoring import PairParts, Part, Scoring
from crawlrank.search.statistics import Statistics, group_frequencies, pair_idf
from crawlrank.settings.search import PivotedSettings

SLOPE = 0.2


def weights(tf: Floats, idf: Floats | float, relative_lengths: Floats) -> Floats:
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

        counts = {group: Part("", reader.postings(group).pages, _row_sums(reader.tf(group))) for group in idf}
        parts = []
        for group, weight in plan.words:
            for word in group:
                pages, tf = counts[word,].pages, counts[word,].values
                parts.append(Part(word.text, pages, weights(tf, weight * idf[word,], lengths(pages))))
        if not (pairs := plan.pairs(self._distance, self._distance)):
            return Scoring(parts)

        pair_idfs = np.array([[plan.pair_weight * pair_idf(idf[pair.first], idf[pair.second])] for pair in pairs])

        def bound(pages: Ints, limits: Floats) -> Floats:
            most: Floats = weights(limits, pair_idfs, lengths(pages)).sum(axis=0)
            return most

        def score(pages: Ints, limits: Floats) -> Floats:
            tf = find_meetings(pairs, pages, reader, self._distance).totals()
            return weights(np.minimum(tf, limits), pair_idfs, lengths(pages))

        most = np.array([[counts[pair.first].values.max(initial=0)] for pair in pairs])
        ceiling = weights(most, pair_idfs, np.zeros(1)).sum()
        return Scoring(parts, [PairParts(pairs, ceiling, partial(lesser_of, pairs, counts), bound, score)])


def _row_sums(counts: Ints) -> Floats:
    sums: Floats = np.einsum("ij->i", counts.astype(np.float64))
    return sums

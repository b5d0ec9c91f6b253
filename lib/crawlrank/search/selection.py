"""Finding the best pages without scoring pairs of words in all of them."""

from dataclasses import dataclass

import numpy as np

from crawlrank.arrays import Floats, Ints
from crawlrank.search.scoring import Scoring

_ROUNDING = 1e-9
"""Bounds are widened by this share, since they are not added up in the order that scores are."""


@dataclass(frozen=True)
class Order:
    """Higher scores go first, and equal ones by page id. With `groups`, only the first page of each group counts."""

    page_ids: Ints
    groups: Ints | None

    def count(self, pages: Ints) -> int:
        if self.groups is None:
            return len(pages)
        seen = np.zeros(len(self.groups), dtype=bool)
        seen[self.groups[pages]] = True
        return int(np.count_nonzero(seen))

    def first(self, pages: Ints, scores: Floats, depth: int) -> Ints:
        """Give the rows of the first `depth` pages."""
        wanted = depth if self.groups is None else 4 * depth
        while True:
            rows = _highest(scores, wanted)
            rows = rows[np.lexsort((self.page_ids[pages[rows]], -scores[rows]))]
            if self.groups is not None:
                places = np.arange(len(rows))
                firsts = np.empty(len(self.groups), dtype=np.intp)
                groups = self.groups[pages[rows]]
                firsts[groups] = len(rows)
                np.minimum.at(firsts, groups, places)
                rows = rows[firsts[groups] == places]
            if len(rows) >= depth or wanted >= len(scores):
                return rows[:depth]
            wanted *= 8

    def threshold(self, pages: Ints, scores: Floats, depth: int) -> float:
        """Give the score that it takes to be among the first `depth`, less a margin for rounding."""
        rows = self.first(pages, scores, depth)
        return scores.item(rows[-1]) * (1 - _ROUNDING) if len(rows) == depth else 0


def best_pages(scoring: Scoring, pages: Ints, order: Order, depth: int) -> tuple[Ints, Floats]:
    """Give the first `depth` of the matching pages and their scores, exactly as if all had been scored in full."""
    scores = scoring.of_words(len(order.page_ids))[pages]
    if scoring.pairs and len(pages):
        threshold = order.threshold(pages, scores, depth)
        within_reach = scores >= threshold - sum(part.ceiling for part in scoring.pairs)
        pages, scores = pages[within_reach], scores[within_reach]
        gains = sum((part.bound(pages) for part in scoring.pairs), np.zeros(len(pages)))
        kept = (scores + gains >= threshold).nonzero()[0]
        pages, scores, gains = pages[kept], scores[kept], gains[kept]
        bounds, waiting = scores + gains, gains.nonzero()[0]
        batch = 4 * depth
        # The most promising pages go first: their full scores raise the threshold for the rest.
        while len(waiting):
            if len(waiting) > 3 * batch:
                now = np.zeros(len(waiting), dtype=bool)
                now[_highest(bounds[waiting], batch)] = True
                rows, waiting = waiting[now], waiting[~now]
            else:
                rows, waiting = waiting, waiting[:0]
            scores[rows] = sum(scoring.of_pairs(pages[rows]), scores[rows])
            if len(waiting):
                waiting = waiting[bounds[waiting] >= order.threshold(pages, scores, depth)]
            batch *= 16
    best = order.first(pages, scores, depth)
    return pages[best], scores[best]


def _highest(scores: Floats, count: int) -> Ints:
    """Give the rows of the `count` highest scores, and of all that tie with the last."""
    if count >= len(scores):
        return np.arange(len(scores))
    return np.flatnonzero(scores >= np.partition(scores, -count)[-count])

"""Finding the best pages without scoring pairs of words in all of them."""

from dataclasses import dataclass

import numpy as np

from crawlrank.arrays import Floats, Ints
from crawlrank.search.scoring import Scoring

_ROUNDING = 1e-9
"""Bounds are widened by this share, since they are not added up in the order that scores are."""
_SORTED_WHOLE = 200
"""Up to so many scores, sorting all beats picking the highest first."""


@dataclass(frozen=True)
class Order:
    """Higher scores go first, and equal ones by page id. With `groups`, only the first page of each group counts."""

    page_ids: Ints
    groups: Ints | None

    def first(self, pages: Ints, scores: Floats, depth: int) -> list[int]:
        """Give the rows of the first `depth` pages."""
        wanted = depth if self.groups is None else 4 * depth
        while True:
            rows = np.arange(len(scores)) if len(scores) <= _SORTED_WHOLE else _highest(scores, wanted)
            rows = rows.take(np.lexsort((self.page_ids.take(pages.take(rows)), -scores.take(rows))))
            if self.groups is None:
                return list(rows[:depth].tolist())
            firsts: dict[int, int] = {}
            for group, row in zip(self.groups.take(pages.take(rows)).tolist(), rows.tolist(), strict=True):
                firsts.setdefault(group, row)
                if len(firsts) == depth:
                    break
            if len(firsts) == depth or len(rows) == len(scores):
                return list(firsts.values())
            wanted *= 8

    def threshold(self, pages: Ints, scores: Floats, depth: int) -> float:
        """Give the score that it takes to be among the first `depth`, less a margin for rounding."""
        rows = self.first(pages, scores, depth)
        return scores.item(rows[-1]) * (1 - _ROUNDING) if len(rows) == depth else 0


def best_pages(scoring: Scoring, pages: Ints, order: Order, depth: int) -> tuple[Ints, Floats]:
    """Give the first `depth` of the matching pages and their scores, exactly as if all had been scored in full."""
    scores = scoring.of_words(pages, len(order.page_ids))
    if scoring.pairs and len(pages):
        threshold = order.threshold(pages, scores, depth)
        within_reach = (scores >= threshold - sum(part.ceiling for part in scoring.pairs)).nonzero()[0]
        pages, scores = pages.take(within_reach), scores.take(within_reach)
        limits = [part.limits(pages) for part in scoring.pairs]
        gains = sum(part.bound(pages, each) for part, each in zip(scoring.pairs, limits, strict=True))
        bounds = scores + gains
        waiting = ((bounds >= threshold) & (gains > 0)).nonzero()[0]
        batch = 4 * depth
        # The most promising pages go first: their full scores raise the threshold for the rest.
        while len(waiting):
            if len(waiting) > 3 * batch:
                now = np.zeros(len(waiting), dtype=bool)
                now[_highest(bounds[waiting], batch)] = True
                rows, waiting = waiting[now], waiting[~now]
            else:
                rows, waiting = waiting, waiting[:0]
            for part, each in zip(scoring.pairs, limits, strict=True):
                scores[rows] = sum(part.score(pages.take(rows), each.take(rows, axis=1)), scores.take(rows))
            if len(waiting):
                waiting = waiting[bounds[waiting] >= order.threshold(pages, scores, depth)]
            batch *= 16
    best = np.array(order.first(pages, scores, depth), dtype=np.intp)
    return pages.take(best), scores.take(best)


def _highest(scores: Floats, count: int) -> Ints:
    """Give the rows of the `count` highest scores, and of all that tie with the last."""
    if count >= len(scores):
        return np.arange(len(scores))
    parted = scores.copy()
    parted.partition(-count)
    return (scores >= parted.item(-count)).nonzero()[0]

"""Merging pages into a bounded number of nodes, one partition at a time.

Each node starts as one sampled page. Other pages join the node that their text is nearest to, or, where text tells
nothing, the one that most of their link neighbours have joined.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from crawlrank.arrays import Bools, Floats, Ints, find, run_starts
from crawlrank.topics.discovery import Space
from crawlrank.topics.neighbours import Cells

NO_NODE = -1

_BATCH_PAGES = 10_000


@dataclass(frozen=True)
class Landmarks:
    """The sampled pages, in the order of their ids."""

    page_ids: Ints
    space: Space
    placed: Ints
    """Those whose text tells something."""
    cells: Cells | None

    @classmethod
    def of(cls, page_ids: Ints, space: Space, points: Floats) -> Self:
        placed = np.flatnonzero(points.any(axis=1))
        return cls(page_ids, space, placed, Cells.of(points[placed]) if len(placed) else None)

    def nodes(self, pages: pa.Table) -> tuple[Ints, Bools]:
        """Give each page's node, as far as its text decides, and whether it does."""
        nodes = np.full(len(pages), NO_NODE)
        if self.cells:
            for start in range(0, len(pages), _BATCH_PAGES):
                nearest = self.cells.nearest(self.space.place(pages[start : start + _BATCH_PAGES]), 1).tocoo()
                nodes[start + nearest.row] = self.placed[nearest.col]
        by_text = nodes != NO_NODE
        rows, sampled = find(pages["page_id"].to_numpy(), self.page_ids)
        nodes[sampled] = rows[sampled]
        return nodes, by_text


def tally(first: Ints, second: Ints, counts: Ints, each: int) -> tuple[Ints, Ints, Ints]:
    """Add up the counts of equal pairs, and keep the `each` largest for every `first`."""
    order = np.lexsort((second, first))
    starts = run_starts(first[order], second[order])
    first, second, counts = first[order][starts], second[order][starts], np.add.reduceat(counts[order], starts)
    order = np.lexsort((-counts, first))
    kept = order[np.arange(len(first)) - np.searchsorted(first, first) < each]
    return first[kept], second[kept], counts[kept]

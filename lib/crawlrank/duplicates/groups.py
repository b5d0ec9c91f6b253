"""From pairs of similar pages to groups, in which every page has been compared with the canonical one."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crawlrank._native import jaccard
from crawlrank.arrays import ranges, run_starts
from crawlrank.duplicates.candidates import SAME_WORDS, rows_of

SHINGLES = pa.schema({"page_id": pa.int64(), "shingles": pa.large_list(pa.uint64())})
PLACED = pa.schema(
    {
        "page_id": pa.int64(),
        "url": pa.string(),
        "canonical_id": pa.int64(),
        "canonical_url": pa.string(),
        "similarity": pa.float64(),
    }
)
"""A page that has had its turn. One that joined no group is its own canonical page."""


def verify(pairs: pa.Table, own: pa.Table, earlier: Iterable[pa.Table], threshold: float) -> pa.Table:
    """Give the pairs that reach the threshold, with their `similarity`.

    `own` has the `SHINGLES` of the later pages, and `earlier` those of the earlier ones, a block at a time.
    """
    similarities = np.ones(len(pairs))
    compared = np.flatnonzero(pairs["agreement"].to_numpy() != SAME_WORDS)
    compared = compared[np.argsort(pairs["earlier_id"].to_numpy()[compared], kind="stable")]
    earlier_ids, sets = pairs["earlier_id"].to_numpy()[compared], own["shingles"].combine_chunks()
    rows = rows_of(pairs["page_id"].take(compared), own)
    for block in earlier:
        starts, ends = (np.searchsorted(earlier_ids, block["page_id"].to_numpy(), side) for side in ("left", "right"))
        found, theirs = ranges(starts, ends - starts), np.repeat(np.arange(len(block), dtype=np.int32), ends - starts)
        others = block["shingles"].combine_chunks()
        similarities[compared[found]] = jaccard(sets, pa.array(rows[found]), others, pa.array(theirs)).to_numpy()
    return pairs.append_column("similarity", [similarities]).filter(similarities >= threshold)


def place(pages: pa.Table, pairs: pa.Table, known: pa.Table, *, wait: bool) -> pa.Table:
    """Give these pages their turns, in order. Each joins the earliest canonical page that it is paired with.

    `pairs` are verified, and those of one page lie together in the order of turns. `known` has pages that were
    `PLACED` before or elsewhere. With `wait`, a page is left out if its place depends on one whose own is not known.
    """
    places = {row[0]: row[2:] for row in zip(*known.to_pydict().values(), strict=True)}
    later = pairs["page_id"].to_numpy()
    starts = run_starts(later)
    bounds = dict(zip(later[starts].tolist(), pairwise([*starts.tolist(), len(pairs)]), strict=True))
    earlier_ids, agreed, similarities = (pairs[name].to_numpy() for name in ("earlier_id", "agreement", "similarity"))

    def place_of(page_id: int, url: str) -> tuple[Any, ...] | None:
        for row in range(*bounds.get(page_id, (0, 0))):
            theirs = places.get(earlier_id := int(earlier_ids[row]))
            if theirs is None:
                if wait:
                    return None
            elif agreed[row] == SAME_WORDS:
                return theirs
            elif theirs[0] == earlier_id:
                return *theirs[:2], float(similarities[row])
        return page_id, url, 1.0

    placed = []
    for page_id, url in zip(pages["page_id"].to_pylist(), pages["url"].to_pylist(), strict=True):
        if found := places.get(page_id) or place_of(page_id, url):
            places[page_id] = found
            placed.append((page_id, url, *found))
    return pa.table(list(zip(*placed, strict=True)), schema=PLACED) if placed else PLACED.empty_table()


def leading(placed: pa.Table) -> pa.Array:
    """Give the canonical pages that some of these pages have joined."""
    return pc.unique(placed.filter(pc.field("page_id") != pc.field("canonical_id"))["canonical_id"])

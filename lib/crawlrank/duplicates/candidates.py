"""Which pages are worth comparing: for each page, a bounded number of those that take their turn before it."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crawlrank._native import find_candidates
from crawlrank.arrays import Ints, places_in_runs, run_starts
from crawlrank.duplicates.minhash import SKETCH, agreement

RANKED = pa.schema(
    {"page_id": pa.int64(), "url": pa.string(), "in_links": pa.int64(), "captured_at": pa.timestamp("us", tz="UTC")}
)
"""What decides a page's turn."""
SKETCHED = pa.schema([*RANKED, ("fingerprint", pa.int64()), ("sketch", SKETCH)])
BANDS = pa.schema({"key": pa.int64(), "page_id": pa.int64()})
PAIRS = pa.schema({"page_id": pa.int64(), "earlier_id": pa.int64(), "agreement": pa.uint8()})

SAME_WORDS = 255
"""The `agreement` of a pair that needs no comparison."""

REACH = 32
"""A page is compared with so many before it in each bucket, and with so many of the bucket's likely canonical pages."""

_EARLIEST, _CLOSEST = 16, 8
"""A page keeps its earliest candidates, which are the likeliest to be canonical, and the closest of the rest."""


def by_precedence(pages: pa.Table) -> pa.Table:
    """Put pages in the order of their turns, each once."""
    pages = pages.take(np.unique(pages["page_id"].to_numpy(), return_index=True)[1])
    keys = [("in_links", "descending"), ("captured_at", "descending"), ("length", "ascending"), ("url", "ascending")]
    return pages.take(pc.sort_indices(pages.append_column("length", pc.utf8_length(pages["url"])), keys))


def rows_of(page_ids: pa.Array | pa.ChunkedArray, pages: pa.Table) -> Ints:
    """Give the row of each of these pages, which are all there."""
    rows: Ints = pc.index_in(page_ids, pages["page_id"].combine_chunks()).to_numpy()
    return rows


def same_words(pages: pa.Table) -> tuple[Ints, pa.Table]:
    """Give the row of the first page with each page's words, and the pairs that tie later pages to those."""
    _, firsts, texts = np.unique(pages["fingerprint"].to_numpy(), return_index=True, return_inverse=True)
    firsts, page_ids = firsts[texts], pages["page_id"].to_numpy()
    later = np.flatnonzero(firsts != np.arange(len(pages)))
    return firsts, pa.table([page_ids[later], page_ids[firsts[later]], np.full(len(later), SAME_WORDS)], schema=PAIRS)


def search_buckets(pages: pa.Table, bands: pa.Table, threshold: float) -> pa.Table:
    """Give `PAIRS` from the `BANDS` of `SKETCHED` pages, which are in order of precedence."""
    firsts, same = same_words(pages)
    rows = pa.array(firsts[rows_of(bands["page_id"], pages)], pa.int32())
    # Sketches that agree four standard deviations less often than they should need no exact comparison.
    search = REACH, agreement(threshold, 4), agreement(threshold), _EARLIEST, _CLOSEST
    later, earlier, agreed = find_candidates(
        bands["key"].combine_chunks(), rows, pages["sketch"].combine_chunks(), search
    )
    found = pa.table([pages["page_id"].take(later), pages["page_id"].take(earlier), agreed], schema=PAIRS)
    return pa.concat_tables([same, found])


def choose_pairs(pairs: pa.Table, pages: pa.Table) -> pa.Table:
    """Keep the best of the pairs that several searches found, by page and then by the earlier page's turn.

    `pages` has the earlier pages in order of precedence. A page with the same words as an earlier one needs no other.
    """
    page_ids, turns = pairs["page_id"].to_numpy(), rows_of(pairs["earlier_id"], pages)
    agreed = pairs["agreement"].to_numpy()
    rows = np.lexsort((turns, agreed != SAME_WORDS, page_ids))
    rows = rows[run_starts(page_ids[rows], turns[rows])]
    places = places_in_runs(page_ids[rows])
    kept = (places == 0) | (agreed[rows[np.arange(len(rows)) - places]] != SAME_WORDS)
    early, rest = rows[kept & (places < _EARLIEST)], rows[kept & (places >= _EARLIEST)]
    rest = rest[np.lexsort((~agreed[rest], page_ids[rest]))]
    rows = np.append(early, rest[places_in_runs(page_ids[rest]) < _CLOSEST])
    return pairs.take(rows[np.lexsort((turns[rows], page_ids[rows]))])

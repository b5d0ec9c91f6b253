"""From candidates to groups, in which every page has been compared with the canonical one."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crawlrank.arrays import Floats, Ints, ranges, run_starts
from crawlrank.duplicates.minhash import BINS, band_keys, signatures
from crawlrank.duplicates.shingles import Shingles

CANDIDATES = pa.schema(
    {
        "page_id": pa.int64(),
        "url": pa.string(),
        "in_links": pa.int64(),
        "captured_at": pa.timestamp("us", tz="UTC"),
        "fingerprint": pa.int64(),
    }
)
TEXTS = pa.schema({"fingerprint": pa.int64(), "shingles": pa.large_list(pa.int64())})

_FULL_SEARCHES = 8
_NEXT_IN_BUCKET = 32
"""A bucket is searched in full for its first few canonical pages, and then only this far, so its cost stays linear."""

_SHINGLES_AT_ONCE = 1 << 21


def group(candidates: pa.Table, texts: pa.Table, threshold: float) -> pa.Table:
    """Give the rows of `duplicates` for whole components of candidates. `texts` has each fingerprint at least once."""
    pages = _by_precedence(candidates)
    # Pages with the same shingles are one text. Texts are numbered by the precedence of their best page.
    coded = pc.dictionary_encode(pages["fingerprint"].combine_chunks())
    text_of = coded.indices.to_numpy()
    best_pages = np.unique(text_of, return_index=True)[1]
    lists = texts["shingles"].take(pc.index_in(coded.dictionary, texts["fingerprint"].combine_chunks()))
    leaders, similarities = assign(Shingles.from_arrow(lists.combine_chunks()), threshold)

    canonical = best_pages[leaders[text_of]]
    rows = {
        "page_id": pages["page_id"],
        "url": pages["url"],
        "canonical_id": pages["page_id"].take(canonical),
        "canonical_url": pages["url"].take(canonical),
        "similarity": similarities[text_of],
    }
    return pa.table(rows).filter(np.bincount(canonical)[canonical] > 1)


def assign(shingles: Shingles, threshold: float) -> tuple[Ints, Floats]:
    """Give each set's leader and its similarity to it. In order, each set that is still free takes those like it."""
    signed = signatures(shingles)
    buckets = _Buckets(band_keys(signed, threshold))
    sketches, sizes = signed.astype(np.uint8), shingles.sizes
    # Signatures that agree four standard deviations less often than they should need no exact comparison.
    least_agreement = BINS * threshold - 4 * np.sqrt(BINS * threshold * (1 - threshold))
    leaders, similarities = np.arange(len(sizes)), np.ones(len(sizes))
    for leader in buckets.with_followers():
        if leaders[leader] != leader:
            continue
        others = buckets.search(leader)
        others = others[leaders[others] == others]
        others = others[(sketches[others] == sketches[leader]).sum(axis=1) >= least_agreement]
        if len(others):
            found = _jaccard(shingles, sizes, leader, others)
            alike = found >= threshold
            leaders[others[alike]], similarities[others[alike]] = leader, found[alike]
    return leaders, similarities


class _Buckets:
    """The sets that share each band key, in order."""

    def __init__(self, keys: Ints) -> None:
        order = np.argsort(keys, axis=None, kind="stable")
        starts = run_starts(keys.ravel()[order])
        self._sets = order // keys.shape[1]
        self._ends = np.append(starts[1:], len(order))
        self._searches = np.zeros(len(starts), dtype=np.int64)
        self._places = np.argsort(order).reshape(keys.shape)
        self._buckets = np.searchsorted(starts, self._places, side="right") - 1

    def with_followers(self) -> Ints:
        return np.flatnonzero((self._places + 1 < self._ends[self._buckets]).any(axis=1))

    def search(self, leader: int) -> Ints:
        """List the later sets that share a bucket with this one."""
        buckets, starts = self._buckets[leader], self._places[leader] + 1
        lengths = self._ends[buckets] - starts
        lengths = np.where(self._searches[buckets] < _FULL_SEARCHES, lengths, np.minimum(lengths, _NEXT_IN_BUCKET))
        self._searches[buckets] += 1
        found = np.sort(self._sets[ranges(starts, lengths)])
        return found[run_starts(found)]


def _jaccard(shingles: Shingles, sizes: Ints, one: int, others: Ints) -> Floats:
    own = shingles.hashes[shingles.offsets[one] : shingles.offsets[one + 1]]
    step = max(_SHINGLES_AT_ONCE // int(sizes[others].max()), 1)
    shared = []
    for start in range(0, len(others), step):
        theirs = shingles.take(others[start : start + step])
        is_shared = own.take(np.searchsorted(own, theirs.hashes), mode="clip") == theirs.hashes
        shared.append(np.add.reduceat(is_shared, theirs.offsets[:-1], dtype=np.int64))
    both = np.concatenate(shared)
    similarities: Floats = both / (len(own) + sizes[others] - both)
    return similarities


def _by_precedence(pages: pa.Table) -> pa.Table:
    pages = pages.append_column("length", pc.utf8_length(pages["url"]))
    return pages.sort_by(
        [("in_links", "descending"), ("captured_at", "descending"), ("length", "ascending"), ("url", "ascending")]
    )

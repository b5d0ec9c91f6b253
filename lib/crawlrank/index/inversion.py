"""From words in page order to postings in term order, by one sort of 64-bit keys.

A key is a term's row, a slot and a kind. Slots number the places of all a shard's pages on end, so sorted keys
run by term, then page, then place.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa

from crawlrank.arrays import Ints, run_starts
from crawlrank.index.layout import FIELD_OF_KIND, KIND_BITS, KIND_MASK, MAX_FIELD_TF, Field

SLOT_BITS = 31
TERM_SHIFT = SLOT_BITS + KIND_BITS
POSITION_MASK = (1 << TERM_SHIFT) - 1

# A page starts at a multiple of 64 slots, so a table small enough for the processor's cache finds a slot's page.
_BLOCK_BITS = 6
_STEP = 1 << 18


@dataclass(frozen=True)
class Inverted:
    """The postings of term i are the rows from `term_starts[i]` to `term_starts[i + 1]`."""

    term_starts: Ints
    postings: pa.RecordBatch


def slots_for(extents: Ints) -> Ints:
    """Give the number of slots that each page takes up."""
    return ((extents >> _BLOCK_BITS) + 1) << _BLOCK_BITS


def invert(keys: Ints, page_slots: Ints, term_count: int) -> Inverted:
    """Sort the keys in place and read the postings off them, a few terms at a time."""
    keys.sort()
    page_of_block = np.repeat(np.arange(len(page_slots), dtype=np.int32), page_slots >> _BLOCK_BITS)
    page_origins = (np.cumsum(page_slots) - page_slots) << KIND_BITS
    term_bounds = np.searchsorted(keys, np.arange(term_count + 1) << TERM_SHIFT)
    steps = np.unique(term_bounds[np.searchsorted(term_bounds, [*range(0, len(keys), _STEP), len(keys)])])

    # There are fewer postings than keys, and memory that is never written to costs nothing.
    positions = np.empty(len(keys), dtype=np.uint32)
    position_starts = np.empty(len(keys) + 1, dtype=np.int32)
    pages = np.empty(len(keys), dtype=np.int32)
    tf = np.empty(len(keys) * len(Field), dtype=np.uint16)
    count = 0
    for start, stop in pairwise(steps):
        step = keys[start:stop]
        slotted = step & POSITION_MASK
        owners = page_of_block[slotted >> (KIND_BITS + _BLOCK_BITS)]
        positions[start:stop] = slotted - page_origins[owners]
        firsts = run_starts(step >> TERM_SHIFT, owners)
        cells = np.repeat(np.arange(len(firsts)) * len(Field), np.diff(firsts, append=len(step)))
        cells += FIELD_OF_KIND[step & KIND_MASK]
        end = count + len(firsts)
        position_starts[count:end] = start + firsts
        pages[count:end] = owners[firsts]
        by_field = np.bincount(cells, minlength=len(firsts) * len(Field))
        tf[count * len(Field) : end * len(Field)] = np.minimum(by_field, MAX_FIELD_TF, out=by_field)
        count = end
    position_starts[count] = len(keys)

    postings = {
        "page": pages[:count],
        "tf": pa.FixedSizeListArray.from_arrays(pa.array(tf[: count * len(Field)]), len(Field)),
        "positions": pa.ListArray.from_arrays(position_starts[: count + 1], positions),
    }
    return Inverted(
        np.searchsorted(position_starts[: count + 1], term_bounds.astype(np.int32)), pa.record_batch(postings)
    )

"""Building one shard of the index."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crawlrank.arrays import Ints
from crawlrank.errors import CrawlrankError
from crawlrank.index.inversion import POSITION_MASK, SLOT_BITS, TERM_SHIFT, invert, slots_for
from crawlrank.index.layout import (
    CODED_COLUMNS,
    COPIED_COLUMNS,
    KIND_BITS,
    TEXT_CODEC,
    VERSION,
    Field,
    pack,
    term_hashes,
)
from crawlrank.index.occurrences import Occurrences, find_occurrences
from crawlrank.index.vocabulary import Usages, build_vocabulary, find_usages, sorted_codes
from crawlrank.text.stems import Stemming, stemmer_for

PAGE_COLUMNS = (*COPIED_COLUMNS, "text", "heading_lines", "heading_levels")
"""What a shard needs of `pages`, besides a list of `anchors`."""


def build_shard(batches: Iterable[pa.RecordBatch], number: int, stemming: Stemming) -> pa.Table:
    """Index pages that come in the order of their ids, in one batch or more. Store the result as an Arrow IPC file.

    Text is held a batch at a time. What stays in memory is about 20 bytes a word.
    """
    stored, usages, slots = [], [], []
    key_bytes = bytearray()  # Unlike an array, it grows without being copied.
    next_slot = 0
    for batch in batches:
        found = find_occurrences(batch)
        stemmers = _stemmers(batch["lang"])
        page_words = found.lengths.sum(axis=1, dtype=np.int64)
        its_usages, usage_rows = find_usages(found.vocabulary, found.words, stemmers, page_words)
        its_slots = slots_for(found.extents)
        origins = next_slot + np.cumsum(its_slots) - its_slots
        next_slot += int(its_slots.sum())
        if next_slot >> SLOT_BITS:
            raise CrawlrankError(f"Shard {number} has too many words: raise terms.shards, or shard by hash.")
        key_bytes += (usage_rows << TERM_SHIFT | (np.repeat(origins << KIND_BITS, page_words) + found.positions)).data
        usages.append(its_usages)
        slots.append(its_slots)
        stored.append(_stored_pages(batch, found, stemmers))

    pa.default_memory_pool().release_unused()
    pages = _coded(pa.concat_batches(stored))
    vocabulary = build_vocabulary(usages, stemming)
    keys = np.frombuffer(key_bytes, np.int64)
    _put_terms(keys, usages, vocabulary.term_rows)
    del stored, usages
    pa.default_memory_pool().release_unused()
    inverted = invert(keys, np.concatenate(slots), len(vocabulary.terms))
    del keys, key_bytes

    hashes = term_hashes(vocabulary.terms.to_pylist())
    by_hash = np.argsort(hashes, kind="stable")
    starts = inverted.term_starts.astype(np.int32)
    parts = {
        "pages": pages,
        "terms": pa.record_batch({"term": vocabulary.terms, "start": starts[:-1], "stop": starts[1:]}),
        "hashes": pa.record_batch({"hash": hashes[by_hash], "term_row": by_hash.astype(np.int32)}),
        "postings": inverted.postings,
        "spellings": vocabulary.spellings,
    }
    about = {"version": str(VERSION), "shard": str(number), "english": stemming.english, "russian": stemming.russian}
    return pack(parts, about)


def _stemmers(langs: pa.Array) -> pa.StringArray:
    coded = pc.dictionary_encode(langs, null_encoding="encode")
    return pa.array(map(stemmer_for, coded.dictionary.to_pylist()), pa.string()).take(coded.indices)


def _stored_pages(batch: pa.RecordBatch, found: Occurrences, stemmers: pa.StringArray) -> pa.RecordBatch:
    texts = pc.fill_null(batch["text"], "").cast(pa.binary())
    return pa.record_batch(
        {
            **{name: batch[name] for name in COPIED_COLUMNS},
            "stemmer": stemmers,
            "lengths": pa.FixedSizeListArray.from_arrays(pa.array(found.lengths.ravel()), len(Field)),
            "text": pa.array(
                [TEXT_CODEC.compress(text, asbytes=True) for text in texts.to_pylist()], pa.large_binary()
            ),
            "text_bytes": pc.binary_length(texts),
            "marks": found.marks,
        }
    )


def _coded(pages: pa.RecordBatch) -> pa.RecordBatch:
    for name in CODED_COLUMNS:
        codes = sorted_codes(pc.fill_null(pages[name], ""))
        pages = pages.set_column(pages.schema.get_field_index(name), name, codes)
    return pages


def _put_terms(keys: Ints, usages: list[Usages], term_rows: list[Ints]) -> None:
    """Replace the usage in each key, which is numbered within its batch, with its term."""
    bounds = np.cumsum([batch.counts.sum() for batch in usages])
    for batch, rows in zip(np.split(keys, bounds[:-1]), term_rows, strict=True):
        batch[:] = (rows.astype(np.int64) << TERM_SHIFT)[batch >> TERM_SHIFT] | batch & POSITION_MASK

"""From a batch of pages to the word, place and kind of everything that they hold."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crawlrank.arrays import Ints, ranges, run_starts
from crawlrank.index.layout import FIELD_OF_KIND, GAP, KIND_BITS, Field, Kind
from crawlrank.text.words import split_words

MARK_BYTES = 256
"""About this often, the place of a word in the text is stored, so that a snippet need not read the whole page."""


@dataclass(frozen=True)
class Occurrences:
    """The words of a batch, page by page and in the order of their places."""

    vocabulary: pa.StringArray
    words: Ints
    positions: Ints
    lengths: Ints
    """Words by page and field."""
    extents: Ints
    """By page, a number above its last place."""
    marks: pa.ListArray
    """By page, pairs of a place and a byte of the text: that word is the first from that byte on."""


@dataclass(frozen=True)
class _Pieces:
    """Stretches of text that are each of one page and one kind."""

    texts: pa.StringArray
    pages: Ints
    kinds: Ints


def find_occurrences(pages: pa.RecordBatch) -> Occurrences:
    """Analyse pages that have the columns of `pages` and a list of `anchors`."""
    text, first_bytes = _text_pieces(pages)
    every_page = np.arange(len(pages))
    parts = [text]
    for kind in Kind.TITLE, Kind.KEYWORDS, Kind.DESCRIPTION:
        parts.append(_Pieces(pages[kind.name.lower()], every_page, np.full(len(pages), kind)))
    anchored = pc.list_parent_indices(pages["anchors"]).to_numpy()
    parts.append(_Pieces(pages["anchors"].flatten(), anchored, np.full(len(anchored), Kind.ANCHOR)))

    words = split_words(pa.concat_arrays([part.texts for part in parts]))
    owners = np.concatenate([part.pages for part in parts])
    order = np.argsort(owners, kind="stable")
    owners, kinds = owners[order], np.concatenate([part.kinds for part in parts])[order]
    counts = np.diff(words.offsets)[order]

    widths = counts + GAP * ((kinds >= Kind.TITLE) & (counts > 0))
    extents = np.bincount(owners, widths, len(pages)).astype(np.int64)
    places = np.cumsum(widths) - counts - (np.cumsum(extents) - extents)[owners]
    lengths = np.bincount(owners * len(Field) + FIELD_OF_KIND[kinds], counts, len(pages) * len(Field))
    return Occurrences(
        vocabulary=words.vocabulary,
        words=words.ids[ranges(words.offsets[order], counts)],
        positions=ranges(places, counts) << KIND_BITS | np.repeat(kinds, counts),
        lengths=lengths.astype(np.uint32).reshape(-1, len(Field)),
        extents=extents,
        marks=_marks(text.pages, places[kinds < Kind.TITLE], first_bytes, len(pages)),
    )


def _text_pieces(pages: pa.RecordBatch) -> tuple[_Pieces, Ints]:
    """Cut texts into lines, and long lines at spaces. Also give each piece's first byte within its page."""
    texts = pc.fill_null(pages["text"], "").cast(pa.binary())
    joined = pc.binary_join_element_wise(texts, b"", b"\n")
    bounds = np.frombuffer(joined.buffers()[1], np.int32, len(pages) + 1).astype(np.int64)
    data = np.frombuffer(joined.buffers()[2], np.uint8, bounds[-1])
    lines = np.concatenate([[0], np.flatnonzero(data == ord("\n")) + 1])

    line_kinds = np.zeros(len(lines), dtype=np.int64)
    first_lines = np.searchsorted(lines, bounds)[pc.list_parent_indices(pages["heading_lines"]).to_numpy()]
    line_kinds[first_lines + pages["heading_lines"].flatten().to_numpy()] = pages["heading_levels"].flatten()

    steps = (np.diff(lines) - 1) // MARK_BYTES
    wanted = np.repeat(lines[:-1], steps) + MARK_BYTES * ranges(np.ones_like(steps), steps)
    breaks = np.flatnonzero(data <= ord(" "))
    cuts = np.sort(np.concatenate([lines, breaks[np.searchsorted(breaks, wanted)]]))

    owners = np.searchsorted(bounds, cuts[:-1], side="right") - 1
    pieces = pa.StringArray.from_buffers(len(owners), pa.py_buffer(cuts.astype(np.int32)), joined.buffers()[2])
    kinds = line_kinds[np.searchsorted(lines, cuts[:-1], side="right") - 1]
    return _Pieces(pieces, owners, kinds), cuts[:-1] - bounds[owners]


def _marks(pages: Ints, places: Ints, first_bytes: Ints, page_count: int) -> pa.ListArray:
    kept = run_starts(pages, first_bytes // MARK_BYTES)
    pairs = np.column_stack([places[kept], first_bytes[kept]]).astype(np.uint32)
    offsets = 2 * np.searchsorted(pages[kept], np.arange(page_count + 1))
    return pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), pairs.ravel())

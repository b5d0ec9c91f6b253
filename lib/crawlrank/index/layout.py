"""The stored form of a shard, which its writer and its reader share.

A shard is one uncompressed Arrow IPC file with a single row. Each column holds one of the tables below as a list of
structs, so every array is contiguous and is used where it is mapped.
"""

from collections.abc import Iterable
from enum import IntEnum

import numpy as np
import pyarrow as pa
from xxhash import xxh3_64_intdigest

from crawlrank.arrays import Ints

VERSION = 1


class Field(IntEnum):
    """The columns of term frequencies and page lengths. A word in a heading does not count as body too."""

    TITLE = 0
    HEADINGS = 1
    KEYWORDS = 2
    DESCRIPTION = 3
    BODY = 4
    ANCHOR = 5


class Kind(IntEnum):
    """Where a word stands. A position is `place << KIND_BITS | kind`."""

    BODY = 0
    H1 = 1
    H2 = 2
    H3 = 3
    H4 = 4
    H5 = 5
    H6 = 6
    TITLE = 7
    KEYWORDS = 8
    DESCRIPTION = 9
    ANCHOR = 10


KIND_BITS = 4
KIND_MASK = (1 << KIND_BITS) - 1
FIELD_OF_KIND = np.array([Field.HEADINGS if Kind.H1 <= kind <= Kind.H6 else Field[kind.name] for kind in Kind])

GAP = 16
"""Places count the words of the text from 0. Title, keywords, description and each anchor follow after such a gap."""

MAX_FIELD_TF = 65_535

TEXT_CODEC = pa.Codec("zstd", compression_level=1)

COPIED_COLUMNS = (
    "page_id", "url", "title", "keywords", "description", "captured_at", "published_at", "modified_at", "noindex",
    "file", "record_offset", "host", "domain", "lang",
)  # fmt: skip
"""The columns of `pages` that a shard keeps as they are."""

CODED_COLUMNS = ("host", "domain", "lang", "stemmer")
"""These are stored as codes into a sorted list of their values."""


def term_hash(term: str) -> int:
    """Give the signed 64-bit number by which a term is looked up, the same in every shard."""
    return xxh3_64_intdigest(term.encode()) - (1 << 63)


def term_hashes(terms: Iterable[str]) -> Ints:
    """Give `term_hash` of many terms."""
    unsigned = np.fromiter(map(xxh3_64_intdigest, map(str.encode, terms)), dtype=np.uint64)
    return (unsigned ^ np.uint64(1 << 63)).view(np.int64)


def pack(parts: dict[str, pa.RecordBatch], metadata: dict[str, str]) -> pa.Table:
    """Nest tables of different lengths in one row, without copying them."""
    columns = {
        name: pa.LargeListArray.from_arrays([0, part.num_rows], part.to_struct_array()) for name, part in parts.items()
    }
    return pa.table(columns, metadata=metadata)


def unpack(packed: pa.Table, name: str) -> pa.RecordBatch:
    """Give back one of the tables that `pack` nested."""
    return pa.RecordBatch.from_struct_array(packed[name].chunk(0).values)

"""Page vectors as they are stored: each term and its count in one small number, and each term's key only once."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crawlrank.arrays import Ints
from crawlrank.topics.vectors import SCHEMA
from crawlrank.topics.weights import flat

_COUNT_BITS = 12
"""A page vector's counts end at 4,095."""


def pack(vectors: pa.Table) -> pa.Table:
    """Replace `terms` and `counts` by `entries`, and by `keys`, whose first row lists the file's distinct terms."""
    terms = pa.array(flat(vectors["terms"])).dictionary_encode()
    kind = np.uint32 if len(terms.dictionary) <= 1 << (32 - _COUNT_BITS) else np.uint64
    entries = terms.indices.to_numpy().astype(kind) << _COUNT_BITS | flat(vectors["counts"])
    keys = pa.ListArray.from_arrays(np.append(0, np.full(len(vectors), len(terms.dictionary))), terms.dictionary)
    packed = vectors.drop_columns(["terms", "counts"]).append_column("keys", keys)
    return packed.append_column("entries", pa.ListArray.from_arrays(_offsets(vectors["terms"]), entries))


def unpack(file: pa.Table, rows: slice | Ints = slice(None)) -> pa.Table:
    """Give some rows of a file in `SCHEMA`. The files of a version 1 corpus are not packed."""
    pages = file[rows] if isinstance(rows, slice) else file.take(rows)
    if "entries" not in file.column_names:
        return pages
    if not len(pages):
        return SCHEMA.empty_table()
    keys, entries, offsets = flat(file["keys"]), flat(pages["entries"]), _offsets(pages["entries"])
    lists = {"terms": keys.take(entries >> _COUNT_BITS), "counts": entries.astype(np.uint16) & (1 << _COUNT_BITS) - 1}
    for name, values in lists.items():
        pages = pages.append_column(name, pa.ListArray.from_arrays(offsets, values))
    return pages.select(SCHEMA.names)


def _offsets(lists: pa.ChunkedArray) -> Ints:
    return np.append(0, np.cumsum(pc.list_value_length(lists).to_numpy())).astype(np.int32)

"""How each table's Parquet files are written, as options of `pyarrow.parquet.write_table`, and the mapped files."""

from typing import Any

_DEFAULTS: dict[str, Any] = {"compression": "zstd", "store_schema": False, "row_group_size": 1 << 17}

# Level 3 makes text a sixth smaller than level 1 does, in twice the time. Level 5 gains 6% more, in twice again.
_TEXT: dict[str, Any] = {"compression_level": 3, "data_page_size": 8 << 20}
# Parquet ends a page after 20,000 rows by default, which is too few short ones to compress well.
_SHORT_ROWS: dict[str, Any] = _TEXT | {"max_rows_per_page": 1 << 20}


def _front_coded(*names: str, dictionary: list[str]) -> dict[str, Any]:
    """Store of each sorted string only where it differs from the one before."""
    return _SHORT_ROWS | {"column_encoding": dict.fromkeys(names, "DELTA_BYTE_ARRAY"), "use_dictionary": dictionary}


_PAGES = _TEXT | {"row_group_size": 2048, "use_dictionary": ["host", "domain", "mime", "lang", "file", "collection"]}

# A page view reads one row group of `pages` and one of `page_ranks`.
_BY_TABLE: dict[str, dict[str, Any]] = {
    # Every table is derived from this one, so each read of it checks what it reads.
    "_parsed": _TEXT | {"use_dictionary": False, "write_statistics": False, "write_page_checksum": True},
    "pages": _PAGES,
    "past_pages": _PAGES,
    "_stretches": _TEXT | {"row_group_size": 2048, "use_dictionary": False},
    "versions": {"row_group_size": 1 << 15, "use_dictionary": ["host", "ended_by"], "compression_level": 3},
    "links": _SHORT_ROWS | {"row_group_size": 1 << 20, "dictionary_pagesize_limit": 1 << 26},
    "page_ranks": {"row_group_size": 8192, "use_dictionary": ["bow_tie"]},
    "postings": _front_coded("term", dictionary=["shard", "page_id", "tf"]) | {"compression_level": 6},
    "shard_terms": _front_coded("term", dictionary=["shard", "df", "cf"]),
    "idf": _front_coded("term", "word", dictionary=["df", "idf", "smoothed_df", "smoothed_idf"]),
}

COMPRESSED = ("_link_index", "_topics")
"""Folders of mapped files that no search reads. They are stored in half the room, and unpacked when they are opened."""


def options_of(table: str) -> dict[str, Any]:
    return _DEFAULTS | _BY_TABLE.get(table, {})

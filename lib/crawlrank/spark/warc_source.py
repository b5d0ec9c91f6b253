"""`spark.read.format("warc")`: the records of archives as a DataFrame."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa
from pyspark.sql import SparkSession
from pyspark.sql.datasource import DataSource, DataSourceReader, InputPartition
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from crawlrank.archive.inputs import find_archives
from crawlrank.archive.reader import MAX_BODY_BYTES, SplitReader
from crawlrank.archive.record import Problem, Record
from crawlrank.archive.splits import Split, cut
from crawlrank.corpus.tables.table import TIMESTAMP
from crawlrank.errors import CrawlrankError

_SCHEMA = pa.schema(
    {
        "file": pa.string(),
        "record_offset": pa.int64(),
        "record_length": pa.int64(),
        "record_type": pa.string(),
        "record_id": pa.string(),
        "url": pa.string(),
        "captured_at": TIMESTAMP,
        "status": pa.int32(),
        "content_type": pa.string(),
        "digest": pa.string(),
        "truncated": pa.bool_(),
        "body": pa.binary(),
        "problem": pa.string(),
        "detail": pa.string(),
    }
)
_AS_IN_RECORD = ("record_type", "record_id", "url", "captured_at", "status", "content_type", "digest")
_BATCH_BYTES = 8 << 20
_ROW_BYTES = 1_000


def register_warc_source(spark: SparkSession) -> None:
    """Let `spark.read.format("warc").load(PATH)` read whatever `crawlrank run` does, one row a record."""
    spark.dataSource.register(WarcSource)


class WarcSource(DataSource):
    @classmethod
    def name(cls) -> str:
        return "warc"

    def schema(self) -> StructType:
        return from_arrow_schema(_SCHEMA)

    def reader(self, schema: StructType) -> DataSourceReader:
        paths = json.loads(self.options.get("paths", "[]")) + [self.options[key] for key in {"path"} & {*self.options}]
        archives = find_archives(paths).archives
        if not archives:
            raise CrawlrankError("The input holds no web archives: give load() files, folders, globs or URLs of some.")
        # A task that starts within a file can be misled, and a data source has no second round in which to mend that.
        return _Reader([split for archive in archives for split in cut(archive, archive.size)], schema.names)


class _Reader(DataSourceReader):
    def __init__(self, splits: Sequence[Split], columns: Sequence[str]) -> None:
        self._splits, self._columns = splits, columns

    def partitions(self) -> list[InputPartition]:
        return [InputPartition(split) for split in self._splits]

    def read(self, partition: InputPartition) -> Iterator[pa.RecordBatch]:
        schema = pa.schema([_SCHEMA.field(name) for name in self._columns])
        rows, size = [], 0
        for item in SplitReader(partition.value):
            for row in _rows(item):
                rows.append(row | {"file": partition.value.archive.location})
                size += _ROW_BYTES + len(row.get("body", b""))
            if size > _BATCH_BYTES:
                yield pa.RecordBatch.from_pylist(rows, schema)
                rows, size = [], 0
        yield pa.RecordBatch.from_pylist(rows, schema)


def _rows(item: Record | Problem) -> Iterator[dict[str, Any]]:
    if isinstance(item, Problem):
        yield {"record_offset": item.offset, "url": item.url, "problem": item.kind.value, "detail": item.detail}
        return
    body = item.body(MAX_BODY_BYTES)
    yield {name: getattr(item, name) for name in _AS_IN_RECORD} | {
        "record_offset": item.offset,
        "record_length": item.length,
        "truncated": item.truncated or body.problem is not None,
        "body": body.data,
    }
    if body.problem:
        yield from _rows(body.problem)

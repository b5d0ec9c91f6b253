"""Into DataFrames and out again. Tasks read and write with pyarrow, so Spark needs no connector for the storage."""

from collections.abc import Iterator, Sequence
from functools import partial

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession, functions
from pyspark.sql.pandas.types import from_arrow_schema

from crawlrank.corpus.output import Output
from crawlrank.corpus.part import Part

_BATCH_ROWS = 1 << 16


def read(spark: SparkSession, parts: Sequence[Part], schema: pa.Schema) -> DataFrame:
    """Read some columns of mapped files, one task for each file."""
    numbers = spark.range(len(parts), numPartitions=len(parts))
    return numbers.mapInArrow(partial(_read, parts, schema.names), from_arrow_schema(schema))


def write(frame: DataFrame, output: Output, folder: str, partitions: int) -> list[Part]:
    """Write one mapped file for each partition of the column `id`, sorted by it."""
    placed = frame.repartitionById(partitions, functions.pmod("id", functions.lit(partitions)).cast("int"))
    written = placed.mapInArrow(partial(_write, output, folder), "partition int, name string, rows long, bytes long")
    parts = {row.partition: Part(folder, row.name, row.rows, row.bytes, (output.home,)) for row in written.collect()}
    if len(parts) < partitions:
        empty = output.write_mapped(folder, "empty", frame.limit(0).toArrow())
        return [parts.get(number, empty) for number in range(partitions)]
    return [parts[number] for number in range(partitions)]


def checkpoint(frame: DataFrame) -> DataFrame:
    """Cut the lineage, which would grow with every round. With `spark.checkpoint.dir` it survives lost executors."""
    return frame.checkpoint() if has_checkpoint_folder(frame) else frame.localCheckpoint()


def has_checkpoint_folder(frame: DataFrame) -> bool:
    return frame.sparkSession.sparkContext.getCheckpointDir() is not None


def _read(parts: Sequence[Part], columns: list[str], numbers: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in numbers:
        for number in batch["id"].to_pylist():
            yield from parts[number].map_table().select(columns).to_batches(_BATCH_ROWS)


def _write(output: Output, folder: str, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    from pyspark import TaskContext

    if (received := list(batches)) and (task := TaskContext.get()):
        part = output.write_mapped(folder, "found", pa.Table.from_batches(received).sort_by("id"))
        number = pa.array([task.partitionId()], pa.int32())
        yield pa.record_batch({"partition": number, "name": [part.name], "rows": [part.rows], "bytes": [part.bytes]})

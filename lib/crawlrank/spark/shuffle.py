"""Arrow rows as they pass through Spark's shuffle: a few compressed blocks, which the JVM never opens."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from crawlrank.arrays import Ints, run_starts

_LZ4 = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)


class Message(NamedTuple):
    """Rows of one stream, with a partition for each of them or one for all."""

    stream: str
    rows: pa.Table
    to: Ints | int

    def blocks(self) -> Iterator[tuple[int, bytes]]:
        """Pack a block for each partition that gets a row."""
        if isinstance(self.to, int):
            yield self.to, _pack(self.rows)
            return
        order = np.argsort(self.to.astype(np.uint16) if self.to.max() < 1 << 16 else self.to, kind="stable")
        for group in np.split(order, run_starts(self.to[order])[1:]):
            yield int(self.to[group[0]]), _pack(self.rows.take(group))


def _pack(rows: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, rows.schema, options=_LZ4) as writer:
        writer.write_table(rows)
    block: bytes = sink.getvalue().to_pybytes()
    return block


def partition_of(ids: Ints | pa.Array | pa.ChunkedArray, partitions: int) -> Ints:
    """Place 64-bit hashes, or small numbers, in partitions. `pages` and `links` are filed by this rule."""
    return np.asarray(ids).astype(np.int64, copy=False) % partitions


@dataclass(frozen=True)
class Stream:
    """A kind of row that one step sends to the next."""

    name: str
    schema: pa.Schema

    def send(self, rows: pa.Table | Mapping[str, Any], to: Ints | int) -> Iterator[Message]:
        """Send each row to its partition, or all of them to one. Columns outside the schema stay behind."""
        table = pa.table([rows[name] for name in self.schema.names], schema=self.schema)
        if len(table):
            yield Message(self.name, table, to)


class Inbox:
    """All that was sent to one partition, in the order of its senders. Blocks are unpacked when asked for."""

    def __init__(self, partition: int, received: Iterable[tuple[int, str, bytes]]) -> None:
        self.partition = partition
        self._blocks: dict[str, list[bytes]] = defaultdict(list)
        for _, stream, block in sorted(received, key=lambda message: message[0]):
            self._blocks[stream].append(block)

    @property
    def streams(self) -> list[str]:
        """The names of the streams that brought rows."""
        return list(self._blocks)

    def __getitem__(self, stream: Stream) -> pa.Table:
        return pa.concat_tables([stream.schema.empty_table(), *self.blocks(stream.name)])

    def blocks(self, stream: str) -> Iterator[pa.Table]:
        """Unpack a stream a block at a time. A block holds all that one or more messages brought here."""
        return (pa.ipc.open_stream(block).read_all() for block in self._blocks.get(stream, ()))

    def forward(self, stream: Stream) -> Iterator[Message]:
        """Pass a stream on to the same partition of the next step."""
        return stream.send(self[stream], self.partition)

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
    partition: int
    stream: str
    block: bytes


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
        if not len(table):
            return
        if isinstance(to, int):
            yield self._message(to, table)
            return
        order = np.argsort(to.astype(np.uint16) if to.max() < 1 << 16 else to, kind="stable")
        for group in np.split(order, run_starts(to[order])[1:]):
            yield self._message(int(to[group[0]]), table.take(group))

    def _message(self, partition: int, table: pa.Table) -> Message:
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, self.schema, options=_LZ4) as writer:
            writer.write_table(table)
        return Message(partition, self.name, sink.getvalue().to_pybytes())


class Inbox:
    """All that was sent to one partition, in the order of its senders. Blocks are unpacked when asked for."""

    def __init__(self, partition: int, received: Iterable[tuple[int, str, bytes]]) -> None:
        self.partition = partition
        self._blocks: dict[str, list[bytes]] = defaultdict(list)
        for _, stream, block in sorted(received, key=lambda message: message[0]):
            self._blocks[stream].append(block)

    def __getitem__(self, stream: Stream) -> pa.Table:
        return pa.concat_tables([stream.schema.empty_table(), *self.blocks(stream)])

    def blocks(self, stream: Stream) -> Iterator[pa.Table]:
        """Unpack a stream one message at a time."""
        return (pa.ipc.open_stream(block).read_all() for block in self._blocks[stream.name])

    def forward(self, stream: Stream) -> Iterator[Message]:
        """Pass a stream on, unopened, to the same partition of the next step."""
        return (Message(self.partition, stream.name, block) for block in self._blocks[stream.name])

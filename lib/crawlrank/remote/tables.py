"""The tables that front ends have sent to a shard server."""

from dataclasses import dataclass

from crawlrank.idf.merged import MergedSummaries
from crawlrank.remote.messages import Table
from crawlrank.search.recent import Recent
from crawlrank.search.statistics import Smoothed

CAPACITY_BYTES = 16 << 20
"""Of packed summaries. It holds the largest table that fits in a call."""
_TABLE_OVERHEAD = 16 << 10


class NoTableError(Exception):
    """The server has not been sent this table, or has dropped it."""


@dataclass(frozen=True)
class _Kept:
    statistics: Smoothed
    size: int

    def __len__(self) -> int:
        return self.size


class Tables:
    """Keys are hashes that the server takes itself, so no front end can replace another's table."""

    def __init__(self, capacity: int = CAPACITY_BYTES) -> None:
        self._recent = Recent[_Kept](capacity)

    def keep(self, table: Table) -> Smoothed:
        """Make room by dropping the tables that were used longest ago."""
        size = sum(map(len, table.summaries)) + _TABLE_OVERHEAD
        return self._recent.get(
            table.key(), lambda: _Kept(Smoothed(table.census, MergedSummaries(table.summaries)), size)
        ).statistics

    def find(self, key: str) -> Smoothed:
        def missing() -> _Kept:
            raise NoTableError

        return self._recent.get(key, missing).statistics

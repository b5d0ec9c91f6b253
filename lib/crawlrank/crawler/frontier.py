"""Every URL that a crawl knows, and which of those that wait comes next."""

import heapq
import math
from array import array
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from crawlrank.arrays import run_starts
from crawlrank.page.urls import Address

MAX_URLS = 5_000_000

_MANY_SCORES = 200
_Place = tuple[float, int]
"""A URL's negated priority and its id, so that the best is the least, and of equals the one found first."""


@dataclass(slots=True)
class Entry:
    """A URL. It keeps its id, and so its score, through redirects."""

    id: int
    address: Address
    parent: str | None
    depth: int
    score: float | None = None
    """As it was when the URL last left the queue."""
    redirects: int = 0
    tries: int = 0

    @property
    def priority(self) -> float:
        """Seeds and the targets of redirects come first, and URLs without a score last."""
        if (self.parent is None and self.score is None) or self.redirects:
            return math.inf
        return -math.inf if self.score is None else self.score


class Frontier:
    """A queue for each host, and a queue of the hosts that are not held, by their best URL."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.waiting = 0
        self.turned_away = 0
        """Links that found the frontier full."""
        self._ids: dict[int, int] = {}
        # NaN for a URL that does not wait. A place in a queue is void unless it agrees with this.
        self._priorities = array("d")
        self._hosts = array("i")
        self._host_numbers: dict[str, int] = {}
        self._queues: defaultdict[str, list[_Place]] = defaultdict(list)
        self._offers: dict[str, _Place] = {}
        self._best: list[tuple[_Place, str]] = []
        self._held: set[str] = set()
        self._touched: set[str] = set()
        self._places = 0

    def add(self, target: Address, parent: str | None = None, depth: int = 0) -> Entry | None:
        """Give a URL's entry, which waits if it is new. Only links can be turned away."""
        if (known := self._ids.get(target.page_id)) is not None:
            entry = self.entries[known]
            if depth < entry.depth:
                entry.parent, entry.depth = parent, depth
            return entry
        if parent and len(self.entries) >= MAX_URLS:
            self.turned_away += 1
            return None
        entry = Entry(len(self.entries), target, parent, depth)
        self._ids[target.page_id] = entry.id
        self.entries.append(entry)
        self._priorities.append(math.nan)
        self._hosts.append(0)
        self.put_back(entry)
        return entry

    def is_waiting(self, entry: Entry) -> bool:
        return not math.isnan(self._priorities[entry.id])

    def put_back(self, entry: Entry) -> None:
        self.waiting += not self.is_waiting(entry)
        self._hosts[entry.id] = self._host_numbers.setdefault(entry.address.host, len(self._host_numbers))
        self._enqueue(entry, entry.priority)

    def remove(self, entry: Entry) -> None:
        if math.isfinite(priority := self._priorities[entry.id]):
            entry.score = priority
        self.waiting -= self.is_waiting(entry)
        self._priorities[entry.id] = math.nan
        self._touched.add(entry.address.host)

    def redirect(self, entry: Entry, target: Address) -> None:
        """Let an entry wait under another URL, unless that one has had its turn."""
        self.remove(entry)
        other = self.entries[self._ids.get(target.page_id, entry.id)]
        if other is not entry:
            if not self.is_waiting(other):
                return
            self.remove(other)
            if other.depth < entry.depth:
                entry.parent, entry.depth = other.parent, other.depth
        self._ids[target.page_id] = entry.id
        entry.address, entry.redirects, entry.tries = target, entry.redirects + 1, 0
        self.put_back(entry)

    def rescore(self, scores: Mapping[int, float]) -> None:
        """Give waiting URLs new scores. Seeds stay first."""
        if len(scores) > _MANY_SCORES and 10 * len(scores) > len(self.entries):
            ids, new = np.fromiter(scores, np.int64, len(scores)), np.fromiter(scores.values(), float, len(scores))
            old = np.frombuffer(self._priorities)[ids]
            np.frombuffer(self._priorities)[ids] = np.where(old < math.inf, new, old)
            self._sort_queues()
            return
        for number, score in scores.items():
            if score != self._priorities[number] < math.inf:
                self._enqueue(self.entries[number], score)
        if self._places > 2 * len(self.entries) + _MANY_SCORES:
            self._sort_queues()

    def take(self, at_least: float = -math.inf) -> Entry | None:
        """Give the best URL of any host that is not held, and hold that host."""
        for host in self._touched - self._held:
            self._offer(host)
        self._touched.clear()
        while self._best:
            place, host = self._best[0]
            if self._offers.get(host) == place and -place[0] < at_least:
                return None
            heapq.heappop(self._best)
            if self._offers.get(host) == place:
                del self._offers[host]
                self._held.add(host)
                self.remove(entry := self.entries[place[1]])
                return entry
        return None

    def release(self, host: str) -> None:
        self._held.remove(host)
        self._touched.add(host)

    def priority_at(self, rank: int) -> float:
        """Give the priority of the URL that is so many from the top, whatever its host."""
        if rank > self.waiting:
            return -math.inf
        return -float(np.partition(-np.frombuffer(self._priorities), rank - 1)[rank - 1])

    def _holds(self, host: str, place: _Place) -> bool:
        return self._priorities[place[1]] == -place[0] and self.entries[place[1]].address.host == host

    def _offer(self, host: str) -> None:
        queue = self._queues[host]
        while queue and not self._holds(host, queue[0]):
            heapq.heappop(queue)
            self._places -= 1
        if not queue:
            self._offers.pop(host, None)
        elif self._offers.get(host) != queue[0]:
            self._offers[host] = queue[0]
            heapq.heappush(self._best, (queue[0], host))

    def _enqueue(self, entry: Entry, priority: float) -> None:
        self._priorities[entry.id] = priority
        heapq.heappush(self._queues[entry.address.host], (-priority, entry.id))
        self._touched.add(entry.address.host)
        self._places += 1

    def _sort_queues(self) -> None:
        """Make all queues anew, without their void places."""
        priorities = np.frombuffer(self._priorities)
        ids = np.flatnonzero(~np.isnan(priorities))
        hosts = np.frombuffer(self._hosts, np.int32)[ids]
        ids = ids[order := np.lexsort((-priorities[ids], hosts))]
        places = list(zip((-priorities[ids]).tolist(), ids.tolist(), strict=True))
        self._queues.clear()
        for start, end in pairwise([*run_starts(hosts[order]).tolist(), len(places)]):
            self._queues[self.entries[places[start][1]].address.host] = places[start:end]
        self._places, self._touched, self._offers, self._best = len(places), set(self._queues), {}, []

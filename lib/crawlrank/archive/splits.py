"""Cutting archives into byte ranges and tasks, so that every record is read exactly once.

A split that starts within a file has to guess where its first record is, and a payload that holds an archive can fool
it. The split before it knows: it stops at that very record. `mend` compares the two.
"""

import heapq
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from crawlrank.archive.formats import Part
from crawlrank.archive.inputs import ArchiveFile


@dataclass(frozen=True)
class Split:
    """The records of one part of an archive that start from `start` and before `end`."""

    archive: ArchiveFile
    part: Part
    start: int
    end: int
    #: Where the first record is, if that is known.
    first: int | None = None


@dataclass(frozen=True)
class Span:
    """Where a split began to read, and where the next must."""

    first: int
    stop: int


def cut(archive: ArchiveFile, split_bytes: int) -> list[Split]:
    """Cut an archive into even ranges of at most `split_bytes`, as far as its format allows."""
    splits = []
    for part in archive.parts:
        count = -(-part.size // split_bytes) if part.splittable else 1
        edges = [part.start + part.size * index // count for index in range(count + 1)]
        splits += [Split(archive, part, start, end) for start, end in pairwise(edges)]
    return splits


def plan_tasks(archives: Sequence[ArchiveFile], task_bytes: int) -> list[list[Split]]:
    """Share the archives out among tasks of about `task_bytes` each, the heaviest first."""
    splits = [split for archive in archives for split in cut(archive, task_bytes)]
    splits.sort(key=lambda split: (split.start - split.end, split.archive.location, split.start))
    tasks: list[list[Split]] = []
    loads: list[tuple[int, int]] = []
    for split in splits:
        size = split.end - split.start
        if loads and loads[0][0] + size <= task_bytes:
            load, index = heapq.heappop(loads)
        else:
            load, index = 0, len(tasks)
            tasks.append([])
        tasks[index].append(split)
        heapq.heappush(loads, (load + size, index))
    return [tasks[index] for _, index in sorted(loads, key=lambda load: (-load[0], load[1]))]


def mend(spans: Mapping[Split, Span]) -> dict[Split, Split]:
    """Return the splits that began at the wrong place, each with the split to read instead.

    `spans` holds every split of the archives concerned. Put the new ones in the place of the old, and ask again until
    none is left: each round settles at least the first wrong split of every file.
    """
    rows = defaultdict(list)
    for split in spans:
        rows[split.archive.location, split.part.start].append(split)
    mended = {}
    for (_, expected), row in rows.items():
        for split in sorted(row, key=lambda split: split.start):
            span = spans[split]
            if min(span.first, split.end) != min(expected, split.end):
                mended[split] = replace(split, first=expected)
            if expected < split.end:
                expected = span.stop
    return mended

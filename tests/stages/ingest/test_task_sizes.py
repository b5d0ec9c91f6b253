import pytest

from crawlrank.archive.inputs.discovery import ArchiveFile
from crawlrank.archive.inputs.formats import ArchiveSection
from crawlrank.archive.splits import unread_ranges
from crawlrank.stages.ingest.parsing.driver import tasks_for_cores

MB = 1 << 20


def archives_of(sizes, splittable=True):
    return [
        ArchiveFile(f"/{number}.warc", size, "", "", (ArchiveSection(0, size, "warc", None, splittable),), "")
        for number, size in enumerate(sizes)
    ]


def megabytes(tasks):
    return [sum(split.end - split.start for split in task) / MB for task in tasks]


@pytest.mark.parametrize(("splittable", "expected"), [(True, [16] * 6 + [8] * 4), (False, [16] * 8)])
def test_last_task_of_each_core_is_halved_if_its_file_allows(splittable, expected):
    archives = archives_of([16 * MB] * 8, splittable)
    tasks = tasks_for_cores(archives, [], 2)
    assert megabytes(tasks) == expected
    assert unread_ranges(archives, (split for task in tasks for split in task)) == []


def test_small_crawl_is_one_task_without_what_is_done():
    archives = archives_of([MB, MB // 2, MB // 4])
    assert megabytes(tasks_for_cores(archives, unread_ranges(archives[:1]), 8)) == [0.75]

"""Running the parsing tasks until every byte range of the archives is covered, resuming from checkpoints."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain

from crawlrank.archive.inputs.discovery import ArchiveFile, UnreadableFile, describe_unreadable
from crawlrank.archive.splits import Span, Split, misaligned_splits, plan_tasks, unread_ranges
from crawlrank.corpus.manifest import FORMAT_VERSION
from crawlrank.corpus.parsed.catalog import PARSER
from crawlrank.corpus.parsed.checkpoints import Checkpoints
from crawlrank.corpus.parsed.schema import PARSED
from crawlrank.errors import CrawlrankError
from crawlrank.plurals import counted
from crawlrank.spark.stage import Context
from crawlrank.stages.ingest.parsing.methods import NonGetRequest
from crawlrank.stages.ingest.parsing.reports import ParseReport
from crawlrank.stages.ingest.parsing.tasks import ParseOptions, mark_answers, parse_splits

_TASKS_PER_CORE = 4
_MIN_TASK_BYTES = 2 << 20
_MAX_TASK_BYTES = 64 << 20


@dataclass(frozen=True)
class ParseResult:
    """The reports that together cover the archives."""

    reports: list[ParseReport]
    resumed_bytes: int
    """How much of the archives an earlier run had parsed."""


def parse_archives(
    context: Context, archives: Sequence[ArchiveFile], unreadable: Sequence[UnreadableFile], options: ParseOptions
) -> ParseResult:
    """Parse all that can be read of the archives. If that is not all, or there are `unreadable` ones, then raise."""
    checkpoints = Checkpoints(context.corpus.root)
    key = hashlib.sha256(repr([PARSER, FORMAT_VERSION, PARSED.schema.names, options]).encode()).hexdigest()[:12]
    reports = _resumed(checkpoints, key, archives)
    resumed_bytes = _bytes_of(list(_spans(reports)))
    try:
        failures = _parse_remaining(
            context, checkpoints, archives, reports, partial(parse_splits, checkpoints, key, options)
        )
        unfinished = {split.archive.location for split in unread_ranges(archives, _spans(reports))}
        if unfinished or unreadable:
            causes = checkpoints.causes(unfinished) | {name: failures[name] for name in unfinished & failures.keys()}
            causes |= {file.location: file.cause for file in unreadable}
            raise _unfinished_error(archives, reports, unfinished, causes)
    except BaseException:
        # This gives back the space of unfinished ranges. The first failure is the one to report.
        with suppress(CrawlrankError, OSError):
            checkpoints.load(key)
        raise
    _pair_across_tasks(context, reports)
    return ParseResult(reports, resumed_bytes)


def _resumed(checkpoints: Checkpoints, key: str, archives: Sequence[ArchiveFile]) -> list[ParseReport]:
    """Load the checkpoints of these archives. Of several that cover the same bytes, only one is used."""
    by_location = {archive.location: archive for archive in archives}
    reports: list[ParseReport] = []
    taken: defaultdict[str, list[Split]] = defaultdict(list)
    for checkpoint in checkpoints.load(key):
        report = ParseReport.restore(checkpoint, by_location)
        if report and not any(split.overlaps(each) for split in report.spans for each in taken[split.archive.location]):
            reports.append(report)
            for split in report.spans:
                taken[split.archive.location].append(split)
    return reports


def _parse_remaining(
    context: Context,
    checkpoints: Checkpoints,
    archives: Sequence[ArchiveFile],
    reports: list[ParseReport],
    task: Callable[[Sequence[Split]], ParseReport],
) -> dict[str, str]:
    """Add reports until they cover the archives or the rest cannot be read, and give the causes of any failures."""
    failures: dict[str, str] = {}
    while True:
        if unread_ranges(archives, _spans(reports)):
            tasks = tasks_for_cores(archives, list(_spans(reports)), context.cluster.cores)
            new = context.cluster.map_with_progress(tasks, task, _bytes_of, context.progress.read)
        elif mended := misaligned_splits(_spans(reports)):
            # A range that began inside a payload is read again, from the place where the range before it stopped.
            wrong = [report for report in reports if mended.keys() & report.spans]
            reports[:] = [report for report in reports if not mended.keys() & report.spans]
            for name in filter(None, (report.checkpoint for report in wrong)):
                checkpoints.forget(name)
            new = context.cluster.map([[mended.get(split, split) for split in each.spans] for each in wrong], task)
        else:
            return failures
        reports += new
        failed = {location: cause for report in new for location, cause in report.failures.items()}
        # What fails at once is tried once more, after the rest. What has failed after a long wait is not.
        if (failed and failures) or (checkpoints.failed() and unread_ranges(archives, _spans(reports))):
            return failures | failed
        failures |= failed


def tasks_for_cores(archives: Sequence[ArchiveFile], done: Sequence[Split], cores: int) -> list[list[Split]]:
    """Plan the tasks that read what is not `done`. The last are half the size, so that the cores end together."""
    # A tenth over the even share, so that files of about that size are not cut in two.
    share = _bytes_of(unread_ranges(archives, done)) * 11 // (10 * _TASKS_PER_CORE * cores)
    size = min(max(share, _MIN_TASK_BYTES), _MAX_TASK_BYTES)
    first = plan_tasks(archives, size, done)[:-cores]
    return first + plan_tasks(archives, max(size // 2, _MIN_TASK_BYTES), chain(done, *first))


def _pair_across_tasks(context: Context, reports: Sequence[ParseReport]) -> None:
    """Mark the answers to requests that lie in another range, or in another file of `_parsed`."""
    requests: defaultdict[str, list[NonGetRequest]] = defaultdict(list)
    for request in (request for report in reports for request in report.requests):
        requests[request.file].append(request)
    items = [
        (part, [request for location in contents["archives"] for request in requests.get(location, ())])
        for report in reports
        for part, contents in report.parts
        if not requests.keys().isdisjoint(contents["archives"])
    ]
    parts = context.cluster.map(items, partial(mark_answers, context.output))
    marked = {old.name: new for (old, _), new in zip(items, parts, strict=True)}
    for report in reports:
        report.parts = [(marked.get(part.name, part), contents) for part, contents in report.parts]


def _unfinished_error(
    archives: Sequence[ArchiveFile], reports: Sequence[ParseReport], unfinished: set[str], causes: Mapping[str, str]
) -> CrawlrankError:
    said = describe_unreadable(causes)
    if untried := unfinished - causes.keys():
        said += f"\nAfter so many failures, {counted(len(untried), 'more archive')} had to wait."
    if not _spans(reports):
        return CrawlrankError(said)
    whole = counted(len(archives) - len(unfinished), "whole archive")
    return CrawlrankError(
        f"{said}\nNothing was published, but what was read is kept, {whole} among it: "
        "run the same command again to read only the rest, or leave out what cannot be read."
    )


def _spans(reports: Sequence[ParseReport]) -> dict[Split, Span]:
    return {split: span for report in reports for split, span in report.spans.items()}


def _bytes_of(splits: Sequence[Split]) -> int:
    return sum(split.end - split.start for split in splits)

"""What a run says at its end."""

import shutil
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from crawlrank.cli.console import counted, say, show, size
from crawlrank.corpus.outcomes import NOT_PAGES
from crawlrank.stages.pipeline import Finished

_INDENT = 21


def print_summary(finished: Finished, stages: Sequence[str], seconds: float) -> None:
    corpus = finished.corpus
    for stage in stages:
        entry = corpus.entry(stage)
        lines = [*(_ingest_lines(entry.counts) if stage == "ingest" else ()), *entry.notes]
        took = f"{entry.seconds:.1f} s" if stage in finished.built else "unchanged"
        head = f"{stage}{took:>{_INDENT - 1 - len(stage)}} "
        for line in lines or [""]:
            width = max(shutil.get_terminal_size((120, 0)).columns, 60)
            show(textwrap.fill(line, width, initial_indent=head, subsequent_indent=" " * (_INDENT + 2)) or head)
            head = " " * _INDENT
    for stage in stages:
        for warning in corpus.entry(stage).warnings:
            say(f"Warning: {warning}")
    if stale := corpus.manifest.out_of_date():
        say(f"Now out of date: {', '.join(stale)}. `crawlrank run` with no INPUT brings them up to date.")
    show(
        f"\n{'Done in' if finished.built else 'Nothing had changed:'} {seconds:.1f} s. The tables are in {corpus.root}"
    )


def _ingest_lines(counts: Mapping[str, Any]) -> Iterator[str]:
    archives = f"{counted(counts['archives'], 'archive')} ({size(counts['archive_bytes'])})"
    pages = f"{counted(counts['pages'], 'page')} and {counted(counts['links'], 'link')}"
    yield f"{pages} from {counted(counts['captures'], 'capture')} in {archives}."
    if others := [f"{count:,} {NOT_PAGES[name]}" for name, count in counts["outcomes"].items() if name != "page"]:
        yield f"No pages: {'; '.join(others)}."
    if counts["other_records"]:
        yield f"No captures: {counted(counts['other_records'], 'record')} of requests and metadata."
    if skipped := [f"{count:,} × {reason}" for reason, count in counts["skipped_files"].items()]:
        yield f"Skipped files: {'; '.join(skipped)}."
    if problems := [f"{count:,} {kind}" for kind, count in counts["problems"].items()]:
        yield f"Problems: {', '.join(problems)}. The `problems` table has each one's file and offset."

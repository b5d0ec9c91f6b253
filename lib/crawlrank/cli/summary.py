"""What a run says at its end."""

import shutil
import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import Any

from crawlrank.archive.inputs.discovery import SkippedFile
from crawlrank.cli.console import format_bytes, print_message, print_result
from crawlrank.corpus.outcomes import NOT_PAGES
from crawlrank.corpus.stages import STAGES
from crawlrank.pipeline import RunResult
from crawlrank.plurals import counted, listed

_INDENT = len("communities unchanged ")


def print_summary(finished: RunResult, stages: Sequence[str], skipped: Sequence[SkippedFile], seconds: float) -> None:
    """Show what each stage found, then the warnings, and then where the tables are."""
    stages = [stage for stage in STAGES if stage in stages or stage in finished.built]
    for stage in stages:
        _print_stage(finished, stage, skipped)
    _print_warnings(finished, stages)
    outcome = "Done in" if finished.built else "Nothing had changed:"
    print_result(f"\n{outcome} {seconds:.1f} s. The tables are in {finished.corpus.root}")


def _print_stage(finished: RunResult, stage: str, skipped: Sequence[SkippedFile]) -> None:
    """Show the stage's name and time, and its notes in a column beside them."""
    entry, was_built = finished.corpus.entry(stage), stage in finished.built
    lines = list(entry.notes)
    if stage == "ingest":
        lines = [
            *_ingest_lines(entry.counts, skipped),
            *lines,
            *(_lines_of_this_run(entry.counts) if was_built else ()),
        ]
    took = f"{entry.seconds:.1f} s" if was_built else "unchanged"
    head = f"{stage} {took:>{_INDENT - 2 - len(stage)}} "
    width = max(shutil.get_terminal_size((120, 0)).columns, 60)
    for line in lines or [""]:
        # A URL stays in one piece, so that it can be copied.
        wrapped = textwrap.fill(
            line,
            width,
            initial_indent=head,
            subsequent_indent=" " * (_INDENT + 2),
            break_long_words=False,
            break_on_hyphens=False,
        )
        print_result(wrapped or head)
        head = " " * _INDENT


def _print_warnings(finished: RunResult, stages: Sequence[str]) -> None:
    corpus = finished.corpus
    for stage in stages:
        for warning in corpus.entry(stage).warnings:
            print_message(f"Warning: {warning}")
    if finished.repaired:
        print_message(f"Built again, since these files were missing or damaged: {listed(finished.repaired, 3)}.")
    if finished.lost_captures:
        print_message(
            f"Warning: the repair lost {counted(finished.lost_captures, 'capture')}. `problems` names their archives."
        )
    if finished.reset:
        print_message(
            f"Warning: this corpus had been built with {', '.join(finished.reset)}, which this command did not give. "
            "If that was a mistake, run it again with them."
        )
    if stale := corpus.manifest.out_of_date():
        print_message(f"Now out of date: {', '.join(stale)}. `crawlrank run` with no INPUT brings them up to date.")


def _lines_of_this_run(counts: Mapping[str, Any]) -> Iterator[str]:
    if moved := counts.get("archives_moved"):
        yield f"Found {counted(moved, 'stored archive')} under a new name."
    if resumed := counts.get("bytes_resumed"):
        yield f"An earlier run had read {format_bytes(resumed)} of the input."


def _ingest_lines(counts: Mapping[str, Any], skipped: Sequence[SkippedFile]) -> Iterator[str]:
    archives = f"{counted(counts['archives'], 'archive')} ({format_bytes(counts['archive_bytes'])})"
    pages = f"{counted(counts['pages'], 'page')} and {counted(counts['links'], 'link')}"
    yield f"{pages} from {counted(counts['captures'], 'capture')} in {archives}."
    if others := [f"{NOT_PAGES[name]}: {count:,}" for name, count in counts["outcomes"].items() if name != "page"]:
        yield f"Not pages — {'; '.join(others)}."
    if counts["other_records"]:
        yield f"Besides, {counted(counts['other_records'], 'record')} of requests and metadata."
    if skipped:
        examples = {file.reason: PurePath(file.location).name for file in reversed(skipped)}
        kinds = Counter(file.reason for file in skipped).most_common()
        named = (f"{examples[kind]}{f' and {count - 1:,} more' * (count > 1)} ({kind})" for kind, count in kinds)
        yield f"Skipped {counted(len(skipped), 'file')}: {'; '.join(named)}."
    if problems := [f"{count:,} {kind}" for kind, count in counts["problems"].items()]:
        yield f"Problems: {', '.join(problems)}. The `problems` table has each one's file and offset."

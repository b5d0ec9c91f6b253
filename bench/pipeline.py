"""What a run costs: beside peers, when a corpus grows, and on large or skewed input. The sides take turns."""

import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from bench import skewed
from bench.disk import disk_rows
from bench.markdown import table
from bench.piles import Pile
from bench.processes import Cost, cost_of, crawlrank
from bench.stages import logging_to, shuffling_through_spark, stage_rows
from bench.workspace import Workspace
from crawlrank.corpus.reader import Corpus
from crawlrank.corpus.tables.ingest import PAGES


def docs_rows(work: Workspace) -> list[str]:
    return _against_word_count(work, "docs", work.docs_archives)


def web_rows(work: Workspace) -> list[str]:
    return _against_word_count(work, "web", work.web_archives)


def _against_word_count(work: Workspace, name: str, archives: Sequence[Path]) -> list[str]:
    python = work.peer("word-count")
    command = [python, Path(__file__).with_name("peer_word_count.py"), *archives]
    environment = os.environ | {"PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}"}
    peer, ours = [], []
    for _ in range(work.rounds):
        peer.append(cost_of(command, environment))
        ours.append(work.build(name, *archives))
    costs = {"cc-pyspark's word count": peer, "`crawlrank run`, all six stages": ours}
    return [*_compared(costs, f"{name} crawl"), "", *disk_rows(work.path(name), archives)]


def adding_rows(work: Workspace) -> list[str]:
    archives, grown = work.docs_archives, work.path("grown")
    seven = work.corpus("seven", *archives[:-1])
    full, added, repeated = [], [], []
    for _ in range(work.rounds):
        full.append(work.build("docs", *archives))
        shutil.rmtree(grown, ignore_errors=True)
        shutil.copytree(seven, grown)
        added.append(crawlrank("run", *archives, "--corpus", grown))
        repeated.append(crawlrank("run", *archives, "--corpus", grown))
    return _compared({"from nothing": full, "adding the eighth file": added, "with nothing changed": repeated})


def ingest_rows(work: Workspace) -> list[str]:
    joined = work.folder / "docs-joined.warc.gz"
    with joined.open("wb") as target:
        for archive in work.docs_archives:
            with archive.open("rb") as source:
                shutil.copyfileobj(source, target)
    floor, eight, one = [], [], []
    for _ in range(work.rounds):
        floor.append(cost_of([sys.executable, "-m", "bench.peer_lexbor", *work.docs_archives]))
        eight.append(work.build("ingested", *work.docs_archives, verb="ingest"))
        one.append(work.build("ingested", joined, verb="ingest"))
    return [
        *_compared({"unzipping and parsing with lexbor": floor, "`ingest`": eight}),
        "",
        *_compared({"`ingest`, eight files": eight, "`ingest`, joined into one": one}),
    ]


def datatrove_rows(work: Workspace) -> list[str]:
    quarter = work.docs_archives[: len(work.docs_archives) // 4]
    command = [work.peer("datatrove"), Path(__file__).with_name("peer_datatrove.py"), *quarter]
    ours, peer = [], []
    for _ in range(work.rounds):
        peer.append(cost_of(command))
        ingest = work.build("quarter", *quarter, verb="ingest")
        ours.append(ingest.then(crawlrank("duplicates", "--corpus", work.path("quarter"))))
    return _compared({"`ingest`, then `duplicates`": ours, "datatrove": peer}, "a quarter of the docs crawl")


def tenfold_rows(work: Workspace) -> list[str]:
    once, tenfold, events = [], [], work.folder / "events"
    for _ in range(work.rounds):
        once.append(work.build("docs", *work.docs_archives))
        tenfold.append(work.build("tenfold", *work.docs_times(10)))
    counted = work.path("counted")
    shutil.rmtree(counted, ignore_errors=True)
    cost_of(shuffling_through_spark("run", *work.docs_times(10), "--corpus", counted), logging_to(events))
    return [
        *_compared({"docs crawl": once, "ten times that": tenfold}, "`crawlrank run`"),
        "",
        *stage_rows(counted, events),
    ]


def million_rows(work: Workspace) -> list[str]:
    rows = []
    for name, copies in {"tenfold": 10, "million": 45}.items():
        cost = work.cost(name, *work.docs_times(copies))
        pages = Corpus.open(str(work.path(name))).rows(PAGES)
        for_a_page = (f"{seconds / pages * 1e3:.2f} ms" for seconds in (cost.seconds, cost.processor_seconds))
        rows.append((f"{pages:,}", f"{cost.seconds:.0f} s", *for_a_page, f"{cost.peak_bytes / 1e9:.2f} GB"))
    shutil.rmtree(work.path("million"))
    return table(("pages", "`crawlrank run`", "for a page", "processor time for a page", "peak memory"), rows)


def skew_rows(work: Workspace) -> list[str]:
    costs: dict[str, list[Cost]] = {description: [] for description in skewed.CASES.values()}
    for case in skewed.CASES:
        skewed.make_skewed(case, work.folder / "skewed" / case)
    for _ in range(work.rounds):
        for case, description in skewed.CASES.items():
            costs[description].append(work.build("skewed", work.folder / "skewed" / case))
    return _compared(costs, f"`crawlrank run`, {skewed.PAGES:,} pages")


def pile_rows(work: Workspace, pile: Pile) -> list[str]:
    archives = {f"{times * pile.size:,}": pile.archive(work.folder / "piles", times) for times in (1, 3)}
    costs = {size: [work.build("pile", archive)] for size, archive in archives.items()}
    shutil.rmtree(work.path("pile"))
    return _compared(costs, f"`crawlrank run` on {pile.description}")


def joins_rows(work: Workspace) -> list[str]:
    """With no input and `--force`, ingest does its second half alone."""
    corpus, copy = work.tenfold(), work.path("joins")
    peer = [sys.executable, "-m", "bench.peer_dataframes", corpus / "_parsed", work.folder / "dataframes"]
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(corpus, copy)
    costs = {
        "ingest's second half, with the pages' text": [crawlrank("ingest", "--force", "--corpus", copy)],
        "its narrow joins alone, as DataFrames": [cost_of(peer)],
    }
    return _compared(costs, "ten times the docs crawl")


def _compared(costs: dict[str, list[Cost]], subject: str = "docs crawl") -> list[str]:
    """Give median times, their ratios to the first, and the largest peak."""
    seconds = {name: median(cost.seconds for cost in runs) for name, runs in costs.items()}
    first = next(iter(seconds.values()))
    rows: list[Sequence[object]] = [
        (
            name,
            f"{seconds[name]:.1f} s",
            f"{seconds[name] / first:.2f}×",
            f"{median(cost.processor_seconds for cost in runs):.0f} s",
            f"{max(cost.peak_bytes for cost in runs) / 1e9:.2f} GB",
            ", ".join(f"{cost.seconds:.1f}" for cost in runs),
        )
        for name, runs in costs.items()
    ]
    return table((subject, "time", "ratio", "processor time", "peak memory", "each run, in s"), rows)

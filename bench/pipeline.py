"""What a run costs: beside the peer, on one large file, and when a corpus grows. The sides take turns."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from bench.markdown import table
from bench.processes import Cost, cost_of, crawlrank
from bench.workspace import Workspace


def pipeline_rows(work: Workspace) -> list[str]:
    archives, grown = work.docs_archives, work.path("grown")
    command = [work.peer / "python", Path(__file__).with_name("peer_word_count.py"), *archives]
    environment = os.environ | {"PATH": f"{work.peer}{os.pathsep}{os.environ['PATH']}"}
    seven = work.corpus("seven", *archives[:-1])
    peer, full, added, repeated = [], [], [], []
    for _ in range(work.rounds):
        peer.append(cost_of(command, environment))
        full.append(work.build("docs", *archives))
        shutil.rmtree(grown, ignore_errors=True)
        shutil.copytree(seven, grown)
        added.append(crawlrank("run", *archives, "--corpus", grown))
        repeated.append(crawlrank("run", *archives, "--corpus", grown))
    return [
        *_compared({"cc-pyspark's word count": peer, "`crawlrank run`, all six stages": full}),
        "",
        *_compared({"from nothing": full, "adding the eighth file": added, "with nothing changed": repeated}),
    ]


def one_file_rows(work: Workspace) -> list[str]:
    joined = work.folder / "docs-joined.warc.gz"
    with joined.open("wb") as target:
        for archive in work.docs_archives:
            with archive.open("rb") as source:
                shutil.copyfileobj(source, target)
    eight, one = [], []
    for _ in range(work.rounds):
        eight.append(work.build("ingested", *work.docs_archives, verb="ingest"))
        one.append(work.build("ingested", joined, verb="ingest"))
    return _compared({"`ingest`, eight files": eight, "`ingest`, joined into one": one})


def _compared(costs: dict[str, list[Cost]]) -> list[str]:
    """Give median times, their ratios to the first, and the largest peak."""
    seconds = {name: median(cost.seconds for cost in runs) for name, runs in costs.items()}
    first = next(iter(seconds.values()))
    rows: list[Sequence[object]] = [
        (
            name,
            f"{seconds[name]:.1f} s",
            f"{seconds[name] / first:.2f}×",
            f"{max(cost.peak_bytes for cost in runs) / 1e9:.2f} GB",
            ", ".join(f"{cost.seconds:.1f}" for cost in runs),
        )
        for name, runs in costs.items()
    ]
    return table(("docs crawl", "time", "ratio", "peak memory", "each run, in s"), rows)

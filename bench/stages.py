"""What each stage of a run costs for a page, from Spark's event log and the corpus's manifest."""

import json
import os
import shlex
import shutil
import sys
from collections import Counter
from pathlib import Path

from bench.markdown import table
from crawlrank.corpus.reader import Corpus
from crawlrank.corpus.stages import STAGES


def logging_to(folder: Path) -> dict[str, str]:
    """Empty a folder, and give an environment in which Spark writes its events there, as one plain file."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    settings = ("enabled=true", f"dir={folder.as_uri()}", "compress=false", "rolling.enabled=false")
    flags = [word for setting in settings for word in ("--conf", f"spark.eventLog.{setting}")]
    return os.environ | {"PYSPARK_SUBMIT_ARGS": shlex.join([*flags, "pyspark-shell"])}


def shuffling_through_spark(*arguments: object) -> list[object]:
    """Give the command `crawlrank`, changed to hand Spark its blocks as on a cluster, so that Spark counts them."""
    change = "from crawlrank.spark import cluster; cluster.is_one_machine = lambda master: False"
    return [sys.executable, "-c", f"{change}; from crawlrank.cli import main; main()", *arguments]


def stage_rows(root: Path, events: Path) -> list[str]:
    owners: dict[int, str] = {}
    milliseconds, shuffled = Counter[str](), Counter[str]()
    (log,) = events.glob("local-*")
    for event in map(json.loads, log.read_text().splitlines()):
        if event["Event"] == "SparkListenerJobStart":
            owners |= dict.fromkeys(event["Stage IDs"], event["Properties"]["spark.job.description"])
        elif event["Event"] == "SparkListenerTaskEnd":
            stage, metrics = owners[event["Stage ID"]], event["Task Metrics"]
            milliseconds[stage] += metrics["Executor Run Time"]
            shuffled[stage] += metrics["Shuffle Write Metrics"]["Shuffle Bytes Written"]

    entries = Corpus.open(str(root)).manifest.stages
    stored = Counter({name: sum(f.bytes for files in e.files.values() for f in files) for name, e in entries.items()})
    for tally in milliseconds, shuffled, stored:
        tally["all"] = tally.total()
    pages = entries["ingest"].counts["pages"]
    rows = [
        (name, f"{milliseconds[name] / pages:.2f} ms", *(f"{n[name] / pages:,.0f}" for n in (shuffled, stored)))
        for name in (*STAGES, "all")
    ]
    return table((f"for each of {pages:,} pages", "time on a core", "bytes shuffled", "bytes stored"), rows)

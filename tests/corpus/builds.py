"""Made-up builds, written and published by the real writer with no Spark. Each row tells which build it is of."""

import contextlib
import os
import sys
from datetime import UTC, datetime
from pathlib import Path

import pyarrow as pa

import crawlrank.corpus
from crawlrank.corpus.manifest import FileEntry, StageEntry
from crawlrank.corpus.reader import Corpus
from crawlrank.corpus.tables.table import Column, Table
from crawlrank.corpus.writer import writing

FOLDERS = {"ingest": ("pages", "_parsed"), "graph": ("page_ranks",), "terms": ("postings",)}


def table(name):
    return Table(name, "row", (Column("build", pa.string(), ""),))


def stage_build(writer, stage, build, folders=None):
    """Finish a build of two files a folder, and one that a failed attempt at a task left."""
    output, files = writer.begin(stage, build), {}
    for folder in folders or FOLDERS[stage]:
        parts = [output.write(table(folder), {"build": [build]}, number) for number in (0, 1)]
        files[folder] = [FileEntry(name=part.name, rows=part.rows, bytes=part.bytes) for part in parts]
    output.write(table(folder), {"build": ["unreported"]})
    empty = {"inputs": {}, "settings": {}, "counts": {}, "notes": [], "warnings": [], "seconds": 0}
    return writer.finish(stage, StageEntry(fingerprint=build, files=files, finished_at=datetime.now(UTC), **empty))


def run(location, build, stages=("ingest", "graph")):
    """Do as `crawlrank run` does, and give the stages that had to be built."""
    built, entries = [], {}
    with writing(str(location), stages) as writer:
        published = writer.published().manifest.stages
        for stage in stages:
            if stage not in published or published[stage].fingerprint != build:
                if not (entry := writer.resume(stage, build)):
                    entry = stage_build(writer, stage, build)
                    built.append(stage)
                entries[stage] = entry
        writer.publish(entries)
    return built


def rows(location):
    """Read every file that the manifest lists."""
    corpus = Corpus.open(str(location))
    folders = [folder for entry in corpus.manifest.stages.values() for folder in entry.files]
    return [build for folder in folders for build in corpus.read(table(folder))["build"].to_pylist()]


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file()}


def leftovers(folder):
    """Name the files that the manifest does not list, and those that it lists and are not in place."""
    entries = Corpus.open(str(folder)).manifest.stages.values()
    listed = {f"{name}/{file.name}" for entry in entries for name, files in entry.files.items() for file in files}
    found = {name for name in files_in(folder) if not name.startswith(("_locks/", "_logs/"))}
    return found ^ listed ^ {"manifest.json"}


@contextlib.contextmanager
def after_each_change(folder, callback):
    """Call back whenever a line of `crawlrank.corpus` in this thread has changed what is on disk."""
    package = os.path.dirname(crawlrank.corpus.__file__)
    watched = {os.path.join(package, f"{name}.py") for name in ("folder", "locks", "moves", "writer")}

    def look(path):
        with contextlib.suppress(FileNotFoundError), os.scandir(path) as entries:
            return {each.name: look(each) if each.is_dir() else (each.inode(), each.stat().st_size) for each in entries}

    last = look(folder)

    def trace(frame, event, _):
        nonlocal last
        if event == "call":
            return trace if frame.f_code.co_filename in watched else None
        if (now := look(folder)) != last:
            last = now
            callback()
        return trace

    former = sys.gettrace()
    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(former)

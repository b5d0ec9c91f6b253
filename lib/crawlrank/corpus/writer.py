"""Writing a corpus: stages build aside, and one write of the manifest publishes them.

A stage builds in `_staging/STAGE-FINGERPRINT`, and leaves its entry there when it is done, for a later run to resume
from. Publishing writes the entries to the manifest, moves the files, and writes the manifest once more.
"""

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from crawlrank.corpus.folder import Folder
from crawlrank.corpus.locks import locked
from crawlrank.corpus.manifest import MANIFEST, Manifest, StageEntry, read_manifest, write_manifest
from crawlrank.corpus.moves import move_into_place
from crawlrank.corpus.output import Output
from crawlrank.corpus.reader import Corpus
from crawlrank.errors import CrawlrankError

STAGING = "_staging"
_ENTRY = "entry.json"


@dataclass(frozen=True)
class Writer:
    """Holds the locks of some stages."""

    root: Folder
    stages: Sequence[str]

    @property
    def log(self) -> Path:
        """Where Spark's own output goes."""
        name = f"{self.stages[0] if len(self.stages) == 1 else 'run'}.log"
        if self.root.is_local:
            return Path(self.root.path("_logs", name))
        return Path(tempfile.gettempdir(), f"crawlrank-{os.getpid()}-{name}")

    def published(self) -> Corpus:
        return Corpus(self.root, read_manifest(self.root) or Manifest())

    def resume(self, stage: str, fingerprint: str) -> StageEntry | None:
        """Give the build that an interrupted run finished but did not publish, if there is one."""
        home = self._home(stage, fingerprint)
        return StageEntry.model_validate_json(home.read(_ENTRY)) if home.has(_ENTRY) else None

    def begin(self, stage: str, fingerprint: str) -> Output:
        self._discard(stage)
        return Output(self._home(stage, fingerprint))

    def finish(self, stage: str, entry: StageEntry) -> StageEntry:
        """Record a finished build, and give its entry, by which a `Corpus` finds the files."""
        home = self._home(stage, entry.fingerprint)
        staged = entry.model_copy(update={"staged_in": "/".join(home.below)})
        if home.is_local:
            for folder, files in entry.files.items():
                for name in set((home / folder).names()) & {file.name for file in files}:
                    (home / folder).flush(name)
        home.replace(_ENTRY, staged.model_dump_json().encode())
        return staged

    def publish(self, entries: Mapping[str, StageEntry]) -> Corpus:
        """Publish finished builds together, and clear up after earlier runs."""
        with locked(self.root, "manifest", wait=True):
            if entries:
                write_manifest(self.root, Manifest(stages=self.published().manifest.stages | dict(entries)))
            _complete(self.root)
            corpus = self.published()
        for stage in self.stages:
            self._discard(stage)
        return corpus

    def _home(self, stage: str, fingerprint: str) -> Folder:
        return self.root / STAGING / f"{stage}-{fingerprint}"

    def _discard(self, stage: str) -> None:
        staging = self.root / STAGING
        for name in staging.names():
            if name.startswith(f"{stage}-"):
                # The entry goes first: without it, what a crash leaves of the rest is never resumed from.
                (staging / name).delete(_ENTRY)
                staging.delete(name)


@contextmanager
def writing(location: str, stages: Sequence[str]) -> Iterator[Writer]:
    """Open a corpus, or start one in a new or empty folder, to write some of its stages."""
    root = Folder.at(location)
    is_new = read_manifest(root) is None
    if is_new:
        _start(root)
    with ExitStack() as locks:
        for stage in stages:
            locks.enter_context(locked(root, stage))
        with locked(root, "manifest", wait=True):
            _complete(root)
        yield Writer(root, stages)


def _start(root: Folder) -> None:
    if root.info().is_file:
        raise CrawlrankError(f"{root} is a file: give --corpus a new or empty folder.")
    # Hidden files, such as a file manager's or a draft of the manifest, are never touched.
    if any(not name.startswith(".") and name not in ("lost+found", MANIFEST) for name in root.names()):
        raise CrawlrankError(f"{root} is not a corpus and is not empty: give --corpus a new or empty folder.")
    write_manifest(root, Manifest())


def _complete(root: Folder) -> None:
    """Move the files of published stages to their places. The caller holds the manifest's lock."""
    stages = dict((read_manifest(root) or Manifest()).stages)
    moving = {stage: entry.staged_in for stage, entry in stages.items() if entry.staged_in}
    for stage, home in moving.items():
        for folder, files in stages[stage].files.items():
            names = [file.name for file in files]
            move_into_place(root / home / folder, root / folder, names, whole=not folder.startswith("_"))
        (root / home).delete(_ENTRY)
        stages[stage] = stages[stage].model_copy(update={"staged_in": None})
    if moving:
        write_manifest(root, Manifest(stages=stages))

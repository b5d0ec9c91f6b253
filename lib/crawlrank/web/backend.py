"""All that the pages and the API ask of a corpus, answered from its latest tables."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TypeVar

from crawlrank.corpus.part import CorpusChangedError
from crawlrank.corpus.reader import Corpus
from crawlrank.corpus.tables.terms import INDEX
from crawlrank.errors import CrawlrankError
from crawlrank.index.shard import Shard
from crawlrank.report.figures import Overview
from crawlrank.search.node import Node
from crawlrank.search.request import Request
from crawlrank.search.results import Facets, Results
from crawlrank.search.searcher import Searcher
from crawlrank.search.synonyms import read_synonyms
from crawlrank.search.topics import TopicCommunity
from crawlrank.settings.search import SearchSettings
from crawlrank.web.answers import Communities, CommunityRef, CommunityView, Contents, Page, Status, Topics
from crawlrank.web.subjects import Subjects

POLL_SECONDS = 1

_ATTEMPTS = 4
_COMMUNITIES_OFFERED = 10

T = TypeVar("T")


class UnavailableError(Exception):
    """The corpus's files cannot be read, through no fault of the request."""


class _Snapshot:
    """The tables of one manifest."""

    def __init__(self, corpus: Corpus, settings: SearchSettings) -> None:
        self._corpus = corpus
        self.files = _files(corpus)
        corpus.entry("terms")
        # Search and topics share one mapping of the index, which on an object store is a copy.
        shards = [Shard(part.map_table()) for part in corpus.parts(INDEX)]
        synonyms = read_synonyms(settings.synonyms) if settings.synonyms else ()
        self.searcher = Searcher([Node(corpus, shards, settings)], synonyms)
        self.subjects = Subjects(corpus, shards)
        self.status = Status(
            pages=self.searcher.census.pages,
            built_at=max(entry.finished_at for entry in corpus.manifest.stages.values()),
            stages=tuple(corpus.manifest.stages),
            out_of_date=tuple(corpus.manifest.out_of_date()),
        )

    @cached_property
    def contents(self) -> Contents:
        everything = self.searcher.search(Request(query="after:0001", limit=1, facets=True))
        largest = self.subjects.named(range(1, _COMMUNITIES_OFFERED + 1))
        return Contents(facets=everything.facets or Facets(), communities=tuple(largest))

    @cached_property
    def overview(self) -> Overview:
        from crawlrank.report.measure import measure  # A service that only searches need not load DuckDB.

        return measure(self._corpus)

    def page(self, page_id: int) -> Page | None:
        if view := self.searcher.page(page_id):
            return Page(**dict(view), community=self.subjects.community_of(view.canonical_id or page_id))
        return None


class Backend:
    """Every answer comes from one snapshot, and is a record that has a JSON form. Threads may share a backend."""

    def __init__(self, location: str, settings: SearchSettings, report: Callable[[str], None]) -> None:
        self._location, self._settings, self._report = location, settings, report
        self._snapshot = _Snapshot(Corpus.open(location), settings)
        self._opening = threading.Lock()
        self._trouble = ""

    def status(self) -> Status:
        return self._snapshot.status

    def contents(self) -> Contents:
        return self._ask(lambda tables: tables.contents)

    def overview(self) -> Overview:
        return self._ask(lambda tables: tables.overview)

    def search(self, request: Request) -> Results:
        return self._ask(lambda tables: tables.searcher.search(request))

    def page(self, page_id: int) -> Page | None:
        return self._ask(lambda tables: tables.page(page_id))

    def communities(self, offset: int, limit: int) -> Communities:
        return self._ask(lambda tables: tables.subjects.communities(offset, limit))

    def named(self, communities: Sequence[int]) -> list[CommunityRef]:
        return self._ask(lambda tables: tables.subjects.named(communities))

    def community(self, number: int, limit: int) -> CommunityView | None:
        return self._ask(lambda tables: tables.subjects.community(number, limit))

    def topics(self, offset: int, limit: int) -> Topics:
        return self._ask(lambda tables: tables.subjects.topics(offset, limit))

    def given_topic(self, topic_id: str, limit: int) -> TopicCommunity | None:
        return self._ask(lambda tables: tables.subjects.given_topic(topic_id, limit))

    def find_topic(self, description: str, limit: int) -> TopicCommunity:
        return self._ask(lambda tables: tables.subjects.find_topic(description, limit))

    def refresh(self) -> None:
        """Move to the tables that are published now. If they cannot be opened, say so once and keep the old ones."""
        with self._opening:
            try:
                corpus = Corpus.open(self._location)
                if _files(corpus) != self._snapshot.files:
                    self._snapshot = _Snapshot(corpus, self._settings)
                    self._report(f"Moved to the tables built at {self.status().built_at:%Y-%m-%d %H:%M:%S} UTC.")
                self._trouble = ""
            except Exception as error:  # Whatever is wrong with the new tables, the old index still answers.
                if str(error) != self._trouble:
                    self._trouble = str(error)
                    self._report(f"Still serving the earlier tables: {error}")

    @contextmanager
    def following(self) -> Iterator[None]:
        """Refresh in the background, so that requests need not wait while new tables are opened."""
        stopped = threading.Event()

        def follow() -> None:
            while not stopped.wait(POLL_SECONDS):
                self.refresh()

        threading.Thread(target=follow, daemon=True).start()
        try:
            yield
        finally:
            stopped.set()

    def _ask(self, question: Callable[[_Snapshot], T]) -> T:
        """Ask again if a run takes a file away, or a read fails."""
        for _ in range(_ATTEMPTS):
            try:
                return question(self._snapshot)
            except (CrawlrankError, OSError) as error:
                if not _is_about_files(error):
                    raise
            self.refresh()
        raise UnavailableError("The corpus's files cannot be read just now: try again in a moment.")


def _is_about_files(error: Exception) -> bool:
    """An object store's failure comes reworded for users, with the original behind it."""
    return isinstance(error, CorpusChangedError | OSError) or isinstance(error.__context__, OSError)


def _files(corpus: Corpus) -> object:
    """Identify a build. Files' names are never reused, and stay the same as the files move into place."""
    return {stage: entry.files for stage, entry in corpus.manifest.stages.items()}

"""What a shard server does with each call. Calls and replies are bytes of JSON."""

import hashlib
import threading
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from pydantic_core import to_json

from crawlrank.idf.summary import summarise
from crawlrank.remote.messages import Description, FrequencyCall, SearchCall, Table, forms_of
from crawlrank.remote.tables import Tables
from crawlrank.search.node import Node
from crawlrank.search.statistics import Statistics
from crawlrank.web.backend import Backend
from crawlrank.web.local import LocalBackend, Snapshot

T = TypeVar("T")

_SECONDS_TO_MOVE = 1

QUESTIONS: tuple[Callable[..., Any], ...] = (
    Backend.page,
    Backend.overview,
    Backend.communities,
    Backend.community,
    Backend.topics,
    Backend.given_topic,
    Backend.find_topic,
)
"""What a front end passes on as it was asked."""


class OtherBuildError(Exception):
    """The call assumes another build than the server has."""


class ShardServer:
    """Serves a backend of one corpus. Threads may share it."""

    def __init__(self, backend: LocalBackend) -> None:
        self._backend = backend
        self._tables = Tables()
        self._described = _describe(backend.snapshot), backend.snapshot
        backend.snapshot.nodes[0].speller.load()
        self.handlers: dict[str, Callable[[bytes], bytes]] = {
            "describe": self._describe,
            "table": self._keep_table,
            "frequencies": self._frequencies,
            "search": self._search,
            **{question.__name__: partial(self._pass_on, question) for question in QUESTIONS},
        }

    def _describe(self, _: bytes) -> bytes:
        # Servers of one folder thus move to a new build together, as soon as a front end sees one of them move.
        moving = threading.Thread(target=self._backend.refresh, daemon=True)
        moving.start()
        moving.join(_SECONDS_TO_MOVE)
        snapshot = self._backend.snapshot
        if self._described[1] is not snapshot:
            self._described = _describe(snapshot), snapshot
            threading.Thread(target=snapshot.nodes[0].speller.load, daemon=True).start()
        return self._described[0].to_bytes()

    def _keep_table(self, body: bytes) -> bytes:
        self._tables.keep(Table.model_validate_json(body))
        return b"null"

    def _frequencies(self, body: bytes) -> bytes:
        call = FrequencyCall.model_validate_json(body)
        return to_json(self._ask(call.build, lambda node: node.df(call.terms)))

    def _search(self, body: bytes) -> bytes:
        call = SearchCall.model_validate_json(body)
        return to_json(self._ask(call.build, lambda node: node.answer(call.task, self._statistics(call))))

    def _statistics(self, call: SearchCall) -> Statistics | None:
        if call.table is None:
            return call.gathered
        return self._tables.find(call.table) if isinstance(call.table, str) else self._tables.keep(call.table)

    def _pass_on(self, question: Callable[..., Any], body: bytes) -> bytes:
        arguments, result = forms_of(question)
        return result.dump_json(getattr(self._backend, question.__name__)(*arguments.validate_json(body)))

    def _ask(self, build: str, question: Callable[[Node], T]) -> T:
        def checked(snapshot: Snapshot) -> T:
            description, described = self._described
            if described is not snapshot or description.build != build:
                raise OtherBuildError
            return question(snapshot.nodes[0])

        return self._backend.ask(checked)


def _describe(snapshot: Snapshot) -> Description:
    """Summaries are made from the index, so a server can go on while the `idf` stage is missing or out of date."""
    [node] = snapshot.nodes
    ranking = node.settings.model_dump(mode="json", exclude={"synonyms"})
    summarised = node.corpus.built_with().idf
    return Description(
        build=hashlib.sha256(to_json([snapshot.files, node.profile.shards, ranking])).hexdigest(),
        profile=node.profile,
        ranking=ranking,
        summaries=tuple(summarise(shard, summarised) for shard in node.collection.shards),
        status=snapshot.status,
        communities=snapshot.subjects.all_named(),
    )

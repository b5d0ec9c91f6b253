"""A shard server as a searcher sees it, and a query's round trips to several of them."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from time import monotonic
from typing import Annotated, TypeVar

from pydantic import Field, TypeAdapter

from crawlrank.errors import CrawlrankError
from crawlrank.remote.client import Client, NoAnswerError
from crawlrank.remote.messages import Description, FrequencyCall, SearchCall, Table
from crawlrank.remote.tables import NoTableError
from crawlrank.search.answers import Answer, Profile, Respondent, Task
from crawlrank.search.rounds import Rounds
from crawlrank.search.statistics import Gathered, Smoothed, Statistics

T = TypeVar("T")

_ANSWER = TypeAdapter(Answer)
_FREQUENCIES = TypeAdapter(list[Annotated[float, Field(ge=0)]])


@dataclass
class RemoteNode:
    """One query's dealings with a server. Each call names the build that was described, and the server checks it."""

    client: Client
    server: str
    description: Description
    table: Table
    table_key: str
    timeout: float
    calls: int = 0

    @property
    def profile(self) -> Profile:
        return self.description.profile

    def summaries(self) -> Sequence[bytes]:
        return self.description.summaries

    def df(self, terms: Sequence[str]) -> Sequence[float]:
        call = FrequencyCall(build=self.description.build, terms=tuple(terms))
        return self._call("frequencies", call, _FREQUENCIES, monotonic() + self.timeout)

    def answer(self, task: Task, statistics: Statistics | None) -> Answer:
        call = SearchCall(
            build=self.description.build,
            task=task,
            table=self.table_key if isinstance(statistics, Smoothed) else None,
            gathered=statistics if isinstance(statistics, Gathered) else None,
        )
        deadline = monotonic() + self.timeout
        try:
            return self._call("search", call, _ANSWER, deadline)
        except NoTableError:
            return self._call("search", call.model_copy(update={"table": self.table}), _ANSWER, deadline)

    def _call(self, name: str, call: FrequencyCall | SearchCall, reply: TypeAdapter[T], deadline: float) -> T:
        self.calls += 1
        return self.client.call(self.server, name, call.to_bytes(), reply.validate_json, deadline)


class NobodyAnsweredError(Exception):
    pass


class ParallelRounds(Rounds):
    """Asks all servers at once. One that fails is noted in `failures` and asked no more, so it costs one deadline."""

    def __init__(self, nodes: Sequence[RemoteNode], threads: Executor, failures: dict[str, str]) -> None:
        super().__init__(nodes)
        self._all, self._threads, self._failures = nodes, threads, failures

    def ask(self, question: Callable[[Respondent], T]) -> list[T]:
        asked = [
            (node, self._threads.submit(question, node)) for node in self._all if node.server not in self._failures
        ]
        for node, future in asked:
            if isinstance(error := future.exception(), NoAnswerError | NoTableError | CrawlrankError):
                self._failures[node.server] = str(error) if isinstance(error, NoAnswerError) else "refused the call"
        self.trips = max(node.calls for node in self._all)
        answers = [future.result() for node, future in asked if node.server not in self._failures]
        self.nodes = [node for node in self._all if node.server not in self._failures]
        if not answers:
            raise NobodyAnsweredError
        return answers

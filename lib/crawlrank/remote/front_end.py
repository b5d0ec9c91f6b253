"""A backend that has no tables: it asks shard servers for all that the pages and the API show."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from time import monotonic
from typing import Any, TypeVar, cast

from crawlrank.errors import CrawlrankError
from crawlrank.remote.access import read_token
from crawlrank.remote.client import NoAnswerError, open_client, server_address
from crawlrank.remote.fleet import Fleet
from crawlrank.remote.messages import forms_of
from crawlrank.remote.node import NobodyAnsweredError, ParallelRounds
from crawlrank.remote.roster import ranking_difference
from crawlrank.remote.shard_server import OtherBuildError
from crawlrank.report.figures import Overview
from crawlrank.search.request import Request
from crawlrank.search.results import Results
from crawlrank.search.synonyms import read_synonyms
from crawlrank.search.topics import TopicCommunity
from crawlrank.settings import Settings
from crawlrank.settings.search import SearchSettings
from crawlrank.web.answers import Communities, CommunityRef, CommunityView, Page, Status, Topics
from crawlrank.web.app import THREADS
from crawlrank.web.backend import Backend, UnavailableError, joint_status

T = TypeVar("T")

_ATTEMPTS = 4
_TRIPS_TO_RENEW = 2
"""One to fetch the summaries, and one to send the table."""
_SCAN_PATIENCE = 10
"""What scans tables may take so many times as long as a search."""


class FrontEnd(Backend):
    def __init__(self, fleet: Fleet, threads: Executor) -> None:
        self._fleet, self._threads = fleet, threads

    def status(self) -> Status:
        roster = self._fleet.lineup.roster
        status = joint_status([each.status for each in roster.members.values()])
        silent = {server: str(why) for server, why in self._fleet.absent.items()}
        return status.model_copy(update={"missing": roster.missing(silent)})

    def health(self) -> Status:
        self._fleet.renew(self._fleet.lineup)
        return self.status()

    def search(self, request: Request) -> Results:
        trips, failures = 0, dict[str, str]()
        for _ in range(_ATTEMPTS):
            lineup = self._fleet.lineup
            rounds = ParallelRounds(lineup.nodes(), self._threads, failures)
            try:
                results = lineup.searcher.search(request, rounds)
            except OtherBuildError:
                self._fleet.suspect(failures)
                self._fleet.renew(lineup)
                trips += rounds.trips + _TRIPS_TO_RENEW
                continue
            except NobodyAnsweredError:
                raise _unavailable(failures) from None
            finally:
                self._fleet.suspect(failures)
            missing = lineup.roster.missing(failures)
            return results.model_copy(
                update={
                    "partial": bool(missing),
                    "missing": missing,
                    "shards_total": lineup.roster.shards_total(),
                    "round_trips": trips + rounds.trips,
                }
            )
        raise UnavailableError("The shard servers keep changing their builds: try again in a moment.")

    def page(self, page_id: int) -> Page | None:
        lineup, failures, elsewhere = self._fleet.lineup, dict[str, str](), dict[str, Page]()
        members = lineup.roster.members
        # Calls that are still out when the page is found must not hold the threads that searches need.
        threads = ThreadPoolExecutor(len(members))
        asked = {threads.submit(self._ask, server, Backend.page, page_id): server for server in members}
        threads.shutdown(wait=False)
        for future in as_completed(asked):
            try:
                if page := future.result():
                    if members[asked[future]].profile.index == lineup.first.profile.index:
                        return page
                    elsewhere[asked[future]] = page.model_copy(update={"community": None})
            except NoAnswerError as error:
                failures[asked[future]] = str(error)
        if elsewhere:
            return next(elsewhere[server] for server in members if server in elsewhere)
        if missing := lineup.roster.missing(failures):
            raise UnavailableError(f"The page may be in a shard that is missing: {missing[0]}")
        return None

    def named(self, communities: Sequence[int]) -> list[CommunityRef]:
        named = self._fleet.lineup.communities
        return [named[number] for number in communities if number in named]

    def overview(self) -> Overview:
        return self._ask_any(Backend.overview)

    def communities(self, offset: int, limit: int) -> Communities:
        return self._ask_any(Backend.communities, offset, limit)

    def community(self, number: int, limit: int) -> CommunityView | None:
        return self._ask_any(Backend.community, number, limit)

    def topics(self, offset: int, limit: int) -> Topics:
        return self._ask_any(Backend.topics, offset, limit)

    def given_topic(self, topic_id: str, limit: int) -> TopicCommunity | None:
        return self._ask_any(Backend.given_topic, topic_id, limit)

    def find_topic(self, description: str, limit: int) -> TopicCommunity:
        return self._ask_any(Backend.find_topic, description, limit)

    def refresh(self) -> None:
        self._fleet.check()

    def _ask_any(self, question: Callable[..., T], *arguments: Any) -> T:
        """Ask the servers of the first corpus in turn: each has all its tables."""
        lineup, failures = self._fleet.lineup, dict[str, str]()
        for server, each in lineup.roster.members.items():
            if each.profile.index == lineup.first.profile.index:
                try:
                    return self._ask(server, question, *arguments)
                except NoAnswerError as error:
                    failures[server] = str(error)
        raise _unavailable(failures or {lineup.lead[0]: "has the first corpus, and is left out"})

    def _ask(self, server: str, question: Callable[..., T], *arguments: Any) -> T:
        lineup, (given, result) = self._fleet.lineup, forms_of(question)
        deadline = monotonic() + _SCAN_PATIENCE * lineup.timeout
        try:
            body = given.dump_json(arguments)
            return cast(T, lineup.client.call(server, question.__name__, body, result.validate_json, deadline))
        except NoAnswerError:
            self._fleet.suspect([server])
            raise


@contextmanager
def open_front_end(urls: Sequence[str], settings: Settings, report: Callable[[str], None]) -> Iterator[FrontEnd]:
    servers = list(dict.fromkeys(map(server_address, urls)))
    synonyms = read_synonyms(settings.search.synonyms)
    # Every request and the check in the background can wait for all servers at once.
    with ThreadPoolExecutor(2 * THREADS * len(servers)) as threads, open_client(read_token()) as client:
        fleet = Fleet(servers, client, threads, settings.serve.shard_timeout, synonyms, report)
        own = settings.search.model_copy(update={"synonyms": None})
        difference = ranking_difference(own.model_dump(mode="json", exclude={"synonyms"}), fleet.lineup.first.ranking)
        if difference and own != SearchSettings():
            raise CrawlrankError(f"Shard servers rank by their own settings, so set these there: {difference}.")
        yield FrontEnd(fleet, threads)


def _unavailable(failures: Mapping[str, str]) -> UnavailableError:
    server, why = next(iter(failures.items()))
    return UnavailableError(f"No shard server answered ({server} {why}): try again in a moment.")

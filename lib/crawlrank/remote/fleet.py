"""A front end's servers: who takes part now, and the table that they have been sent."""

import threading
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from crawlrank.errors import CrawlrankError
from crawlrank.remote.client import Client, MismatchError, NoAnswerError
from crawlrank.remote.messages import Description, Table
from crawlrank.remote.node import RemoteNode
from crawlrank.remote.roster import Roster
from crawlrank.search.searcher import Searcher
from crawlrank.search.synonyms import Synonyms
from crawlrank.web.answers import CommunityRef

_SECONDS_BETWEEN_TRIES = 0.2


@dataclass(frozen=True)
class Lineup:
    """The servers as they were at one time, and all that follows from their descriptions. There is at least one."""

    roster: Roster
    client: Client
    timeout: float
    synonyms: Synonyms
    lead: tuple[str, Description]
    """The first server that has ever taken part. Its corpus stays the first while it is away."""

    @cached_property
    def table(self) -> tuple[Table, str]:
        table = self.roster.table()
        return table, table.key()

    @cached_property
    def searcher(self) -> Searcher:
        return Searcher(self.nodes(), self.synonyms, "smoothed", self.first.profile)

    @cached_property
    def communities(self) -> dict[int, CommunityRef]:
        return {each.community: each for each in self.first.communities}

    @property
    def first(self) -> Description:
        return self.lead[1]

    def nodes(self) -> list[RemoteNode]:
        members = self.roster.members.items()
        return [RemoteNode(self.client, server, each, *self.table, self.timeout) for server, each in members]


class Fleet:
    """Only servers in doubt are polled. The others need not be: each call names the build that it assumes."""

    def __init__(
        self,
        servers: Sequence[str],
        client: Client,
        threads: Executor,
        timeout: float,
        synonyms: Synonyms,
        report: Callable[[str], None],
    ) -> None:
        self._servers, self._client, self._threads, self._timeout = servers, client, threads, timeout
        self._report = report
        self._changing = threading.Lock()
        self._suspects: set[str] = set()
        self._found = self._first_descriptions()
        roster = Roster.of(self._found)
        self.absent = roster.absent
        """The servers that are left out. When all are, `lineup` stays the last that had any."""
        for server, why in self.absent.items():
            if isinstance(why, MismatchError) or not roster.members:
                raise CrawlrankError(f"The shard server {server} {why}.")
        for sentence in roster.missing({}):
            report(f"{sentence} Results are partial.")
        self.lineup = Lineup(roster, client, timeout, synonyms, next(iter(roster.members.items())))
        self._send_table(self.lineup)

    def suspect(self, servers: Iterable[str]) -> None:
        """One call that fails may be the query's fault, so a server is left out only if it then fails a check."""
        self._suspects.update(servers)

    def check(self) -> None:
        """Look at the servers that have failed or are left out."""
        doubted = [server for server in self._servers if server in self._suspects or server in self.absent]
        before = self._found
        if doubted:
            found = self._describe(doubted)
            self._suspects.difference_update(doubted)
            with self._changing:
                # A query may have learnt more while this waited for a slow server.
                self._take({server: each for server, each in found.items() if self._found[server] is before[server]})

    def renew(self, stale: Lineup) -> None:
        """Ask the members that are not in doubt what they have now, unless another query has just done so."""
        with self._changing:
            if self.lineup is stale:
                self._take(self._describe(list(stale.roster.members.keys() - self._suspects)))

    def _first_descriptions(self) -> dict[str, Description | NoAnswerError]:
        """Give servers that were started along with the front end a moment to come up."""
        patience = time.monotonic() + self._timeout
        found = self._describe(self._servers)
        while time.monotonic() < patience and (late := [s for s, each in found.items() if type(each) is NoAnswerError]):
            time.sleep(_SECONDS_BETWEEN_TRIES)
            found |= self._describe(late)
        return found

    def _describe(self, servers: Sequence[str]) -> dict[str, Description | NoAnswerError]:
        deadline = time.monotonic() + self._timeout

        def describe(server: str) -> Description | NoAnswerError:
            try:
                return self._client.call(server, "describe", b"", Description.model_validate_json, deadline)
            except NoAnswerError as error:
                return error
            except Exception:  # Whatever else a server does, the others must still be searched.
                return NoAnswerError("refused to describe itself")

        return dict(zip(servers, self._threads.map(describe, servers), strict=True))

    def _take(self, found: dict[str, Description | NoAnswerError]) -> None:
        self._found = self._found | found
        old, roster = self.lineup, Roster.of(self._found)
        for server, why in roster.absent.items():
            if str(why) != str(self.absent.get(server)):
                self._report(f"{server} {why}. It is left out.")
        for server, each in roster.members.items():
            if server in self.absent or each != old.roster.members[server]:
                self._report(f"{server} {'is back' if server in self.absent else 'has a new build'}.")
        if roster.members and (roster.members, roster.missing({})) != (old.roster.members, old.roster.missing({})):
            lead = min(next(iter(roster.members.items())), old.lead, key=lambda each: self._servers.index(each[0]))
            new = replace(old, roster=roster, lead=lead)
            self._send_table(new)
            self.lineup = new
        self.absent = roster.absent

    def _send_table(self, lineup: Lineup) -> None:
        """A server that misses the table now asks for it in a query."""
        body, deadline = lineup.table[0].to_bytes(), time.monotonic() + self._timeout

        def send(server: str) -> None:
            with suppress(NoAnswerError, CrawlrankError):
                self._client.call(server, "table", body, len, deadline)

        list(self._threads.map(send, lineup.roster.members.keys() - self._suspects))

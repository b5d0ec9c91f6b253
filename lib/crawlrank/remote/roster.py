"""Which servers can be searched as one, and what is missing from them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from crawlrank.remote.client import MismatchError, NoAnswerError
from crawlrank.remote.messages import Description, Table
from crawlrank.search.answers import Profile, stemming_difference
from crawlrank.search.statistics import Census

_SHARDS_NAMED = 20


@dataclass(frozen=True)
class Roster:
    members: Mapping[str, Description]
    absent: Mapping[str, NoAnswerError]
    """The other servers, and why they are left out."""

    @classmethod
    def of(cls, found: Mapping[str, Description | NoAnswerError]) -> "Roster":
        """Where servers disagree, most of them are right; at a tie, and for a shard served twice, the first is."""
        described = {server: each for server, each in found.items() if isinstance(each, Description)}
        ways = Counter(map(_way_of_scoring, described.values()))
        model = max(described, key=lambda server: ways[_way_of_scoring(described[server])], default="")
        members: dict[str, Description] = {}
        absent: dict[str, NoAnswerError] = {}
        for server, each in found.items():
            if isinstance(each, NoAnswerError):
                absent[server] = each
            elif conflict := _disagreement(each, described[model], model) or _overlap(each.profile, members):
                absent[server] = MismatchError(conflict)
            else:
                members[server] = each
        return cls(members, absent)

    def table(self) -> Table:
        """Give the same table for the same shards, in whatever order and on whatever servers."""
        census = Census.total([each.profile.census for each in self.members.values()])
        summaries = sorted(summary for each in self.members.values() for summary in each.summaries)
        return Table(census=census, summaries=tuple(summaries))

    def shards_total(self) -> int:
        return sum({each.profile.index: each.profile.shards_total for each in self.members.values()}.values())

    def missing(self, failures: Mapping[str, str]) -> tuple[str, ...]:
        """Say what an answer lacks, given the members that failed to give theirs."""
        return (
            *(
                f"{server} ({name_shards(each.profile.shards)}) {failures[server]}."
                for server, each in self.members.items()
                if server in failures
            ),
            *(f"{server} {why}." for server, why in self.absent.items()),
            *self._unserved(),
        )

    def _unserved(self) -> Iterator[str]:
        by_index = defaultdict[str, dict[str, Profile]](dict)
        for server, each in self.members.items():
            by_index[each.profile.index][server] = each.profile
        for profiles in by_index.values():
            server, first = next(iter(profiles.items()))
            if unserved := set(range(first.shards_total)).difference(*(each.shards for each in profiles.values())):
                yield f"No server has {name_shards(unserved)} of the corpus at {server}."


def name_shards(numbers: Iterable[int]) -> str:
    listed = sorted(numbers)
    more = f" and {len(listed) - _SHARDS_NAMED:,} more" if len(listed) > _SHARDS_NAMED else ""
    return f"shard{'s' * (len(listed) > 1)} {', '.join(map(str, listed[:_SHARDS_NAMED]))}{more}"


def ranking_difference(one: Mapping[str, Any], other: Mapping[str, Any]) -> str | None:
    """Name a setting on which two sections disagree, with both values."""
    ones, others = dict(_flat(one, "search")), dict(_flat(other, "search"))
    return next(
        (f"{key} is {value} against {others.get(key)}" for key, value in ones.items() if value != others.get(key)), None
    )


def _flat(section: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in section.items():
        yield from _flat(value, f"{prefix}.{key}") if isinstance(value, dict) else [(f"{prefix}.{key}", value)]


def _way_of_scoring(each: Description) -> tuple[object, str]:
    return each.profile.stemming, repr(each.ranking)


def _disagreement(each: Description, model: Description, model_server: str) -> str | None:
    if difference := stemming_difference(each.profile.stemming, model.profile.stemming):
        return f"has a corpus that was stemmed otherwise than that of {model_server}: {difference}"
    if difference := ranking_difference(each.ranking, model.ranking):
        return f"ranks otherwise than {model_server}: {difference}"
    return None


def _overlap(profile: Profile, members: Mapping[str, Description]) -> str | None:
    for server, other in members.items():
        if other.profile.index == profile.index and (shared := set(profile.shards) & set(other.profile.shards)):
            return f"serves {name_shards(shared)}, which {server} serves too: give each shard to one server"
    return None

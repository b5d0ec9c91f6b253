"""What a front end and a shard server send each other: JSON, checked against these types on arrival."""

import hashlib
from collections.abc import Callable
from functools import cache
from types import GenericAlias
from typing import Any, Self, get_type_hints

from pydantic import BaseModel, ConfigDict, TypeAdapter, model_validator

from crawlrank.search.answers import Profile, Task
from crawlrank.search.request import MAX_LIMIT, MAX_OFFSET
from crawlrank.search.statistics import Census, Gathered
from crawlrank.web.answers import CommunityRef, Status

PREFIX = "/shards/1/"
"""The number is raised when a message or a ranking formula changes, so that two releases never mix their scores."""

MAX_CALL_BYTES = 16 << 20
MAX_REPLY_BYTES = 64 << 20

OTHER_BUILD = 409
NO_TABLE = 424


class Message(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", ser_json_bytes="base64", val_json_bytes="base64")

    def to_bytes(self) -> bytes:
        return self.model_dump_json().encode()


class Description(Message):
    """All that a front end keeps of a server."""

    build: str
    """Changes with anything that could change a score: the corpus's files, the shards served, the settings."""
    profile: Profile
    ranking: dict[str, Any]
    summaries: tuple[bytes, ...]
    status: Status
    communities: tuple[CommunityRef, ...]
    """Their labels, so that a page of results takes no further call."""


class Table(Message):
    """The statistics of all the shards that one front end sees."""

    census: Census
    summaries: tuple[bytes, ...]

    def key(self) -> str:
        return hashlib.sha256(self.to_bytes()).hexdigest()


class FrequencyCall(Message):
    build: str
    terms: tuple[str, ...]


class SearchCall(Message):
    """A task, to be scored by a table (`smoothed`), by gathered frequencies (`two-pass`) or by neither (`local`)."""

    build: str
    task: Task
    table: Table | str | None = None
    """A table's key, or the table itself for a server that has said that it lacks it."""
    gathered: Gathered | None = None

    @model_validator(mode="after")
    def _can_be_answered(self) -> Self:
        if not 0 <= self.task.skip < self.task.depth <= MAX_OFFSET + MAX_LIMIT:
            raise ValueError("the depth is out of range")
        if self.gathered and not self.gathered.frequencies.keys() >= set(self.task.plan.terms()):
            raise ValueError("a term has no frequency")
        return self


@cache
def forms_of(question: Callable[..., Any]) -> tuple[TypeAdapter[Any], TypeAdapter[Any]]:
    """Give the JSON forms of a backend method's arguments and of its result."""
    *arguments, result = get_type_hints(question).values()
    together: Any = GenericAlias(tuple, tuple(arguments))
    return TypeAdapter(together), TypeAdapter(result)

"""Which captures the settings let in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crawlrank.arrays import Bools, mask
from crawlrank.corpus.parsed import RENDERED_PREFIX
from crawlrank.corpus.tables.table import TIMESTAMP
from crawlrank.page.urls import names_of, normalise

_BEFORE_HOST = re.compile(f"{RENDERED_PREFIX}?(?:https?://)?", re.IGNORECASE)


@dataclass(frozen=True)
class UrlSet:
    """Domains with their subdomains, and URL patterns in which `*` stands for any text."""

    domains: Sequence[str]
    patterns: Sequence[str]

    @property
    def rules(self) -> list[str]:
        return sorted({*(f"domain {name}" for name in self.domains), *(f"url {text}" for text in self.patterns)})

    def matches(self, captures: pa.Table) -> Bools:
        """Test captures by `host`, and by `url` both as recorded and in normal form, so that no spelling slips by."""
        found = np.zeros(len(captures), dtype=bool)
        if self.domains:
            listed = set(self.domains)
            hosts = [host for host in pc.unique(captures["host"]).drop_null().to_pylist() if listed & names_of(host)]
            found |= mask(pc.is_in(captures["host"], pa.array(hosts, pa.string())))
        if self.patterns:
            recorded = [_BEFORE_HOST.sub("", url or "") for url in captures["url"].to_pylist()]
            spellings = {each for pattern in self.patterns for each in _spellings(_BEFORE_HOST.sub("", pattern))}
            whole = pa.array([each for each in spellings if "*" not in each], pa.string())
            expression = "|".join(_expression(each) for each in sorted(spellings) if "*" in each)
            normal = [normalise(f"http://{url}") for url in recorded]
            # A page's routes go with it.
            for urls in (recorded, normal, [url and url.partition("#")[0] for url in normal]):
                found |= mask(pc.is_in(pa.array(urls, pa.string()), whole))
                if expression:
                    found |= mask(pc.match_substring_regex(pa.array(urls, pa.string()), f"^(?:{expression})$"))
        return found

    def matched_rules(self, captures: pa.Table) -> set[str]:
        captures = captures.filter(self.matches(captures))
        each = [*(UrlSet([name], ()) for name in self.domains), *(UrlSet((), [text]) for text in self.patterns)]
        return {rule for one in each if one.matches(captures).any() for rule in one.rules}


@dataclass(frozen=True)
class Choice:
    since: datetime | None
    until: datetime | None
    include: UrlSet
    exclude: UrlSet
    languages: Sequence[str]

    def in_period(self, captures: pa.Table) -> Bools:
        """A capture with no date is in no period, unless the period is all time."""
        inside = np.ones(len(captures), dtype=bool)
        if self.since:
            inside &= mask(pc.greater_equal(captures["captured_at"], pa.scalar(self.since, TIMESTAMP)))
        if self.until:
            inside &= mask(pc.less_equal(captures["captured_at"], pa.scalar(self.until, TIMESTAMP)))
        return inside

    def allows(self, captures: pa.Table) -> Bools:
        allowed = ~self.exclude.matches(captures)
        return allowed & self.include.matches(captures) if self.include.rules else allowed

    def speaks(self, captures: pa.Table) -> Bools:
        if not self.languages:
            return np.ones(len(captures), dtype=bool)
        return mask(pc.is_in(captures["lang"], pa.array(self.languages, pa.string())))


def _spellings(pattern: str) -> set[str]:
    """A session or tracking parameter is no part of a normal form, so a `*` that goes with it must not widen it."""
    normal = normalise(f"http://{pattern}") if "/" in pattern or "*" not in pattern else None
    return {pattern, normal} if normal and normal.count("*") == pattern.count("*") else {pattern}


def _expression(pattern: str) -> str:
    return ".*".join(map(re.escape, pattern.split("*")))

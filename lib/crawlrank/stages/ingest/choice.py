"""Which captures the settings let in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crawlrank.arrays import Bools, mask
from crawlrank.corpus.tables.table import TIMESTAMP
from crawlrank.page.urls import address

_BEFORE_HOST = r"(?:urn:text(?:Final)?:)?(?:https?://)?(?:www\.)?"


@dataclass(frozen=True)
class UrlSet:
    """Domains with their subdomains, and URL patterns in which `*` stands for any text."""

    domains: Sequence[str]
    patterns: Sequence[str]

    @property
    def rules(self) -> list[str]:
        return sorted({*(f"domain {name}" for name in self.domains), *(f"url {text}" for text in self.patterns)})

    def matches(self, captures: pa.Table) -> Bools:
        """Test captures by their `host`, `page_id` and `url`, so that every spelling of an address is caught."""
        found = np.zeros(len(captures), dtype=bool)
        if self.domains:
            listed = set(self.domains)
            hosts = [host for host in pc.unique(captures["host"]).drop_null().to_pylist() if listed & _parents(host)]
            found |= mask(pc.is_in(captures["host"], pa.array(hosts, pa.string())))
        bare = [re.sub(f"(?i)^{_BEFORE_HOST}", "", pattern) for pattern in self.patterns]
        if ids := [own.page_id for text in bare if "*" not in text and (own := address(f"http://{text}"))]:
            found |= mask(pc.is_in(captures["page_id"], pa.array(ids, pa.int64())))
        if expressions := [_expression(spelling) for text in bare if "*" in text for spelling in _spellings(text)]:
            found |= mask(
                pc.match_substring_regex(captures["url"], f"^(?i:{_BEFORE_HOST})(?:{'|'.join(expressions)})$")
            )
        return found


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


def _parents(host: str) -> set[str]:
    labels = host.split(".")
    return {".".join(labels[start:]) for start in range(len(labels))}


def _spellings(pattern: str) -> set[str]:
    """Archives record an international address either as it is typed or as it is sent."""
    sent = address(f"http://{pattern}") if "/" in pattern else None
    return {pattern, unquote(pattern), sent.url.removeprefix("http://") if sent else pattern}


def _expression(pattern: str) -> str:
    host, slash, path = (".*".join(map(re.escape, piece.split("*"))) for piece in pattern.partition("/"))
    return f"(?i:{host})(?::80|:443)?{slash}{path}"

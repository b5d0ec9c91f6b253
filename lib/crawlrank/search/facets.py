"""Counting results by host, language and community."""

from collections import Counter
from collections.abc import Iterable, Sequence

import pyarrow as pa

from crawlrank._native import Matches, PageCodes
from crawlrank.search.results import Facets, FacetValue
from crawlrank.search.signals import Signals

SHOWN = 10
SENT = 100
"""A node gives more values than are shown, which keeps the bounds of a merged list tight."""


class FacetCounter:
    def __init__(self, signals: Signals) -> None:
        self._columns = (signals.collection.hosts, signals.collection.langs, signals.communities)
        self._codes = [PageCodes(pa.array(column.codes, pa.uint32())) for column in self._columns]

    def count(self, matches: Matches) -> Facets:
        counted = zip(self._columns, matches.count_by(self._codes, SENT + 1), strict=True)
        hosts, languages, communities = (_named(column.names, counts) for column, counts in counted)
        return Facets(hosts=hosts, languages=languages, communities=communities)


def merge_facets(parts: Sequence[Facets]) -> Facets:
    return Facets(**{name: _merge(getattr(part, name) for part in parts) for name in Facets.model_fields})


def _named(names: Sequence[str], counts: Iterable[tuple[int, int]]) -> tuple[FacetValue, ...]:
    return tuple(FacetValue(value=names[code], count=count) for code, count in counts if names[code])[:SENT]


def _merge(lists: Iterable[Sequence[FacetValue]]) -> tuple[FacetValue, ...]:
    """A value that a full list leaves out counts there as much as the last, so no sum is too low."""
    counts, floors = Counter[str](), 0
    for values in lists:
        floor = values[-1].count if len(values) == SENT else 0
        counts.update({each.value: each.count - floor for each in values})
        floors += floor
    commonest = sorted(counts, key=lambda value: (-counts[value], value))[:SHOWN]
    return tuple(FacetValue(value=value, count=counts[value] + floors) for value in commonest)

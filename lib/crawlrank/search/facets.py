"""Counting results by host, language and community."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from crawlrank.index.shard import Coded
from crawlrank.search.folding import Matches
from crawlrank.search.results import Facets, FacetValue
from crawlrank.search.signals import Signals

SHOWN = 10
SENT = 100
"""A node gives more values than are shown, which keeps the bounds of a merged list tight."""


def count_facets(signals: Signals, matches: Matches) -> Facets:
    return Facets(
        hosts=_count(signals.collection.hosts, matches),
        languages=_count(signals.collection.langs, matches),
        communities=_count(signals.communities, matches),
    )


def merge_facets(parts: Sequence[Facets]) -> Facets:
    return Facets(**{name: _merge(getattr(part, name) for part in parts) for name in Facets.model_fields})


def _count(column: Coded, matches: Matches) -> tuple[FacetValue, ...]:
    counts = matches.count_by(column.codes)
    commonest = np.argsort(-counts, kind="stable")[: SENT + 1].tolist()
    values = (FacetValue(value=column.names[code], count=counts.item(code)) for code in commonest)
    return tuple(value for value in values if value.value and value.count)[:SENT]


def _merge(lists: Iterable[Sequence[FacetValue]]) -> tuple[FacetValue, ...]:
    """A value that a full list leaves out counts there as much as the last, so no sum is too low."""
    counts, floors = Counter[str](), 0
    for values in lists:
        floor = values[-1].count if len(values) == SENT else 0
        counts.update({each.value: each.count - floor for each in values})
        floors += floor
    commonest = sorted(counts, key=lambda value: (-counts[value], value))[:SHOWN]
    return tuple(FacetValue(value=value, count=counts[value] + floors) for value in commonest)

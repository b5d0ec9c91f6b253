"""Counting results by host and by language."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from crawlrank.arrays import Ints, run_starts
from crawlrank.index.shard import Coded
from crawlrank.search.collection import Collection
from crawlrank.search.results import Facets, FacetValue

SHOWN = 10


def count_facets(collection: Collection, pages: Ints, groups: Ints | None) -> Facets:
    """Count a folded group once for each host and language that it has a matching page in."""
    return Facets(hosts=_count(collection.hosts, pages, groups), languages=_count(collection.langs, pages, groups))


def merge_facets(parts: Sequence[Facets]) -> Facets:
    return Facets(hosts=_merge(part.hosts for part in parts), languages=_merge(part.languages for part in parts))


def _count(column: Coded, pages: Ints, groups: Ints | None) -> tuple[FacetValue, ...]:
    codes = column.codes[pages]
    if groups is not None:
        pairs = np.sort(codes * len(groups) + groups[pages])
        codes = pairs[run_starts(pairs)] // len(groups)
    counts = np.bincount(codes)
    commonest = np.argsort(-counts, kind="stable")[: SHOWN + 1].tolist()
    values = (FacetValue(value=column.names[code], count=counts.item(code)) for code in commonest)
    return tuple(value for value in values if value.value and value.count)[:SHOWN]


def _merge(lists: Iterable[Sequence[FacetValue]]) -> tuple[FacetValue, ...]:
    counts = sum((Counter({each.value: each.count for each in values}) for values in lists), Counter[str]())
    commonest = sorted(counts, key=lambda value: (-counts[value], value))[:SHOWN]
    return tuple(FacetValue(value=value, count=counts[value]) for value in commonest)

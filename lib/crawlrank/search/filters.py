"""Conditions on a page's properties: its site, language, community and date."""

from collections.abc import Iterable, Sequence

import numpy as np

from crawlrank.arrays import Bools
from crawlrank.index.shard import Coded
from crawlrank.page.urls import names_of
from crawlrank.search.query import Filter
from crawlrank.search.signals import Signals


def passing(filters: Sequence[Filter], signals: Signals) -> Bools:
    """Tell which pages pass. Sites are alternatives, as are languages and communities; all else must hold together."""
    collection = signals.collection
    passed = np.ones(len(collection), dtype=bool)
    for field, negated in {(each.field, each.negated) for each in filters}:
        values = {each.value for each in filters if (each.field, each.negated) == (field, negated)}
        if field == "site":
            passed &= (
                _by_page(collection.hosts, (bool(values & names_of(host)) for host in collection.hosts.names))
                != negated
            )
        elif field in ("lang", "community"):
            column = collection.langs if field == "lang" else signals.communities
            passed &= _by_page(column, (name in values for name in column.names)) != negated
        elif (field == "after") != negated:
            passed &= collection.captured_at >= np.datetime64(max(values))
        else:
            passed &= collection.captured_at < np.datetime64(min(values))
    return passed


def _by_page(column: Coded, by_name: Iterable[bool]) -> Bools:
    return np.fromiter(by_name, dtype=bool)[column.codes]

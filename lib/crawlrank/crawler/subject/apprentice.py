"""Learning, from the pages that links led to, which links are worth following.

Each fetched page is an example: the clues of the links to it, and how much better or worse it was than the mean.
"""

from array import array
from collections import Counter
from enum import IntEnum, auto

import numpy as np

from crawlrank.arrays import Floats, Ints
from crawlrank.crawler.subject.clues import anchor_places, clues_of
from crawlrank.crawler.subject.critic import Critic
from crawlrank.crawler.subject.sparse import Cells, known, sums, unit
from crawlrank.crawler.subject.topic import Reading, Topic

_DESCRIBED_LINKS = 8
"""Of the links to one URL, the first so many are read for clues."""
_WORDS_WEIGHT = 0.5
"""In the profile, against the fetched pages. A seed may be a directory of all subjects."""
_DOUBT = 2
"""A term or trait is judged as if it had also led to so many average pages."""


class Signal(IntEnum):
    SUPPORT = 0
    HUBS = auto()
    NAME_IS_TOPIC = auto()
    NAME_FITS = auto()
    NAME_PAID = auto()
    CONTEXT_IS_TOPIC = auto()
    CONTEXT_FITS = auto()
    CONTEXT_PAID = auto()
    TRAITS_PAID = auto()
    DETAIL = auto()
    FAME_PAID = auto()


class Apprentice:
    def __init__(self, topic: Topic, critic: Critic) -> None:
        self._topic, self._critic = topic, critic
        self._page_ids = array("i")
        self._links, self._names, self._contexts, self._traits = Cells(), Cells(), Cells(), Cells()
        self._trait_numbers: dict[str, int] = {}
        self._described: Counter[int] = Counter()
        self._rules: list[tuple[Signal, Cells, Floats]] = []
        self._totals = np.zeros((len(Signal), 0))
        self._in_links = np.zeros(0)
        self._fame = np.zeros(0)
        self.size = 0
        """All ids met are below this."""

    def add(self, page: Reading) -> None:
        """Take in the links of the page that the critic saw last."""
        tables = (self._names, self._contexts, self._traits)
        starts = {table: len(table) for table in tables}
        targets = [link.id for link in page.links]
        self._links.add(targets, [len(self._page_ids)] * len(targets), [1] * len(targets))
        self._page_ids.append(page.id)
        self._make_room(max([page.id, *targets]) + 1)
        for link, place in zip(page.links, anchor_places(page), strict=True):
            if self._described[link.id] < _DESCRIBED_LINKS:
                self._described[link.id] += 1
                name, context, traits = clues_of(link, place, page, self._topic.vocabulary)
                numbers = [self._trait_numbers.setdefault(trait, len(self._trait_numbers)) for trait in traits]
                for table, row in zip(tables, (name, context, numbers), strict=True):
                    table.add_row(link.id, row)
                self._totals[Signal.DETAIL, link.id] += np.log(min(len(name), 4) + 0.5)
        self._in_links[targets] += 1
        self._totals[Signal.SUPPORT, targets] += self._critic.beliefs[-1]
        for signal, table, weights in self._rules:
            rows, columns, values = table.since(starts[table])
            np.add.at(self._totals[signal], rows, np.multiply(values, known(weights, columns)))

    def review(self) -> None:
        """Learn from all pages, as the critic now judges them."""
        beliefs, size, terms = np.array(self._critic.beliefs), self.size, len(self._topic.vocabulary)
        in_links = self._in_links[:size]
        fetched, surprise = np.zeros(size), np.zeros(size)
        fetched[self._page_ids] = 1
        surprise[self._page_ids] = beliefs - beliefs.sum() / (len(beliefs) + 3)
        each_link = 1 / np.clip(in_links, 1, _DESCRIBED_LINKS)

        def paid(table: Cells, count: int) -> Floats:
            return table.column_sums(surprise * each_link, count) / (
                table.column_sums(fetched * each_link, count) + _DOUBT
            )

        query, rarity = unit(self._topic.query()), np.sqrt(self._topic.vocabulary.idf())
        profile = unit(self._critic.profile) + _WORDS_WEIGHT * query
        self._rules = [
            (Signal.NAME_IS_TOPIC, self._names, query),
            (Signal.NAME_FITS, self._names, profile),
            (Signal.NAME_PAID, self._names, paid(self._names, terms)),
            (Signal.CONTEXT_IS_TOPIC, self._contexts, query),
            (Signal.CONTEXT_FITS, self._contexts, profile * rarity),
            (Signal.CONTEXT_PAID, self._contexts, paid(self._contexts, terms)),
            (Signal.TRAITS_PAID, self._traits, paid(self._traits, len(self._trait_numbers))),
        ]
        for signal, table, weights in self._rules:
            rows, columns, values = table.since()
            self._totals[signal, :size] = sums(rows, values * weights[columns], size)

        targets, parents, _ = self._links.since()
        hubs = self._links.column_sums(surprise / np.sqrt(np.maximum(in_links, 1)), len(beliefs))
        self._totals[Signal.HUBS, :size] = sums(targets, hubs[parents], size)
        self._totals[Signal.SUPPORT, :size] = sums(targets, beliefs[parents], size)
        fame = _fame(in_links)
        self._fame = sums(fame, surprise, 0) / (sums(fame, fetched, 0) + _DOUBT)

    def signals(self, ids: Ints) -> Floats:
        """Give a row for each signal, and a column for each URL."""
        totals, in_links = self._totals[:, ids], np.maximum(self._in_links[ids], 1)
        signals: Floats = totals / np.minimum(in_links, _DESCRIBED_LINKS)
        signals[Signal.SUPPORT] = np.log(totals[Signal.SUPPORT] + 0.05)
        signals[Signal.HUBS] = totals[Signal.HUBS] / np.sqrt(in_links)
        signals[Signal.FAME_PAID] = known(self._fame, _fame(in_links))
        return signals

    def unfetched(self) -> Ints:
        is_open = self._in_links[: self.size] > 0
        is_open[self._page_ids] = False
        return np.flatnonzero(is_open)

    def _make_room(self, size: int) -> None:
        self.size = max(self.size, size)
        if (missing := size - len(self._in_links)) > 0:
            self._in_links = np.pad(self._in_links, (0, missing + size // 2))
            self._totals = np.pad(self._totals, ((0, 0), (0, missing + size // 2)))


def _fame(in_links: Floats) -> Ints:
    return np.log2(np.maximum(in_links, 1)).astype(int)

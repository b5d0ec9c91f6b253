"""Learning, from the pages that links led to, which links are worth following.

Each fetched page is an example: the clues of the links to it, and how much better or worse it was than the mean.
"""

from array import array
from collections.abc import Hashable
from enum import IntEnum, auto
from itertools import compress

import numpy as np

from crawlrank.arrays import Floats, Ints
from crawlrank.crawler.subject.clues import anchor_places, clues_of
from crawlrank.crawler.subject.critic import Critic
from crawlrank.crawler.subject.sparse import Cells, known, sums, unit
from crawlrank.crawler.subject.topic import Reading, Topic

_DESCRIBED_LINKS = 8
"""Of the links to one URL, the first so many are read for clues."""
_WORDS_WORTH = 2
"""In the profile, the topic's words count as so many good pages. A first seed may be a directory of all subjects."""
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
        self._trait_numbers: dict[Hashable, int] = {}
        self._rules: list[tuple[Signal, Cells, Floats]] = []
        self._totals = np.zeros((len(Signal), 0))
        self._in_links = np.zeros(0)
        self._fame = np.zeros(0)
        self.size = 0
        """All ids met are below this."""

    def add(self, page: Reading) -> None:
        """Take in the links of the page that the critic saw last."""
        starts = {table: len(table) for table in (self._names, self._contexts, self._traits)}
        targets = np.array([link.id for link in page.links], int)
        self._links.add(targets, len(self._page_ids), 1)
        self._page_ids.append(page.id)
        self._make_room(int(targets.max(initial=page.id)) + 1)
        is_described = (self._in_links[targets] < _DESCRIBED_LINKS).tolist()
        described = list(compress(zip(page.links, anchor_places(page), strict=True), is_described))
        ids = [link.id for link, _ in described]
        clues = [clues_of(link, place, page, self._topic.vocabulary) for link, place in described]
        numbers = self._trait_numbers
        self._names.add_rows(ids, [each.name for each in clues])
        self._contexts.add_rows(ids, [each.context for each in clues])
        self._traits.add_rows(
            ids, [[numbers.setdefault(trait, len(numbers)) for trait in each.traits] for each in clues]
        )
        self._totals[Signal.DETAIL, ids] += np.log(np.minimum([len(each.name) for each in clues], 4) + 0.5)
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
        surprise[self._page_ids] = beliefs - beliefs.mean()
        each_link = 1 / np.clip(in_links, 1, _DESCRIBED_LINKS)

        def paid(table: Cells, count: int) -> Floats:
            matrix = table.matrix(size, count)
            gains: Floats = np.atleast_1d((surprise * each_link) @ matrix / ((fetched * each_link) @ matrix + _DOUBT))
            return gains

        query, rarity = unit(self._topic.query()), np.sqrt(self._topic.vocabulary.idf())
        profile = unit(self._critic.profile) + query * min(1, _WORDS_WORTH / beliefs.sum())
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
            self._totals[signal, :size] = table.matrix(size, len(weights)) @ weights

        links = self._links.matrix(size, len(beliefs))
        self._totals[Signal.HUBS, :size] = links @ np.atleast_1d((surprise / np.sqrt(np.maximum(in_links, 1))) @ links)
        self._totals[Signal.SUPPORT, :size] = links @ beliefs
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

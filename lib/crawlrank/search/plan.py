"""A query as the shards get it: analysed once, and plain data, so that it can cross a network."""

from dataclasses import dataclass
from typing import NamedTuple

from crawlrank.search.query import Filter, Occur


class Stem(NamedTuple):
    """A term of the index, and the stemmers of the pages that it may match."""

    term: str
    stemmers: frozenset[str]


class Word(NamedTuple):
    """A query word, with its stem under each stemmer of the corpus."""

    text: str
    stems: tuple[Stem, ...]


Group = tuple[Word, ...]
"""A query word followed by its synonyms."""


class Phrase(NamedTuple):
    """One or more words that a page holds side by side."""

    groups: tuple[Group, ...]
    in_title: bool = False
    breaks: tuple[int, ...] = ()
    """The rows of `groups` at which a new piece starts. The page must hold every piece, but anywhere."""


class Condition(NamedTuple):
    """Phrases of which a page should, must or must not hold one."""

    occur: Occur
    options: tuple[Phrase, ...]


class Weighted(NamedTuple):
    group: Group
    weight: float


class Placed(NamedTuple):
    """A word that is scored, and its place among all the words of the query."""

    group: Group
    place: int


class Pair(NamedTuple):
    """Two query words, the second `gap` words after the first."""

    first: Group
    second: Group
    gap: int


MAX_PAIRS = 64
APART = 100
"""The gap between words that are not to be paired, such as the two sides of an OR."""


@dataclass(frozen=True)
class Plan:
    """Conditions and filters decide which pages match; weighted words and their sequence decide the scores."""

    conditions: tuple[Condition, ...]
    filters: tuple[Filter, ...]
    words: tuple[Weighted, ...]
    sequence: tuple[Placed, ...]
    pair_weight: float = 1
    warnings: tuple[str, ...] = ()
    added: int = 0
    """How many of the last `words` were added by feedback, and not asked for."""

    def terms(self) -> list[str]:
        """List the terms whose frequencies scoring will ask for."""
        return sorted({stem.term for group, _ in self.words for word in group for stem in word.stems})

    def pairs(self, neighbours: int, max_gap: int) -> list[Pair]:
        """Pair each scored word with the next `neighbours` ones, as far as they lie within `max_gap` words."""
        pairs = (
            Pair(first.group, second.group, second.place - first.place)
            for row, first in enumerate(self.sequence)
            for second in self.sequence[row + 1 : row + 1 + neighbours]
            if first.group != second.group and second.place - first.place <= max_gap
        )
        return list(dict.fromkeys(pairs))[:MAX_PAIRS]


def label(group: Group) -> str:
    return " OR ".join(word.text for word in group)

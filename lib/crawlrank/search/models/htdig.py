"""ht://Dig's location weights, with the extensions of Berrada and Harkik (2007). It uses no collection statistics."""

from functools import reduce

import numpy as np

from crawlrank.arrays import Floats, Ints, run_starts
from crawlrank.index.layout import KIND_MASK, Field, Kind
from crawlrank.search.plan import Group, Plan, label
from crawlrank.search.postings import PAGE_SHIFT, Reader, places
from crawlrank.search.scoring import Part, Scoring
from crawlrank.search.statistics import Statistics
from crawlrank.settings.search import HtdigSettings

PAGE_SIZE = 1_000
"""A location is a word's place in the text, scaled to 0-999. What is not in the text stands at 0."""


class Htdig:
    def __init__(self, settings: HtdigSettings) -> None:
        self._settings = settings
        self._factors = np.zeros(len(Kind))
        self._factors[Kind.BODY] = settings.text_factor
        self._factors[Kind.H1 : Kind.H6 + 1] = settings.heading_factors
        self._factors[Kind.TITLE] = settings.title_factor
        self._factors[Kind.ANCHOR] = settings.anchor_factor
        self._factors[Kind.DESCRIPTION] = settings.meta_description_factor

    def score(self, plan: Plan, reader: Reader, statistics: Statistics) -> Scoring:
        parts = [
            Part(part.name, part.pages, part.values * weight)
            for group, weight in plan.words
            for part in self._word_parts(group, reader)
        ]
        groups = list(dict.fromkeys(placed.group for placed in plan.sequence))
        if len(groups) > 1 and self._settings.density_factor:
            pages, distances = self._distances(groups, reader)
            parts.append(
                Part("density", pages, plan.pair_weight * self._settings.density_factor * _closeness(distances))
            )
        return Scoring(parts)

    def _word_parts(self, group: Group, reader: Reader) -> list[Part]:
        settings, pages, name = self._settings, reader.postings(group).pages, label(group)
        found = reader.occurrences(group, pages)
        rows, kinds = pages.searchsorted(found >> PAGE_SHIFT), found & KIND_MASK
        in_text = kinds < Kind.TITLE
        locations = np.floor(_locations(found, reader)) * in_text
        weights = np.bincount(rows, np.floor((PAGE_SIZE - locations) * self._factors[kinds]), len(pages))
        keywords = np.minimum(reader.tf(group)[:, Field.KEYWORDS], settings.max_keyword_repeats).astype(np.float64)

        rows, locations = rows[in_text], locations[in_text]
        counts = np.bincount(rows, minlength=len(pages))
        centres = np.bincount(rows, locations, len(pages)) / np.maximum(counts, 1)
        spreads = np.bincount(rows, np.abs(locations - centres[rows]), len(pages)).astype(np.float64)
        return [
            Part(name, pages, weights + keywords * int(PAGE_SIZE * settings.meta_keywords_factor)),
            Part(f"{name} as a keyword", pages, keywords * settings.keyword_factor),
            Part(f"{name} clustered", pages, settings.dispersion_factor * _closeness(spreads) * (counts > 0)),
        ]

    def _distances(self, groups: list[Group], reader: Reader) -> tuple[Ints, Floats]:
        """Give the pages whose text has all the words, and how far apart those are, in locations."""
        in_text = {group: reader.tf(group)[:, [Field.BODY, Field.HEADINGS]].any(axis=1) for group in groups}
        pages = reduce(np.intersect1d, (reader.postings(group).pages[in_text[group]] for group in groups))
        if not len(pages):
            return pages, np.zeros(0)
        everywhere = (reader.occurrences(group, pages) for group in groups)
        found = [each[each & KIND_MASK < Kind.TITLE] for each in everywhere]
        if self._settings.density_from == "centres":
            centres = np.array([_centres(each, reader) for each in found])
            ordered = self._settings.density_ordered
            return pages, np.abs(np.diff(centres, axis=0)).sum(axis=0) if ordered else np.ptp(centres, axis=0)
        starts, ends = _chains(found) if self._settings.density_ordered else _windows(found)
        whole = starts >> PAGE_SHIFT == ends >> PAGE_SHIFT
        starts, ends = starts[whole], ends[whole]
        distances = np.full(len(pages), np.inf)
        np.minimum.at(
            distances, pages.searchsorted(starts >> PAGE_SHIFT), _locations(ends, reader) - _locations(starts, reader)
        )
        return pages, distances


def _closeness(distances: Floats) -> Floats:
    return np.maximum(1 - distances / PAGE_SIZE, 0)


def _locations(occurrences: Ints, reader: Reader) -> Floats:
    owners, lengths = occurrences >> PAGE_SHIFT, reader.collection.lengths
    text_words = lengths[:, Field.BODY][owners] + lengths[:, Field.HEADINGS][owners]
    locations: Floats = places(occurrences) * PAGE_SIZE / np.maximum(text_words, 1)
    return locations


def _centres(occurrences: Ints, reader: Reader) -> Floats:
    starts = run_starts(occurrences >> PAGE_SHIFT)
    return np.add.reduceat(np.floor(_locations(occurrences, reader)), starts) / np.diff(starts, append=len(occurrences))


def _next(occurrences: Ints, after: Ints) -> Ints:
    """Give the first occurrence from each of `after` on, which may lie in a later page or beyond all."""
    return np.append(occurrences, 1 << 62)[occurrences.searchsorted(after)]


def _chains(found: list[Ints]) -> tuple[Ints, Ints]:
    """From each occurrence of the first word, walk to the next of the second, and so on."""
    return found[0], reduce(lambda ends, following: _next(following, ends), found[1:], found[0])


def _windows(found: list[Ints]) -> tuple[Ints, Ints]:
    """From each possible start, reach as far as it takes to meet all the words.

    The shortest window holds the rarest word, so it starts at some word's last occurrence up to one of that.
    """
    rarest = min(found, key=len)
    lasts = [each.take(each.searchsorted(rarest, side="right") - 1, mode="clip") for each in found]
    starts = np.sort(np.concatenate(lasts))
    starts = starts[run_starts(starts)]
    return starts, reduce(np.maximum, (_next(each, starts) for each in found))

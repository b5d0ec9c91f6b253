"""The stretch of a page that best shows why it matched. It is chosen from positions, so a long page costs little."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from crawlrank.arrays import Ints
from crawlrank.index.layout import KIND_BITS, KIND_MASK, Kind
from crawlrank.index.shard import Shard
from crawlrank.search.plan import Plan
from crawlrank.search.postings import PAGE_SHIFT, Reader, places
from crawlrank.text.stems import Stemming, stem_words
from crawlrank.text.words import Span, is_unspaced, word_spans

MAX_CHARACTERS = 240
_WINDOW = 24
"""The query's words count as shown together if they lie within so many words."""
_LEAD = 10
"""So many words before the first match are searched for the start of its sentence."""
_READ = 240
"""So many words are enough to fill a snippet, even if each is one character."""
_WORDS_TRIED = 12
_OCCURRENCES_TRIED = 500
_SENTENCE_END = re.compile(r"\n|[.!?]\s|[。！？]")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Snippet(NamedTuple):
    text: str
    highlights: tuple[tuple[int, int], ...]


@cache
def _term_function(stemmer: str, stemming: Stemming) -> Callable[[str], str]:
    return lru_cache(maxsize=20_000)(lambda word: stem_words([word], stemmer, stemming)[0])


@dataclass(frozen=True)
class _Marker:
    """Tells which words of one page are the query's."""

    shard: Shard
    stemmer: str
    terms: frozenset[str]

    def marked(self, spans: list[Span]) -> list[tuple[int, int]]:
        found, term_of = [], _term_function(self.stemmer, self.shard.stemming)
        for word, start, end in spans:
            if (term := term_of(word)) in self.terms:
                found.append((start, end))
            elif len(term) == end - start == 2 and not self.terms.isdisjoint(term) and is_unspaced(term):
                found += [(start + at, start + at + 1) for at in (0, 1) if term[at] in self.terms]
        return found


def make_snippets(plan: Plan, reader: Reader, pages: Sequence[int]) -> list[Snippet]:
    """Show the passage with most of the query's words; failing that the description, or the start of the text."""
    groups = list(dict.fromkeys(placed.group for placed in plan.sequence))
    stems = {stem for group in groups for word in group for stem in word.stems}
    ascending = np.array(sorted(pages), dtype=np.int64)
    found = [reader.occurrences(group, ascending) for group in groups]
    found = [each[each & KIND_MASK < Kind.TITLE] for each in found]
    limits = np.array([pages, [page + 1 for page in pages]], dtype=np.int64).T << PAGE_SHIFT
    stretches = [each.searchsorted(limits).tolist() for each in found]
    snippets = []
    for page, *own_stretches in zip(pages, *stretches, strict=True):
        shard, ordinal = reader.collection.home(page)
        stemmer = shard.stemmers.names[shard.stemmers.codes.item(ordinal)]
        marker = _Marker(shard, stemmer, frozenset(term for term, stemmers in stems if stemmer in stemmers))
        if own := [each[a:b][:_OCCURRENCES_TRIED] for each, (a, b) in zip(found, own_stretches, strict=True) if a < b]:
            snippets.append(_around(_best_place(own[:_WORDS_TRIED]), ordinal, marker))
        else:
            text = shard.value("description", ordinal) or shard.passage(ordinal, 0, _READ)[0]
            snippets.append(_trimmed(text, marker, cut_before=False))
    return snippets


def _best_place(found: list[Ints]) -> int:
    """Pick the first occurrence that most other words follow closely. Running text beats a heading."""
    occurrences = np.concatenate(found)
    occurrences.sort()
    following = np.array([each.take(each.searchsorted(occurrences & ~KIND_MASK), mode="clip") for each in found])
    # Where a word does not come again, its distance is negative: as an unsigned number, that is far away.
    distances = ((following >> KIND_BITS) - (occurrences >> KIND_BITS)).view(np.uint64)
    merits = ((distances < _WINDOW) + 0.5 * (distances < len(found))).sum(axis=0)
    merits += 0.3 * (occurrences & KIND_MASK == Kind.BODY.value)
    return int(places(occurrences[merits.argmax()]))


def _around(place: int, ordinal: int, marker: _Marker) -> Snippet:
    text, first_place = marker.shard.passage(ordinal, max(place - _LEAD, 0), place + _READ)
    spans = _spans_up_to(text, place - first_place)
    match = spans[-1]
    lead = [span for span in spans[-_LEAD - 1 :] if match.start - span.start <= MAX_CHARACTERS // 3]
    ends = list(_SENTENCE_END.finditer(text, max(lead[0].start - 2, 0), match.start))
    if ends or (first_place == 0 and lead[0] is spans[0]):
        start = ends[-1].end() if ends else 0
        if match.start - start <= MAX_CHARACTERS // 2:
            return _trimmed(text[start:], marker, cut_before=False)
    return _trimmed(text[lead[len(lead) // 2].start :], marker, cut_before=True)


def _spans_up_to(text: str, word: int) -> list[Span]:
    """Give the spans up to a word's, reading little more of the text than that takes."""
    size = 8 * (word + 3)
    while len(spans := word_spans(text[:size])) <= word + 1 and size < len(text):
        size *= 2
    return spans[: word + 1]


def _trimmed(text: str, marker: _Marker, *, cut_before: bool) -> Snippet:
    text = ("… " if cut_before else "") + " ".join(_CONTROLS.sub(" ", text[: 2 * MAX_CHARACTERS]).split())
    if len(text) > MAX_CHARACTERS:
        space = text.rfind(" ", MAX_CHARACTERS * 3 // 4, MAX_CHARACTERS - 1)
        text = text[: space if space > 0 else MAX_CHARACTERS - 2] + " …"
    highlights: list[tuple[int, int]] = []
    for start, end in marker.marked(word_spans(text)):
        if highlights and start <= highlights[-1][1]:
            highlights[-1] = (highlights[-1][0], max(end, highlights[-1][1]))
        else:
            highlights.append((start, end))
    return Snippet(text, tuple(highlights))

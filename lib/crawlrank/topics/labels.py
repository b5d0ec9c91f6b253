"""Names for communities: the phrases of their titles and the words of their text that set them apart."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from math import log

import numpy as np
import pyarrow as pa
import regex

from crawlrank.arrays import Floats, Ints
from crawlrank.text.stems import DEFAULT_STEMMER, Stemming, stem_words
from crawlrank.text.stopwords import all_stop_words, stop_words
from crawlrank.text.words import words_of
from crawlrank.topics.discovery import Grouping
from crawlrank.topics.weights import Rarity, best, flat, spellings

MAX_TERMS = 12

_PAGES_READ = 120
_PARTS = 4
_MAX_PHRASES = 2
_MAX_PHRASE_WORDS = 5
_MAX_PART_CHARACTERS = 40
_MIN_PHRASE_SHARE = 0.15
_break = regex.compile(r"\s[^\w\s&]+\s|[:;,.!?]+(?:\s|$)|[|()\[\]{}<>\"“”«»—·•：，、。（）｜\p{Cc}]")


@dataclass(frozen=True)
class Label:
    """A short name, and a longer list of telling words."""

    text: str
    terms: list[str]


def label_communities(pages: pa.Table, grouping: Grouping, rarity: Rarity) -> list[Label]:
    """Name each community in turn, no two alike. One whose text tells nothing is named for its best-linked hosts."""
    order = np.argsort(grouping.communities, kind="stable")
    sizes = np.bincount(grouping.communities, minlength=1)
    groups = np.split(order, np.cumsum(sizes)[:-1])[1:]
    # Rows are in the order of a hash, so the first are a fair sample.
    samples = [pages.take(rows[:_PAGES_READ]) for rows in groups]
    phrases = [_title_phrases(sample) for sample in samples]
    everywhere: dict[str, float] = {}
    for shares, rows in zip(phrases, groups, strict=True):
        for phrase, share in shares.items():
            everywhere[phrase] = everywhere.get(phrase, 0) + share * len(rows) / sizes[1:].sum()

    labels: list[Label] = []
    taken: set[str] = set()
    for sample, shares, rows in zip(samples, phrases, groups, strict=True):
        terms = _telling_words(sample, rarity)
        parts = _without_repeats([*_telling_phrases(shares, everywhere), *terms])
        hosts = pages["host"].take(rows[np.argsort(-grouping.strength[rows], kind="stable")]).unique()[:3].to_pylist()
        text = _unused(parts or hosts, taken)
        taken.add(text.casefold())
        labels.append(Label(text, terms))
    return labels


def readable_words(pages: pa.Table, terms: Ints) -> list[str]:
    """Spell the first few of these terms as the pages do, passing over function words and codes."""
    unwanted = _function_words(pages)
    return [word for word in spellings(pages, terms) if _is_readable(word) and word not in unwanted][:MAX_TERMS]


def _telling_words(pages: pa.Table, rarity: Rarity) -> list[str]:
    """Rank terms by their weight here, times the logarithm of how much more common they are here than anywhere."""
    terms, columns, df = np.unique(flat(pages["terms"]), return_inverse=True, return_counts=True)
    weights = np.bincount(columns, np.sqrt(flat(pages["counts"]).astype(np.float64)), len(terms))
    lift: Floats = np.log(df / len(pages)) + rarity.idf(terms)
    # Where one community is the whole crawl, nothing sets it apart and weight alone decides.
    floor = 1.0 if len(pages) > 0.9 * min(rarity.pages, 10 * _PAGES_READ) else 0.0
    scores = weights * np.maximum(lift - 0.2, floor) * (terms >= 0) * (df > 1)
    return readable_words(pages, terms[best(scores, 4 * MAX_TERMS)])


def _title_phrases(pages: pa.Table) -> dict[str, float]:
    """Give the share of the titles that holds each phrase, for those in two or more."""
    unwanted = _function_words(pages)
    tally = Counter(phrase for title in pages["title"].to_pylist() for phrase in set(_phrases(title, unwanted)))
    return {phrase: count / len(pages) for phrase, count in tally.items() if count > 1}


def _phrases(title: str, unwanted: frozenset[str]) -> Iterator[str]:
    for clause in _break.split(title):
        words = clause.split()
        ends = [place for place, word in enumerate(words) if _is_readable(word) and word.casefold() not in unwanted]
        for index, first in enumerate(ends):
            for last in ends[index : index + _MAX_PHRASE_WORDS]:
                if last - first < _MAX_PHRASE_WORDS:
                    yield " ".join(words[first : last + 1])


def _telling_phrases(shares: dict[str, float], everywhere: dict[str, float]) -> list[str]:
    scores = {
        phrase: share * log(share / everywhere[phrase]) * (1 + 0.5 * phrase.count(" "))
        for phrase, share in shares.items()
        if share >= _MIN_PHRASE_SHARE and share > 1.2 * everywhere[phrase] and len(phrase) <= _MAX_PART_CHARACTERS
    }
    return _without_repeats(sorted(scores, key=lambda phrase: (-scores[phrase], phrase)))[:_MAX_PHRASES]


def _function_words(pages: pa.Table) -> frozenset[str]:
    """Those of the pages' languages, and of all languages if most pages have none."""
    langs = Counter(pages["lang"].to_pylist())
    if 2 * langs[""] > len(pages):
        return all_stop_words()
    return stop_words("en").union(*(stop_words(lang) for lang, count in langs.items() if 20 * count >= len(pages)))


def _is_readable(word: str) -> bool:
    return word[0].isalpha() and 1 < len(word) <= _MAX_PART_CHARACTERS


def _without_repeats(parts: list[str]) -> list[str]:
    kept = []
    said: set[str] = set()
    for part in parts:
        stems = set(stem_words(words_of(part), DEFAULT_STEMMER, Stemming()))
        if not stems & said:
            kept.append(part)
            said |= stems
    return kept


def _unused(parts: list[str], taken: set[str]) -> str:
    """Say as little as tells a community from the larger ones."""
    choices = [", ".join(parts[:count]) for count in range(_PARTS, max(len(parts), _PARTS) + 1)]
    return next((text for text in choices if text.casefold() not in taken), f"{choices[0]} ({len(taken) + 1})")

"""Names for communities: the phrases of their titles and the words of their text that set them apart."""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from math import inf, log
from string import digits

import numpy as np
import pyarrow as pa

from crawlrank.arrays import Floats
from crawlrank.text.stems import DEFAULT_STEMMER, Stemming, stem_words
from crawlrank.text.words import words_of
from crawlrank.topics.discovery import Grouping
from crawlrank.topics.lexicon import Lexicon
from crawlrank.topics.phrases import readable, title_phrases
from crawlrank.topics.weights import best, flat

_PAGES_READ = 150
_PARTS = 4
_MAX_PHRASES = 2
_MIN_PHRASE_SHARE = 0.15
_MIN_WORD_SHARE = 0.5
_MIN_SHARE_OF_USES = 0.4
_MIN_LIFT = 1.2
"""How much more common than in the whole crawl a word or phrase must be, not to be boilerplate."""
_SHARE_ON_ONE_SITE = 0.9


@dataclass(frozen=True)
class Label:
    """A short name, and a longer list of telling words."""

    text: str
    terms: list[str]


def label_communities(pages: pa.Table, grouping: Grouping, lexicon: Lexicon) -> list[Label]:
    """Name each community in turn, no two alike. One whose text tells nothing is named for its best-linked hosts."""
    sizes = np.bincount(grouping.communities, minlength=1)
    groups = np.split(np.argsort(grouping.communities, kind="stable"), np.cumsum(sizes)[:-1])[1:]
    # Rows are in the order of a hash, so the first are a fair sample.
    samples = [pages.take(rows[:_PAGES_READ]) for rows in groups]
    phrases = [title_phrases(sample) for sample in samples]
    everywhere: dict[str, float] = {}
    for shares, rows in zip(phrases, groups, strict=True):
        for phrase, share in shares.items():
            everywhere[phrase] = everywhere.get(phrase, 0) + share * len(rows) / len(pages)
    crawl_site = _main_site(pages, 0.5)

    labels: list[Label] = []
    taken: set[str] = set()
    for sample, shares, rows in zip(samples, phrases, groups, strict=True):
        terms = _telling_words(sample, lexicon, is_whole_crawl=len(rows) > len(pages) / _MIN_LIFT)
        parts = _without_repeats([*_telling_phrases(shares, everywhere), *_as_in_titles(terms, shares)])
        if not parts:
            parts = pages["host"].take(rows[best(grouping.strength[rows] + 1, 100)]).unique()[:3].to_pylist()
        else:
            parts = [part.capitalize() if part.islower() and "." not in part else part for part in parts]
            if (site := _main_site(sample, _SHARE_ON_ONE_SITE)) and site != crawl_site:
                parts = _led_by(site, parts)
        choices = [", ".join(parts[:count]) for count in range(_PARTS, max(len(parts), _PARTS) + 1)]
        text = next((text for text in choices if text.casefold() not in taken), f"{choices[0]} ({len(labels) + 1})")
        taken.add(text.casefold())
        labels.append(Label(text, terms))
    return labels


def _telling_words(pages: pa.Table, lexicon: Lexicon, *, is_whole_crawl: bool) -> list[str]:
    """Favour terms that weigh much, in many of these pages, and in a larger share of them than of all pages."""
    terms, columns, df = np.unique(flat(pages["terms"]), return_inverse=True, return_counts=True)
    lengths = pages["length"].to_numpy()[pages["terms"].combine_chunks().value_parent_indices().to_numpy()]
    shares = flat(pages["counts"]) / np.maximum(lengths, lexicon.mean_length)
    scores: Floats = np.bincount(columns, shares, len(terms)).astype(float) * np.sqrt(df - 1) * (terms >= 0)
    if not is_whole_crawl:
        scores *= np.log(df / len(pages) / _MIN_LIFT) + lexicon.idf(terms)
    return readable(lexicon.spell(terms[best(scores, 100)]), pages)


def _telling_phrases(shares: dict[str, float], everywhere: dict[str, float]) -> list[str]:
    scores = {
        phrase: share * log(share / everywhere[phrase]) * (1 + phrase.count(" ") / 2)
        for phrase, share in shares.items()
        if share >= max(_MIN_PHRASE_SHARE if " " in phrase else _MIN_WORD_SHARE, _MIN_LIFT * everywhere[phrase])
    }
    return _without_repeats(sorted(scores, key=lambda phrase: (-scores[phrase], phrase)))[:_MAX_PHRASES]


def _as_in_titles(words: list[str], shares: dict[str, float]) -> list[str]:
    """Spell words as the titles do, and let each grow into the phrase that it often stands in there.

    The crawl's commonest spelling has no capitals, and may be another word: "university" for "universe".
    """
    stem = partial(stem_words, stemmer=DEFAULT_STEMMER, stemming=Stemming())
    written = sorted((word for word in shares if " " not in word), key=lambda word: (shares[word], word))
    by_stem = dict(zip(stem([word.casefold() for word in written]), written, strict=True))
    parts = []
    for word in map(by_stem.get, stem(words), words):
        least = max(_MIN_SHARE_OF_USES * shares.get(word, inf), _MIN_PHRASE_SHARE / 4)
        phrases = [phrase for phrase, share in shares.items() if share >= least and word in phrase.split()]
        longer = max(
            phrases, key=lambda phrase: (0 < phrase.count(" ") < 3, shares[phrase], len(phrase), phrase), default=word
        )
        parts += [longer, word]
    return parts


def _led_by(site: str, parts: list[str]) -> list[str]:
    """Put the site that a community lives on first, unless the first part names it already."""
    name = site.partition(".")[0]
    if any(len(word) > 2 and word in name for word in words_of(parts[0])):
        return parts
    return [site, *(part for part in parts if part.casefold() != name)]


def _main_site(pages: pa.Table, share: float) -> str | None:
    commonest = Counter(pages["domain"].to_pylist()).most_common(1)
    return next((site for site, count in commonest if count >= share * len(pages)), None)


def _without_repeats(parts: list[str]) -> list[str]:
    kept = []
    said: set[str] = set()
    for part in parts:
        if not (stems := _stems(part)) & said:
            kept.append(part)
            said |= stems
    return kept


def _stems(text: str) -> set[str]:
    return set(stem_words([word.rstrip(digits) or word for word in words_of(text)], DEFAULT_STEMMER, Stemming()))

"""From a parsed query to a plan: stems, stop words, synonyms, and the bounds on how much work a query makes."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

from crawlrank.search.plan import APART, Condition, Group, Phrase, Placed, Plan, Stem, Weighted, Word
from crawlrank.search.query import Occur, Query, Text
from crawlrank.search.request import Match
from crawlrank.search.synonyms import Synonyms
from crawlrank.text.stems import DEFAULT_STEMMER, Stemming, query_terms, stem_words, stemmer_for
from crawlrank.text.stopwords import stop_words
from crawlrank.text.words import words_of

MAX_WORDS = 300
MAX_PHRASE_WORDS = 64
"""Phrases are checked against positions, which costs more than a word does."""

_DOTTED_NAME = re.compile(r"[^\W_](?:[._]+|::)[^\W_]")
# US, IT and WHO, and the letters that are stop words only as the ends of don't and it's.
_MEANT = re.compile(r"(?<!\S)(?:(?!(?:AND|OR|NOT)\b)[A-Z]{2,}|[DMSTdmst])(?![\w'’])")


@dataclass(frozen=True)
class _Option:
    words: list[str]
    text: Text


_Clause = tuple[Occur, list[_Option]]


class Planner:
    """Analyses queries for one collection, given how many of its pages each language has."""

    def __init__(self, stemming: Stemming, languages: Mapping[str, int], synonyms: Synonyms = ()) -> None:
        self._stemming = stemming
        self._stemmers = tuple(sorted({DEFAULT_STEMMER, *map(stemmer_for, languages)}))
        self._languages = sorted(filter(None, languages), key=lambda lang: (-languages[lang], lang)) or ["en"]
        self.word = lru_cache(maxsize=20_000)(self._word)
        self._synonyms: dict[str, list[str]] = {}
        for group in synonyms:
            for word in group:
                self._synonyms.setdefault(self._main_stem(word), []).extend(group)

    def plan(self, query: Query, match: Match) -> Plan:
        clauses, warnings = _within_bounds(_clauses(query))
        stops = self._stop_words(query, {word for _, options in clauses for option in options for word in option.words})
        conditions, sequence, place = [], [], 0
        for occur, options in clauses:
            if occur == "should" and len(options) == 1 and stops.issuperset(options[0].words):
                if not self._only_stop_words(clauses, stops):
                    place += len(options[0].words)
                    continue
                stops = frozenset()
            phrases = [self._phrase(option) for option in options]
            conditions.append(Condition("must" if (occur, match) == ("should", "all") else occur, tuple(phrases)))
            if occur == "not":
                continue
            for number, (option, phrase) in enumerate(zip(options, phrases, strict=True)):
                place += APART if number else 0
                dropped = frozenset() if stops.issuperset(option.words) else stops
                sequence += [Placed(g, place + at) for at, g in enumerate(phrase.groups) if g[0].text not in dropped]
                place += len(option.words)
        words = tuple(Weighted(*counted) for counted in Counter(placed.group for placed in sequence).items())
        return Plan(
            tuple(dict.fromkeys(conditions)), query.filters, words, tuple(sequence), 1, query.warnings + warnings
        )

    def _word(self, text: str) -> Word:
        return Word(text, tuple(Stem(*stem) for stem in query_terms(text, self._stemmers, self._stemming).items()))

    def _main_stem(self, word: str) -> str:
        return stem_words([word], stemmer_for(self._languages[0]), self._stemming)[0]

    def _phrase(self, option: _Option) -> Phrase:
        exact = option.text.quoted or len(option.words) > 1 or not self._synonyms
        groups = [(self.word(word),) if exact else self._with_synonyms(word) for word in option.words]
        return Phrase(tuple(groups), option.text.in_title)

    def _with_synonyms(self, word: str) -> Group:
        own = self._main_stem(word)
        others = {self._main_stem(other): other for other in self._synonyms.get(own, ())}
        return (self.word(word), *(self.word(other) for stem, other in others.items() if stem != own))

    def _stop_words(self, query: Query, words: set[str]) -> frozenset[str]:
        """Pick the query's stop words.

        One language's stop word is another's subject ("war", "die"). So besides the corpus's main language, or the one
        asked for, a language counts only for words beyond ASCII, or if the query has two of its stop words.
        """
        asked = [condition.value for condition in query.filters if condition.field == "lang" and not condition.negated]
        main, *others = asked or self._languages
        stops = words & stop_words(main)
        rest = words - stops
        for lang in others:
            if found := rest & stop_words(lang):
                stops |= found if len(found) > 1 else {word for word in found if not word.isascii()}
        if stops:
            typed = " ".join(option.text for clause in query.clauses for option in clause.options)
            stops -= set() if typed.isupper() else {word.lower() for word in _MEANT.findall(typed)}
        return frozenset(stops)

    @staticmethod
    def _only_stop_words(clauses: list[_Clause], stops: frozenset[str]) -> bool:
        wanted = (option for occur, options in clauses if occur != "not" for option in options)
        return all(stops.issuperset(option.words) for option in wanted)


def _clauses(query: Query) -> Iterator[_Clause]:
    """Give the clauses that have words. Loose text is one clause a word, but a name such as os.path is a phrase."""
    for clause in query.clauses:
        options = [_Option(words, text) for text in clause.options if (words := words_of(text.text))]
        if clause.occur == "should" and len(options) == 1:
            text = options[0].text
            if query.plain or not _DOTTED_NAME.search(text.text):
                yield from (("should", [_Option([word], text)]) for word in options[0].words)
                continue
        if options:
            yield clause.occur, options


def _within_bounds(clauses: Iterator[_Clause]) -> tuple[list[_Clause], tuple[str, ...]]:
    kept: list[_Clause] = []
    words_left, phrase_words_left = MAX_WORDS, MAX_PHRASE_WORDS
    for occur, options in clauses:
        fitting = []
        for option in options:
            is_phrase = len(option.words) > 1
            room = min(words_left, phrase_words_left) if is_phrase else words_left
            if room > 0:
                fitting.append(_Option(option.words[:room], option.text))
            if room < len(option.words):
                bound = f"{MAX_WORDS} words" if room == words_left else f"{MAX_PHRASE_WORDS} words in phrases"
                warning = f"The query was read up to its first {bound}, and the rest left out."
                return [*kept, (occur, fitting)] if fitting else kept, (warning,)
            words_left -= len(option.words)
            phrase_words_left -= len(option.words) if is_phrase else 0
        kept.append((occur, fitting))
    return kept, ()

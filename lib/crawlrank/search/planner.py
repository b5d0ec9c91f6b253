"""From a parsed query to a plan: stems, stop words, synonyms, and the bounds on how much work a query makes."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from itertools import accumulate

from crawlrank.search.plan import APART, Condition, Group, Phrase, Placed, Plan, Stem, Weighted, Word
from crawlrank.search.query import Occur, Query, Text
from crawlrank.search.query_words import Option, loose_options, whole_option
from crawlrank.search.request import Match
from crawlrank.search.synonyms import Synonyms
from crawlrank.text.stems import DEFAULT_STEMMER, Stemming, query_terms, stem_words, stemmer_for
from crawlrank.text.stopwords import all_stop_words, stop_words
from crawlrank.text.words import words_of

MAX_WORDS = 300
MAX_PHRASE_WORDS = 64
"""Phrases are checked against positions, which costs more than a word does."""

# US, IT and WHO, and the letters that are stop words only as the ends of don't and it's.
_MEANT = re.compile(r"(?<!\S)(?:(?!(?:AND|OR|NOT)\b)[A-Z]{2,}|[DMSTdmst])(?![\w'’])")

_LONGEST_KEPT = 40
"""How a text of up to so many characters was read is kept for later queries."""

_Clause = tuple[Occur, list[Option]]


class Planner:
    """Analyses queries for one collection, given how many of its pages each language has."""

    def __init__(self, stemming: Stemming, languages: Mapping[str, int], synonyms: Synonyms = ()) -> None:
        self._stemming = stemming
        self._stemmers = tuple(sorted({DEFAULT_STEMMER, *map(stemmer_for, languages)}))
        self._languages = sorted(filter(None, languages), key=lambda lang: (-languages[lang], lang)) or ["en"]
        self.word = lru_cache(maxsize=20_000)(self._word)
        self._loose_clauses = lru_cache(maxsize=10_000)(_loose_clauses)
        self._synonyms: dict[str, list[str]] = {}
        for group in synonyms:
            for word in group:
                self._synonyms.setdefault(self._main_stem(word), []).extend(group)

    def plan(self, query: Query, match: Match) -> Plan:
        clauses, warnings = _within_bounds(_clauses(query, self._loose_clauses))
        typed = {word.text for _, options in clauses for option in options for word in option.words}
        stops = self._stop_words(query, typed)
        if all(_is_stopped(option, stops) for occur, options in clauses if occur != "not" for option in options):
            stops = frozenset()
        conditions, sequence, place = [], [], 0
        weights: dict[Group, float] = {}
        for occur, options in clauses:
            if occur == "should" and len(options) == 1 and _is_stopped(options[0], stops):
                place += len(options[0].words)
                continue
            phrases = tuple(phrase for option in options for phrase in self._phrases(option, occur))
            conditions.append(Condition("must" if (occur, match) == ("should", "all") else occur, phrases))
            if occur == "not":
                continue
            for number, option in enumerate(options):
                place += APART if number else 0
                dropped = frozenset() if stops and stops.issuperset(word.text for word in option.words) else stops
                for at, word in enumerate(option.words):
                    own, given = word.weights()
                    scored: list[tuple[Group, float]] = [((self.word(form),), weight) for form, weight in given]
                    if word.text not in dropped:
                        sequence.append(Placed(self._group(word.text, option), place + at))
                        scored.insert(0, (sequence[-1].group, own))
                    for group, weight in scored:
                        weights[group] = weights.get(group, 0) + weight
                place += len(option.words)
        words = tuple(map(Weighted._make, weights.items()))
        return Plan(
            tuple(dict.fromkeys(conditions)), query.filters, words, tuple(sequence), 1, query.warnings + warnings
        )

    def _word(self, text: str) -> Word:
        return Word(text, tuple(Stem(*stem) for stem in query_terms(text, self._stemmers, self._stemming).items()))

    def _main_stem(self, word: str) -> str:
        return stem_words([word], stemmer_for(self._languages[0]), self._stemming)[0]

    def _phrases(self, option: Option, occur: Occur) -> Iterator[Phrase]:
        """Give the ways in which a page may hold an option."""
        if option.pieces:
            groups = tuple(self._group(word, option) for piece in option.pieces for word in piece)
            yield Phrase(groups, option.text.in_title, tuple(accumulate(map(len, option.pieces[:-1]))))
            return
        yield Phrase(tuple([self._group(word.text, option) for word in option.words]), option.text.in_title)
        for words in option.joined_spellings():
            # Whoever demands or excludes U.S. does not mean "us".
            if occur == "should" or not stop_words(self._languages[0]).issuperset(words):
                yield Phrase(tuple((self.word(word),) for word in words), option.text.in_title)

    def _group(self, word: str, option: Option) -> Group:
        exact = not self._synonyms or option.text.quoted or (len(option.words) > 1 and not option.pieces)
        return (self.word(word),) if exact else self._with_synonyms(word)

    def _with_synonyms(self, word: str) -> Group:
        own = self._main_stem(word)
        others = {self._main_stem(other): other for other in self._synonyms.get(own, ())}
        return (self.word(word), *(self.word(other) for stem, other in others.items() if stem != own))

    def _stop_words(self, query: Query, words: set[str]) -> frozenset[str]:
        """Pick the query's stop words.

        One language's stop word is another's subject ("war", "die"). So besides the corpus's main language, or the one
        asked for, a language counts only for words beyond ASCII, or if the query has two of its stop words.
        """
        if words.isdisjoint(all_stop_words()):
            return frozenset()
        asked = [condition.value for condition in query.filters if condition.field == "lang" and not condition.negated]
        main, *others = asked or self._languages
        stops = words & stop_words(main)
        rest = (words - stops) & all_stop_words()
        for lang in others if rest else ():
            if found := rest & stop_words(lang):
                stops |= found if len(found) > 1 else {word for word in found if not word.isascii()}
        if stops:
            typed = " ".join(option.text for clause in query.clauses for option in clause.options)
            stops -= set() if typed.isupper() else {word.lower() for word in _MEANT.findall(typed)}
        return frozenset(stops)


def _is_stopped(option: Option, stops: frozenset[str]) -> bool:
    return bool(stops) and all(word.text in stops and not word.in_name for word in option.words)


def _clauses(query: Query, kept: Callable[[Text, bool], list[_Clause]]) -> Iterator[_Clause]:
    """Give the clauses that have words. Loose text is one clause for each word, name or number."""
    for clause in query.clauses:
        texts = clause.options if len(clause.options) == 1 else [each for each in clause.options if words_of(each.text)]
        if clause.occur == "should" and len(texts) == 1:
            read = kept if len(texts[0].text) <= _LONGEST_KEPT else _loose_clauses
            yield from read(texts[0], query.plain)
        elif texts and words_of(texts[0].text):
            yield clause.occur, list(map(whole_option, texts))


def _loose_clauses(text: Text, plain: bool) -> list[_Clause]:
    return [("should", [option]) for option in loose_options(text, plain=plain)] if words_of(text.text) else []


def _within_bounds(clauses: Iterator[_Clause]) -> tuple[list[_Clause], tuple[str, ...]]:
    kept: list[_Clause] = []
    words_left, phrase_words_left = MAX_WORDS, MAX_PHRASE_WORDS
    for occur, options in clauses:
        fitting = []
        for option in options:
            is_phrase = len(option.words) > 1
            room = min(words_left, phrase_words_left) if is_phrase else words_left
            if room > 0:
                fitting.append(option if room >= len(option.words) else Option(option.words[:room], option.text))
            if room < len(option.words):
                bound = f"{MAX_WORDS} words" if room == words_left else f"{MAX_PHRASE_WORDS} words in phrases"
                warning = f"The query was read up to its first {bound}, and the rest left out."
                return [*kept, (occur, fitting)] if fitting else kept, (warning,)
            words_left -= len(option.words)
            phrase_words_left -= len(option.words) if is_phrase else 0
        kept.append((occur, fitting))
    return kept, ()

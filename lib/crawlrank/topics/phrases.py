"""Which words, and which stretches of titles, are fit to be shown as the name of a subject."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache

import pyarrow as pa
import regex

from crawlrank.text.stopwords import all_stop_words, stop_words
from crawlrank.text.words import is_unspaced

MAX_WORDS = 12

_MAX_PHRASE_WORDS = 5
_MAX_CHARACTERS = 40
_MAX_TITLE_CHARACTERS = 200
_LONGEST_UNLISTED_FUNCTION_WORD = 3
_break = regex.compile(r"\s[^\w\s&]+\s|[:;,.!?]+(?:\s|$)|[|()\[\]{}<>\"“”«»—·•：，、。（）｜\p{Cc}]")
_final_sigma = regex.compile(r"σ$")
_kana = regex.compile(r"[\p{Hiragana}\p{Katakana}ー]")


def readable(words: list[str], pages: pa.Table) -> list[str]:
    """Give the first few of these words that mean something to a reader of these pages.

    Two letters are mostly an abbreviation or a function word, and two kana are a piece of a word.
    """
    is_meaningful = _test_for(pages)
    whole = (word for word in words if len(word) > 2 or (is_unspaced(word) and not _kana.search(word)))
    return [_final_sigma.sub("ς", word) for word in dict.fromkeys(filter(is_meaningful, whole))][:MAX_WORDS]


def title_phrases(pages: pa.Table) -> dict[str, float]:
    """Give the share of the titles that holds each phrase, for those in three or more."""
    is_meaningful = _test_for(pages)
    titles = pages["title"].to_pylist()
    clauses = Counter(clause for title in titles for clause in set(_break.split(title[:_MAX_TITLE_CHARACTERS])))
    uses = Counter(word for clause, count in clauses.items() for word in clause.split() * count)
    ends = {word for word, count in uses.items() if count > 2 and is_meaningful(word)}
    tally: Counter[str] = Counter()
    for clause, count in clauses.items():
        for phrase in set(_phrases(clause.split(), ends.__contains__)):
            tally[phrase] += count
    return {phrase: min(count / len(pages), 1) for phrase, count in tally.items() if count > 2}


def _phrases(words: list[str], is_meaningful: Callable[[str], bool]) -> Iterator[str]:
    ends = [place for place, word in enumerate(words) if is_meaningful(word)]
    for index, first in enumerate(ends):
        for last in ends[index : index + _MAX_PHRASE_WORDS]:
            if last - first < _MAX_PHRASE_WORDS and len(phrase := " ".join(words[first : last + 1])) <= _MAX_CHARACTERS:
                yield phrase


def _test_for(pages: pa.Table) -> Callable[[str], bool]:
    """Refuse numbers and function words."""
    counts = Counter(pages["lang"].to_pylist())
    langs = [lang for lang, count in counts.items() if lang and 20 * count >= len(pages)]
    # A term that languages share is spelled as the commonest of them has it, so another's function word may turn up.
    is_english = 2 * counts["en"] > len(pages)
    unwanted = stop_words("en").union(*map(stop_words, langs)) if is_english else all_stop_words()
    shortest = 2 if all(map(stop_words, langs)) else _LONGEST_UNLISTED_FUNCTION_WORD + 1

    @cache
    def is_meaningful(word: str) -> bool:
        fits = (2 if is_unspaced(word) else shortest) <= len(word) <= _MAX_CHARACTERS
        return fits and word[0].isalpha() and word.casefold() not in unwanted

    return is_meaningful

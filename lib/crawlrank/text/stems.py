"""From a word to its term: accents are folded, then the stemmer of the page's language is applied."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Literal

import Stemmer  # type: ignore[import-not-found]

from crawlrank.errors import CrawlrankError

_Stem = Callable[[list[str]], list[str]]

DEFAULT_STEMMER = "default"
"""The stemmer of a page whose language needs no other than its script's usual one, or has none."""

_USUAL_FOR_SCRIPT = {
    "ARABIC": "arabic",
    "ARMENIAN": "armenian",
    "CYRILLIC": "russian",
    "DEVANAGARI": "hindi",
    "GREEK": "greek",
    "LATIN": "english",
    "TAMIL": "tamil",
}
_FOR_LANGUAGE = {
    "ca": "catalan", "cs": "czech", "da": "danish", "de": "german", "eo": "esperanto", "es": "spanish",
    "et": "estonian", "eu": "basque", "fa": "persian", "fi": "finnish", "fr": "french", "ga": "irish",
    "hu": "hungarian", "id": "indonesian", "it": "italian", "lt": "lithuanian", "nb": "norwegian", "ne": "nepali",
    "nl": "dutch", "nn": "norwegian", "no": "norwegian", "pl": "polish", "pt": "portuguese", "ro": "romanian",
    "sr": "serbian", "st": "sesotho", "sv": "swedish", "tr": "turkish", "yi": "yiddish",
}  # fmt: skip
_SCRIPTS_BESIDES_LATIN = {
    "nepali": ("DEVANAGARI",),
    "persian": ("ARABIC",),
    "serbian": ("CYRILLIC", "LATIN"),
    "yiddish": ("HEBREW",),
}

# Marks that writers leave out at will. Others make a letter of their own: й, Indic vowels, voiced kana.
_LATIN_AND_GREEK = [*range(0xC0, 0x250), *range(0x386, 0x3D5), *range(0x1E00, 0x2000)]
_ACCENTS = [*range(0x300, 0x370)]
_HEBREW_AND_ARABIC_POINTS = [*range(0x591, 0x5C8), 0x640, *range(0x64B, 0x653)]
_PLAIN_LETTERS = str.maketrans(
    {"ı": "i", "ø": "o", "ł": "l", "đ": "d", "ħ": "h", "æ": "ae", "œ": "oe", "ё": "е", "ѐ": "е", "ѝ": "и"}
)
_FOLDED = {
    **{point: unicodedata.normalize("NFD", chr(point))[0].translate(_PLAIN_LETTERS) for point in _LATIN_AND_GREEK},
    **dict.fromkeys(_ACCENTS + _HEBREW_AND_ARABIC_POINTS, ""),
    **_PLAIN_LETTERS,
}

# Snowball knows these common endings only by their accents, so they get them back before stemming.
_ACCENTED_ENDINGS = {
    "catalan": ("ció",),
    "czech": ("ích", "ího", "ímu", "ých", "ého", "ému", "ým"),
    "french": ("ée", "ées", "ité", "ités"),
    "polish": ("ów",),
    "portuguese": ("ção", "ções"),
}


@dataclass(frozen=True)
class Stemming:
    """The choices that an index and its queries must share."""

    english: Literal["snowball", "porter"] = "snowball"
    russian: Literal["snowball", "lemmas"] = "snowball"


def stemmer_for(lang: str | None) -> str:
    """Name the stemmer for pages in a language, given as a code such as `de` or `pt-BR`."""
    return _FOR_LANGUAGE.get((lang or "").partition("-")[0].lower(), DEFAULT_STEMMER)


def fold_accents(word: str) -> str:
    """Drop the accents that a reader might not type from a word as `words_of` spells it."""
    return word if word.isascii() else word.translate(_FOLDED) or word


def stem_words(words: Sequence[str], stemmer: str, stemming: Stemming) -> list[str]:
    """Give each word's term on a page with this stemmer. A word in a foreign script takes that script's usual one."""
    terms: list[str] = []
    for first_letter, alike in groupby(words, itemgetter(0)):
        terms += _stem_function(_algorithm(first_letter, stemmer), stemming)(list(map(fold_accents, alike)))
    return [term or fold_accents(word) for word, term in zip(words, terms, strict=True)] if "" in terms else terms


@lru_cache(maxsize=20_000)
def query_terms(word: str, stemmers: tuple[str, ...], stemming: Stemming) -> Mapping[str, frozenset[str]]:
    """Give the terms that a query word stands for, each with the stemmers of the pages that it may match.

    A query is too short to have a language. So it is stemmed as every page was, and a page meets its own stem alone.
    """
    terms: dict[str, frozenset[str]] = {}
    for stemmer in stemmers:
        [term] = stem_words([word], stemmer, stemming)
        terms[term] = terms.get(term, frozenset()) | {stemmer}
    return terms


def check_available(stemming: Stemming) -> None:
    """Refuse a choice whose package is not installed."""
    _stem_function("russian", stemming)


@lru_cache(maxsize=50_000)
def _algorithm(first_letter: str, stemmer: str) -> str | None:
    script = unicodedata.name(first_letter, "").partition(" ")[0]
    if stemmer != DEFAULT_STEMMER and script in _SCRIPTS_BESIDES_LATIN.get(stemmer, ("LATIN",)):
        return stemmer
    return _USUAL_FOR_SCRIPT.get(script)


@cache
def _stem_function(algorithm: str | None, stemming: Stemming) -> _Stem:
    if algorithm is None:
        return list
    if algorithm == "english" and stemming.english == "porter":
        return _porter()
    if algorithm == "russian" and stemming.russian == "lemmas":
        return _russian_lemmas()
    snowball: _Stem = Stemmer.Stemmer(algorithm, maxCacheSize=0).stemWords
    return _with_accents(snowball, _ACCENTED_ENDINGS[algorithm]) if algorithm in _ACCENTED_ENDINGS else snowball


def _with_accents(stem: _Stem, endings: Sequence[str]) -> _Stem:
    accented = {fold_accents(ending): ending for ending in endings}
    plain = re.compile(f"(?:{'|'.join(accented)})$")

    def restore(word: str) -> str:
        return plain.sub(lambda ending: accented[ending[0]], word)

    return lambda words: list(map(fold_accents, stem(list(map(restore, words)))))


def _porter() -> _Stem:
    from nltk.stem.porter import PorterStemmer

    porter = PorterStemmer(PorterStemmer.ORIGINAL_ALGORITHM)
    return lambda words: [porter.stem(word) for word in words]


def _russian_lemmas() -> _Stem:
    try:
        from pymorphy3 import MorphAnalyzer
    except ImportError:
        raise CrawlrankError(
            "terms.russian = lemmas needs a dictionary that is not installed: run pip install 'crawlrank[russian]'."
        ) from None
    dictionary = MorphAnalyzer()
    return lambda words: [fold_accents(dictionary.parse(word)[0].normal_form) for word in words]

import sys

import pytest

from crawlrank.errors import CrawlrankError
from crawlrank.text import stems
from crawlrank.text.stems import Stemming, check_available, fold_accents, query_terms, stem_words, stemmer_for
from crawlrank.text.stopwords import all_stop_words, stop_words
from crawlrank.text.words import words_of


def terms(text, lang, **choices):
    return stem_words(words_of(text), stemmer_for(lang), Stemming(**choices))


@pytest.mark.parametrize(
    ("lang", "forms"),
    [
        ("en", "connect connected Connections"),
        ("de-AT", "Haus Häuser hauser"),
        ("fr", "cheval chevaux"),
        ("fr", "utiliser utilisé utilisées utilisees"),
        ("pt", "instalação instalações instalacao instalar"),
        ("es", "información informacion informaciones"),
        ("ru", "ёлка елки ёлками"),
        ("tr", "IŞIK ışık isik"),
        ("de", "книга книгами"),
        ("ru", "run running"),
        (None, "run running"),
    ],
)
def test_forms_of_a_word_share_a_term(lang, forms):
    assert len(set(terms(forms, lang))) == 1


def test_every_language_that_names_a_stemmer_has_it():
    for lang in stems._FOR_LANGUAGE:
        assert len(terms("word слово λέξη كلمة शब्द ווארט բառ சொல் 12", lang)) == 9


def test_accents_are_folded_only_where_they_make_no_other_letter():
    assert [*map(fold_accents, ["café", "łódź", "việt", "λέξη", "за́мок"])] == ["cafe", "lodz", "viet", "λεξη", "замок"]
    for word in "мой", "їжак", "हिन्दी", "ガス", "한국":
        assert fold_accents(word) == word


def test_porter_gives_the_stems_of_his_paper():
    assert terms("generalizations oscillators ponies s", "en", english="porter") == ["gener", "oscil", "poni", "s"]


def test_russian_lemmas_join_forms_that_share_no_stem():
    pytest.importorskip("pymorphy3")
    assert terms("людьми человек шёл", "ru", russian="lemmas") == ["человек", "человек", "идти"]


def test_lemmas_without_their_dictionary_say_what_to_install(monkeypatch):
    stems._stem_function.cache_clear()
    monkeypatch.setitem(sys.modules, "pymorphy3", None)
    with pytest.raises(CrawlrankError, match=r"crawlrank\[russian\]"):
        check_available(Stemming(russian="lemmas"))


def test_a_query_word_has_a_term_for_each_stemmer():
    stemmers = ("default", "french", "german")
    assert query_terms("running", stemmers, Stemming()) == {"run": {"default"}, "running": {"french", "german"}}


def test_stop_words_are_spelled_as_words_are():
    assert {"für", "fur"} <= stop_words("de-CH")
    assert not stop_words("xx")
    assert [word for word in all_stop_words() if words_of(word) != [word]] == []

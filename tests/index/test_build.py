from collections import defaultdict

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawlrank.errors import CrawlrankError
from crawlrank.index import build, inversion
from crawlrank.index.build import build_shard
from crawlrank.index.layout import Field, term_hash, term_hashes
from crawlrank.index.shard import Shard
from crawlrank.text.stems import Stemming, query_terms, stem_words, stemmer_for
from crawlrank.text.words import words_of
from tests.index.shards import page_batch, shard_of

WORDS = ["running", "runs", "Häuser", "книги", "東京都", "C++", "os.path", "the", "x" * 300, ",", " ", "\n", "\n"]
texts = st.lists(st.sampled_from(WORDS), max_size=30).map(" ".join)


@st.composite
def pages(draw):
    page = {name: draw(st.none() | texts) for name in ["title", "keywords", "description", "text"]}
    lines = sorted(draw(st.sets(st.integers(0, (page["text"] or "").count("\n")))))
    return page | {
        "lang": draw(st.sampled_from(["en", "de", "ru", None])),
        "heading_lines": lines,
        "heading_levels": [draw(st.integers(1, 6)) for _ in lines],
        "anchors": draw(st.lists(texts, max_size=3)),
    }


def recount(pages):
    """Walk the pages word by word: term -> page -> [(place, kind)]."""
    found = defaultdict(lambda: defaultdict(list))
    for ordinal, page in enumerate(pages):
        levels = dict(zip(page["heading_lines"], page["heading_levels"], strict=True))
        pieces = [(line, levels.get(i, 0)) for i, line in enumerate((page["text"] or "").split("\n"))]
        pieces += [(page["title"], 7), (page["keywords"], 8), (page["description"], 9)]
        place = 0
        for text, kind in pieces + [(anchor, 10) for anchor in page["anchors"]]:
            words = words_of(text or "")
            place += 16 if words and kind >= 7 else 0
            for term in stem_words(words, stemmer_for(page["lang"]), Stemming()):
                found[term][ordinal].append((place, kind))
                place += 1
    return found


def by_field(occurrences):
    kinds = [kind for _, kind in occurrences]
    return [kinds.count(7), sum(1 <= kind <= 6 for kind in kinds), *map(kinds.count, [8, 9, 0, 10])]


@given(st.lists(pages(), max_size=5), st.integers(0, 5))
@settings(max_examples=100, deadline=None)
def test_postings_equal_a_plain_recount_however_pages_are_batched(pages, cut):
    batch = page_batch(pages)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(inversion, "_STEP", 7)
        shard = Shard(build_shard([batch[:cut], batch[cut:]], 0, Stemming()))
    expected = recount(pages)

    assert shard.terms.to_pylist() == sorted(expected)
    assert shard.df(term_hashes([*expected, "absent"])).tolist() == [*map(len, expected.values()), 0]
    for term, by_page in expected.items():
        start, stop = shard.postings_of(term_hash(term))
        assert shard.ordinals[start:stop].tolist() == list(by_page)
        for row, occurrences in enumerate(by_page.values(), start):
            positions = shard.positions[shard.position_starts[row] : shard.position_starts[row + 1]]
            assert [divmod(position, 16) for position in positions.tolist()] == occurrences
            assert shard.tf[row].tolist() == by_field(occurrences)
    for ordinal, page in enumerate(pages):
        held = [occurrence for by_page in expected.values() for occurrence in by_page.get(ordinal, [])]
        assert shard.lengths[ordinal].tolist() == by_field(held)
        assert shard.text(ordinal) == (page["text"] or "")


def test_a_shard_is_the_same_after_a_trip_through_its_file(tmp_path):
    packed = build_shard(
        [page_batch([{"text": "Cats cat cats", "title": "Pets"}, {"lang": None}])], 3, Stemming("porter")
    )
    with pa.ipc.new_file(tmp_path / "shard", packed.schema) as writer:
        writer.write_table(packed)
    shard = Shard(pa.ipc.open_file(pa.memory_map(str(tmp_path / "shard"))).read_all())

    assert (shard.number, shard.stemming) == (3, Stemming("porter"))
    assert shard.value("title", 0) == "Pets"
    assert [shard.langs.names[code] for code in shard.langs.codes] == ["en", ""]
    assert shard.spellings.to_pydict() == {"word": ["cat", "cats", "pets"], "term_row": [0, 0, 1], "count": [1, 2, 1]}
    assert shard.postings_of(term_hash("dog")) == (0, 0)
    assert not shard.positions.flags.writeable


def test_a_shard_of_another_version_is_refused():
    packed = build_shard([page_batch([])], 0, Stemming())
    with pytest.raises(CrawlrankError, match="another version"):
        Shard(packed.replace_schema_metadata({"version": "2"}))


def test_a_page_is_found_by_its_words_though_its_language_was_guessed_wrong():
    text = "universities Häuser книгами"
    shard = shard_of([{"text": text, "lang": lang} for lang in ["en", "de", "fi", "ru", "zh", None]])
    for word in words_of(text):
        found = []
        for term, stemmers in query_terms(word, tuple(shard.stemmers.names), Stemming()).items():
            holders = shard.ordinals[slice(*shard.postings_of(term_hash(term)))]
            found += [page for page in holders if shard.stemmers.names[shard.stemmers.codes[page]] in stemmers]
        assert sorted(found) == [0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize("separator", [" ", "\n", " — "])
def test_a_passage_is_short_and_holds_the_places_asked_for(separator):
    shard = shard_of([{"text": "other page"}, {"text": separator.join(f"é{i}" for i in range(2000))}])
    for first in 0, 1, 777, 1990:
        passage, place = shard.passage(1, first, first + 9)
        assert words_of(passage)[first - place :][:10] == [f"é{i}" for i in range(first, first + 10)]
        assert len(passage) < 1000


def test_a_field_count_stops_at_its_limit_and_positions_go_on():
    shard = shard_of([{"text": "a " * 70_000}])
    assert shard.tf[0, Field.BODY] == 65_535
    assert len(shard.positions) == 70_000


def test_a_shard_past_its_limit_is_refused(monkeypatch):
    monkeypatch.setattr(build, "SLOT_BITS", 8)
    with pytest.raises(CrawlrankError, match=r"raise terms\.shards"):
        shard_of([{"text": "a " * 300}])

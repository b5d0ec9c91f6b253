import pytest

from crawlrank.corpus.tables.duplicates import DUPLICATES
from tests.duplicates.texts import jaccard, prose
from tests.warcs import record, write_warc

TEXTS = {
    "https://a.example/cited/at/length": prose(1),
    "https://b.example/1": prose(1, 190),
    "https://c.example/half": prose(1, 120),
    "https://a.example/newest/of/them": prose(2),
    "https://b.example/2": prose(2),
    **{f"https://same.example/{number}": prose(3) for number in range(9, 40)},
    "https://a.example/alone": prose(4),
    "https://a.example/wait": ["Loading,", "please", "wait"],
    "https://b.example/wait": ["Loading,", "please", "wait"],
}


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    dates = {"https://a.example/newest/of/them": {"date": "2025-01-01T00:00:00Z"}}
    records = [record(url, f"<p>{' '.join(words)}", **dates.get(url, {})) for url, words in TEXTS.items()]
    links = "<a href='https://a.example/cited/at/length'>x</a> <a rel=nofollow href='https://b.example/2'>y</a>"
    return write_warc(tmp_path_factory.mktemp("copies") / "in.warc", [*records, record("https://d.example/", links)])


def test_canonical_has_most_in_links_then_is_newest_then_has_the_shortest_url(build_corpus, archive):
    corpus = build_corpus(archive, stages=["ingest", "duplicates"])
    rows = corpus.read(DUPLICATES).to_pylist()
    assert {row["url"]: row["canonical_url"] for row in rows} == {
        "https://a.example/cited/at/length": "https://a.example/cited/at/length",
        "https://b.example/1": "https://a.example/cited/at/length",
        "https://a.example/newest/of/them": "https://a.example/newest/of/them",
        "https://b.example/2": "https://a.example/newest/of/them",
        **{f"https://same.example/{number}": "https://same.example/9" for number in range(9, 40)},
    }
    assert all(row["similarity"] == jaccard(TEXTS[row["url"]], TEXTS[row["canonical_url"]]) for row in rows)
    counts = corpus.entry("duplicates").counts
    assert (counts["groups"], counts["pages"], counts["too_short"]) == (3, 35, 3)


def test_a_lower_threshold_takes_in_looser_copies(build_corpus, archive):
    corpus = build_corpus(archive, "duplicates.threshold=0.5", stages=["ingest", "duplicates"])
    assert "https://c.example/half" in corpus.read(DUPLICATES)["url"].to_pylist()

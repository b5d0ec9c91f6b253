import pytest

from crawlrank.corpus.tables.duplicates import DUPLICATES
from crawlrank.stages.ingest import build as ingest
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


def test_overfull_buckets_and_rounds_on_the_cluster_give_the_groups_of_the_definition(
    build_corpus, tmp_path, monkeypatch
):
    """Near-copies that crowd their buckets in both partitions, a template with a few copies, and a chain."""
    family = [prose(0, 100) + prose(seed, 2) for seed in range(1, 801)]
    template = [prose(1, 70) + prose(seed, 35) for seed in range(2, 202)]
    chain = [prose(2000, 300)[start : start + 200] for start in range(0, 60, 15)]
    texts = [*family, *template, *([*page, "printed"] for page in template[:20]), *chain, family[-1], chain[1]]
    urls = [f"https://a.example/{number:04}" for number in range(len(texts))]
    archive = write_warc(tmp_path / "in.warc", {url: f"<p>{' '.join(t)}" for url, t in zip(urls, texts, strict=True)})
    expected = {0: range(800), 1020: [1020, 1021, 1025], 1022: [1022, 1023]} | {
        800 + n: [800 + n, 1000 + n] for n in range(20)
    }
    expected = {urls[page]: urls[first] for first, pages in expected.items() for page in pages} | {urls[1024]: urls[0]}
    monkeypatch.setattr(ingest, "_partitions", lambda weight: 2)
    for engine, setting in ("memory", "graph.engine=memory"), ("cluster", "graph.max_in_memory=0"):
        corpus = build_corpus(archive, setting, stages=["ingest", "duplicates"])
        assert {row["url"]: row["canonical_url"] for row in corpus.read(DUPLICATES).to_pylist()} == expected
        assert corpus.entry("duplicates").counts["engine"] == engine

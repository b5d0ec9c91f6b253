"""A corpus of every format version still opens, answers and grows. Never rebuild one of these files.

Each is `crawlrank run` on the sample crawl with its topics, by the first release that wrote that version.
"""

import shutil
from pathlib import Path

import pytest

import crawlrank
from crawlrank.corpus.manifest import FORMAT_VERSION
from crawlrank.corpus.tables.ingest import PAGES
from crawlrank.page.urls import address
from tests.warcs import write_warc


@pytest.fixture(params=range(1, FORMAT_VERSION + 1), ids="version {}".format)
def stored(request, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name(f"version-{request.param}.zip"), tmp_path / "corpus")
    return tmp_path / "corpus"


def test_stored_corpus_answers(stored):
    corpus = crawlrank.open_corpus(stored)
    pages = corpus.table("pages").to_pylist()
    assert len(pages) == 50
    assert all(address(page["url"]).page_id == page["page_id"] for page in pages)
    for flags in ({}, {"idf": "smoothed"}, {"expand": True}, {"model": "htdig"}):
        best = corpus.search("varroa mites", **flags).hits[0]
        assert best.url.endswith("/varroa")
        assert "mite" in best.snippet
    assert corpus.search("ржаной хлеб").hits[0].url == "https://khleb.example/rzhanoy"
    assert "Telescope" in corpus.topic("telescope").model_dump_json().title()


def test_stored_corpus_grows_without_its_archives(stored, build_corpus, tmp_path):
    before = crawlrank.open_corpus(stored).table("pages", ["url", "text"]).to_pylist()
    new = write_warc(tmp_path / "new.warc", {"https://new.example/": "Quinces"})
    after = build_corpus(new, at=stored, add=True).read(PAGES, ["url", "text"]).to_pylist()
    assert [page for page in after if page["url"] != "https://new.example/"] == before
    assert crawlrank.open_corpus(stored).search("quince").total == 1

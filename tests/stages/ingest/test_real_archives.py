"""Archives that real tools wrote, against page counts that were worked out by other means."""

import pytest

from crawlrank.corpus.tables.ingest import CAPTURES, PAGES
from crawlrank.errors import CrawlrankError
from tests.archive.expected_pages import EXPECTED_PAGES


@pytest.mark.parametrize("name", [name for name, expected in EXPECTED_PAGES.items() if expected.pages])
def test_archive_gives_its_pages_with_legible_text(build_corpus, test_data, name):
    expected = EXPECTED_PAGES[name]
    pages = build_corpus(test_data / "archives" / name, stages=["ingest"]).read(PAGES).to_pylist()
    assert len(pages) == expected.pages, expected.reason
    if expected.phrase:
        assert any(expected.phrase in " ".join(f"{page['title']} {page['text']}".split()) for page in pages)


@pytest.mark.parametrize("name", [name for name, expected in EXPECTED_PAGES.items() if not expected.pages])
def test_archive_without_pages_is_refused_with_what_it_holds(build_corpus, test_data, name):
    with pytest.raises(CrawlrankError, match="holds no HTML or text pages: "):
        build_corpus(test_data / "archives" / name, stages=["ingest"])


def test_all_archives_go_through_in_one_run(build_corpus, test_data):
    corpus = build_corpus(test_data / "archives")
    counts = corpus.entry("ingest").counts
    assert counts["archives"] == len(EXPECTED_PAGES) - 1, "all but the WAT file"
    assert sum(counts["skipped_files"].values()) == 2, "the WAT file and the list of sources"
    assert sum(counts["outcomes"].values()) == corpus.rows(CAPTURES)
    assert not [url for url in corpus.read(PAGES)["url"].to_pylist() if url.endswith("/robots.txt")]

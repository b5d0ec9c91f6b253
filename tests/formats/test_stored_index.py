"""The index of a version 1 corpus is built again on first use."""

import shutil
from pathlib import Path

import pytest

import crawlrank
from crawlrank.corpus.reader import Corpus
from crawlrank.errors import CrawlrankError
from crawlrank.search.node import map_shards
from crawlrank.search.request import Request
from crawlrank.search.searcher import open_searcher
from crawlrank.settings.search import SearchSettings
from tests.search.corpora import build_corpus


@pytest.fixture
def stored(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    shutil.unpack_archive(Path(__file__).with_name("version-1.zip"), tmp_path / "corpus")
    return tmp_path / "corpus"


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def refuse_writes(monkeypatch, *folders):
    """Permissions do not hold root back, so the refusal is made here."""
    make = Path.mkdir

    def mkdir(path, *arguments, **options):
        if any(path.is_relative_to(folder) for folder in folders):
            raise PermissionError(path)
        make(path, *arguments, **options)

    monkeypatch.setattr(Path, "mkdir", mkdir)


def test_the_new_index_has_the_postings_that_the_old_release_counted(stored):
    corpus = crawlrank.open_corpus(stored)
    [shard] = map_shards(Corpus.open(str(stored)))
    common = corpus.sql("SELECT term, df FROM idf WHERE df >= 5").to_pydict()
    assert len(common["term"]) > 50
    assert shard.reader.df(common["term"]) == common["df"]


def test_it_is_built_once_with_progress_and_changes_no_stored_file(stored, caplog):
    before = files(stored)
    first = crawlrank.open_corpus(stored).search("honey bees")
    assert "Built 1 of 1 shards" in caplog.text
    caplog.clear()
    assert crawlrank.open_corpus(stored).search("honey bees") == first
    assert first.hits
    assert not caplog.text
    [added] = files(stored).items() - before.items()
    assert added[0].parent.name == "_index"
    assert added[0] not in before


def test_a_corpus_that_cannot_be_written_to_gets_its_index_in_the_cache(stored, tmp_path, monkeypatch):
    before = files(stored)
    refuse_writes(monkeypatch, stored)
    assert crawlrank.open_corpus(stored).search("honey").hits
    assert files(stored) == before
    assert len(files(tmp_path / "cache" / "crawlrank")) == 1


def test_with_nowhere_to_write_the_error_names_the_way_out(stored, tmp_path, monkeypatch):
    refuse_writes(monkeypatch, tmp_path)
    with pytest.raises(CrawlrankError, match="set XDG_CACHE_HOME"):
        crawlrank.open_corpus(stored).search("honey")


def test_it_is_searched_beside_a_version_2_corpus(stored, tmp_path):
    corpora = [Corpus.open(str(stored)), build_corpus(tmp_path / "new", [{"text": "Honey", "side_text": "Home"}])]
    alone = open_searcher(corpora[0], SearchSettings()).search(Request(query="honey", limit=1000))
    for idf in ("exact", "smoothed"):
        both = open_searcher(corpora, SearchSettings()).search(Request(query="honey", limit=1000, idf=idf))
        assert {hit.url for hit in both.hits} == {hit.url for hit in alone.hits} | {"https://a.example/0"}

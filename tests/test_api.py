import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pyspark.sql import SparkSession

import crawlrank

MANUAL = (Path(__file__).parents[1] / "docs/reference/python.md").read_text(encoding="utf-8")


def state_of(spark):
    context = spark.sparkContext
    return spark.conf.getAll, sorted(context.getConf().getAll()), context.getJobTags(), context.getCheckpointDir()


def test_public_names_are_those_of_the_manual():
    assert [name for name in crawlrank.__all__ if not re.search(rf"`{name}\b", MANUAL)] == []
    assert [getattr(crawlrank, name).__name__ for name in crawlrank.__all__] == crawlrank.__all__


def test_manual_runs_and_leaves_the_session_as_it_was(spark, sample_archive, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    alone, one_page, with_spark = re.findall(r"```python\n([^`]+)```", MANUAL)
    exec(one_page, {"crawlrank": crawlrank})
    assert capsys.readouterr().out == "Terns They nest on the isle. ['https://example.org/isle']\n"
    before, names = state_of(spark), {"spark": spark}
    exec(alone.replace("crawl.warc.gz", str(sample_archive)), names)
    assert state_of(spark) == before
    assert SparkSession.getActiveSession() is spark
    assert (names["pages"].shape, sum(names["hosts"]["pages"].to_pylist())) == ((50, 2), 38)
    assert "hive-handbook.example/varroa" in capsys.readouterr().out
    manifest = Path("my-corpus/manifest.json").read_text()
    crawlrank.run([], "my-corpus")
    assert Path("my-corpus/manifest.json").read_text() == manifest
    # The JVM takes a relative path from the folder that it was started in.
    with_spark = with_spark.replace("crawl.warc.gz", str(sample_archive)).replace("my-corpus", f"{tmp_path}/my-corpus")
    with pytest.warns(UserWarning, match="had been built with duplicates.threshold"):
        exec(with_spark, names)
    assert state_of(spark) == before
    assert "image/gif" in capsys.readouterr().out


def test_reading_a_corpus_imports_no_spark(sample_corpus):
    code = """
import sys, crawlrank
assert "pyarrow" not in sys.modules
corpus = crawlrank.open_corpus(sys.argv[1])
print(corpus.search("lang:ru").total, len(corpus.sql("from pages")), "pyspark" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", code, str(sample_corpus.root)], text=True) == "6 50 False\n"


def test_search_that_has_begun_can_expand_after_the_graph_is_replaced(sample_corpus, build_corpus, tmp_path):
    root = shutil.copytree(str(sample_corpus.root), tmp_path / "corpus")
    expected = crawlrank.open_corpus(root).search("bees", expand=True).hits
    opened, former = crawlrank.open_corpus(root), set(root.glob("_graph/*"))
    opened.search("bees")
    build_corpus([], "graph.max_rounds=50", stages=["graph"], at=root)
    assert len(former - set(root.glob("_graph/*"))) == 1
    assert opened.search("bees", expand=True).hits == expected


def test_open_corpus_takes_only_the_settings_that_it_uses(sample_corpus):
    root = str(sample_corpus.root)
    with pytest.raises(crawlrank.CrawlrankError, match=r"duplicates\.threshold has no effect"):
        crawlrank.open_corpus(root, settings={"duplicates.threshold": 0.9})
    usual, flat = (crawlrank.open_corpus(root, settings=each).search("bees") for each in ({}, {"search.bm25f.k1": 9}))
    assert flat.hits[0].score < usual.hits[0].score


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda corpus: corpus.table("page"), "choose from captures"),
        (lambda corpus: corpus.table("pages", ["titel"]), "no column titel"),
        (lambda corpus: corpus.table("pages", []), "No column of pages"),
        (lambda corpus: corpus.sql("from nowhere"), "nowhere"),
        (lambda corpus: corpus.search("bees", limit=0), "limit"),
        (lambda corpus: corpus.topic(""), "empty"),
    ],
)
def test_mistakes_raise_the_one_public_error(sample_corpus, mistake, cause):
    with pytest.raises(crawlrank.CrawlrankError, match=cause):
        mistake(crawlrank.open_corpus(Path(str(sample_corpus.root))))

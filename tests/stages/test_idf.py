import duckdb
import pytest

from crawlrank.corpus.tables.idf import SUMMARIES
from crawlrank.idf.merged import MergedSummaries
from crawlrank.index.layout import term_hashes
from crawlrank.stages import idf
from tests.warcs import write_warc

STAGES = ["ingest", "terms", "idf"]


def database_of(corpus):
    database = duckdb.connect()
    for name in "pages", "postings", "shards", "idf", "collocations":
        database.read_parquet(f"{corpus.root}/{name}/*.parquet").create_view(name)
    return database


@pytest.fixture(scope="module")
def corpus(build_corpus, sample_archive):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(idf, "TERMS_PER_TASK", 500)
        return build_corpus(sample_archive, "terms.shards=3", stages=STAGES)


def test_df_and_idf_equal_a_recount_of_the_postings(corpus):
    database = database_of(corpus)
    recount = database.sql("""
        SELECT term, count(*) AS df, ln(1 + ((SELECT count(*) FROM pages) - df + 0.5) / (df + 0.5))
        FROM postings GROUP BY term ORDER BY term""").fetchall()
    rows = database.sql("SELECT term, df, idf FROM idf ORDER BY term").fetchall()
    assert len(corpus.parts("idf")) > 1
    assert [row[:2] for row in rows] == [row[:2] for row in recount]
    assert [row[2] for row in rows] == pytest.approx([row[2] for row in recount])


def test_shards_equal_a_recount_of_the_postings(corpus):
    database = database_of(corpus)
    recount = "SELECT shard, count(DISTINCT page_id), sum(tf), count(DISTINCT term) FROM postings GROUP BY 1 ORDER BY 1"
    assert database.sql("SELECT shard, pages, words, terms FROM shards").fetchall() == database.sql(recount).fetchall()


def test_smoothed_df_comes_from_the_stored_summaries_and_is_close_for_common_terms(corpus):
    table = database_of(corpus).sql("SELECT term, df, smoothed_df FROM idf").fetchnumpy()
    merged = MergedSummaries(corpus.read(SUMMARIES)["summary"].to_pylist())
    assert table["smoothed_df"].tolist() == merged.df(term_hashes(table["term"])).tolist()
    common = table["df"] >= 20
    assert common.any()
    assert table["smoothed_df"][common] == pytest.approx(table["df"][common], rel=0.05)


def test_spellings_and_phrases_are_counted_over_all_shards_empty_ones_too(build_corpus, tmp_path):
    texts = ["honey bee, and so on", "honey bees, and so on", "honey bees; or bees", "honey. The bee"]
    pages = {f"https://a.example/{i}": f"<html lang=en><p>{text}" for i, text in enumerate(texts)}
    database = database_of(build_corpus(write_warc(tmp_path / "a.warc", pages), "terms.shards=5", stages=STAGES))

    assert database.sql("SELECT word, df FROM idf WHERE term = 'bee'").fetchall() == [("bees", 4)]
    assert database.sql("SELECT phrase, count, pages FROM collocations").fetchall() == [("honey bees", 3, 3)]
    assert database.sql("SELECT count(*), min(pages) FROM shards").fetchall() == [(5, 0)]

import ir_measures
import pytest

from crawlrank.errors import CrawlrankError
from crawlrank.evaluation.trec import as_field, read_judgments, run_lines


def test_a_run_is_read_back_by_ir_measures_with_every_digit():
    run = {as_field("cold war"): {as_field("http://a.example/x y"): 1 / 3}}
    [row] = ir_measures.read_trec_run("".join(run_lines(run, "bm25f")))
    assert tuple(row) == ("cold%20war", "http://a.example/x%20y", 1 / 3)


def test_judgments_may_have_tabs_a_bom_and_topics_of_several_words(tmp_path):
    (tmp_path / "q").write_bytes(b"\xef\xbb\xbf1\t0\thttp://a/\t2\r\n\r\ncold war Q0 http://b/ 0\r\n")
    assert read_judgments(str(tmp_path / "q")) == {"1": {"http://a/": 2}, "cold%20war": {"http://b/": 0}}


@pytest.mark.parametrize(
    ("content", "cause"),
    [("", "no judgments"), ("1 0 a 1\n1 a 1", "line 2 is not"), ("1 0 a yes", "line 1"), ("1 0 a 1\n1 0 a 0", "again")],
)
def test_bad_judgments_are_refused_with_the_line(tmp_path, content, cause):
    (tmp_path / "q").write_text(content)
    with pytest.raises(CrawlrankError, match=cause):
        read_judgments(str(tmp_path / "q"))

import pytest

from crawlrank.errors import CrawlrankError
from crawlrank.topics.topic_file import Topic, read_topics


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "topics.tsv").write_bytes(text.encode(encoding))
    return read_topics(str(tmp_path / "topics.tsv"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_ids_words_and_examples_are_read_however_the_file_was_saved(tmp_path, encoding):
    text = "# mine\r\n7\thoney  bees\thttps://a.example/ \r\n\r\nхлеб на закваске\r\nsky\thttp://b.example/x\r\n"
    assert read(tmp_path, text, encoding) == [
        Topic("7", "honey bees", ("https://a.example/",)),
        Topic("хлеб на закваске", "хлеб на закваске"),
        Topic("sky", "", ("http://b.example/x",)),
    ]


def test_repeated_id_names_both_lines(tmp_path):
    with pytest.raises(CrawlrankError, match=r"line 3: 'a' is already the id of line 1"):
        read(tmp_path, "a\tbees\nb\tstars\na\tbread\n")


def test_file_without_topics_is_refused(tmp_path):
    with pytest.raises(CrawlrankError, match="holds no topics"):
        read(tmp_path, "# nothing yet\n")

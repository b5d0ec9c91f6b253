from crawlrank.lines import read_lines


def test_comments_go_and_lines_keep_the_numbers_that_an_editor_shows(tmp_path):
    saved = "#topics\r\n\r\n  C# books  # added in May\r\ncrawl #2.warc\r\n"
    (tmp_path / "list").write_bytes(saved.encode("utf-8-sig"))
    assert read_lines(str(tmp_path / "list")) == [(3, "C# books"), (4, "crawl #2.warc")]

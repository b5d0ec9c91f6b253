"""A crawl of every format version still resumes and refreshes. Never rebuild one of these files.

Each is a crawl of `SITE` with a budget of 2, and then a refresh, by the first release that wrote that version.
"""

import shutil
from pathlib import Path

import pytest

from crawlrank.crawler.folder import FORMAT_VERSION
from tests.cli.verbs import call
from tests.crawler.sites import page, pages_of
from tests.warcs import record, write_warc

SITE = [
    record("https://a.example/", page("/old", "/third")),
    record("https://a.example/old", status=301, http={"Location": "/second"}),
    record("https://a.example/second", page("/fourth")),
    record("https://a.example/third", page()),
    record("https://a.example/fourth", page()),
]


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_stored_crawl_resumes_and_refreshes(version, tmp_path, capsys):
    shutil.unpack_archive(Path(__file__).with_name(f"crawl-version-{version}.zip"), out := tmp_path / "crawl")
    flags = ("crawl", "--out", out, "--replay", write_warc(tmp_path / "site.warc", SITE))
    assert "holds 4 pages" in call(capsys, *flags, "--budget", 9, "--strategy", "bfs")[1]
    assert pages_of(out) == [f"https://a.example/{path}" for path in ("", "second", "third", "fourth")]
    assert "4 unchanged" in call(capsys, *flags, "--refresh")[1]

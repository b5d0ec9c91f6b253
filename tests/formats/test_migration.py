"""Version 2 changed the page ids of session URLs and routes.

version-1-ids.zip is `crawlrank ingest` of `FORUM` and `APP` by release 0.1.0. Never rebuild it.
"""

import json
import shutil
from pathlib import Path

import pytest

import crawlrank
from crawlrank.corpus.parsed.schema import PARSED
from crawlrank.corpus.reader import Corpus
from crawlrank.corpus.tables.ingest import CAPTURES, LINKS, PAGES
from crawlrank.errors import CheckError
from tests.cli.verbs import call
from tests.corpus.builds import after_each_change
from tests.warcs import record, write_warc

THREAD = "https://forum.example/showthread.php?{}t=512"
FIRST, SECOND = "s=3f9a1c7e5b2d48069e1f7a3c5d8b2e40&", "s=b81d06e4a7c9432f8d5e0a6b1c7f9e23&"
TOPIC = "https://forum.example/index.php?{}topic=77.0"
SMF = "PHPSESSID=6d2c90b7e1f34a58b0c7d9e2f1a4b835;"
LINKED = (THREAD.format(FIRST), THREAD.format(SECOND), TOPIC.format(""), "https://forum.example/moved")
FORUM = [
    record("https://forum.example/", "".join(f'<p><a href="{url}">Threads</a> on boats' for url in LINKED)),
    record(THREAD.format(FIRST), "<p>The slipway is closed.", date="2024-01-01T00:00:00Z"),
    record(THREAD.format(SECOND), "<p>The slipway is open.", date="2024-02-01T00:00:00Z"),
    record(TOPIC.format(SMF), "<p>The engine shed is full."),
    record("https://forum.example/moved", status=301, http={"Location": THREAD.format(FIRST)}),
    record("dns:forum.example", "192.0.2.1", kind="resource", status=None),
    record("https://forum.example/cut", f"<p>{'x' * 5000}"),
]
APP = [
    record("https://app.example/#/guide", "<p>A guide to the caves.", date="2024-01-01T00:00:00Z"),
    record("https://app.example/#/fares", "<p>Fares for the ferry.", date="2024-02-01T00:00:00Z"),
    record("urn:text:https://app.example/#!/map", "Quay", kind="resource", status=None, mime="text/plain"),
]
LATER = [
    record(TOPIC.format(""), "<p>The engine shed is empty.", date="2025-01-01T00:00:00Z"),
    record("https://app.example/#/guide", "<p>A guide to the cliffs.", date="2025-01-01T00:00:00Z"),
]
MIGRATED = {
    THREAD.format(SECOND): "The slipway is open.",
    TOPIC.format(SMF): "The engine shed is full.",
    "https://app.example/#/guide": "A guide to the caves.",
    "https://app.example/#/fares": "Fares for the ferry.",
    "https://app.example/#!/map": "Quay",
}


@pytest.fixture
def stored(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("version-1-ids.zip"), tmp_path / "corpus")
    return tmp_path / "corpus"


def texts(corpus):
    pages = corpus.read(PAGES, ["url", "text"]).to_pylist()
    return {page["url"]: page["text"] for page in pages if not page["url"].endswith(("example/", "/cut"))}


def test_ids_of_captures_and_links_equal_those_of_a_run_from_nothing(stored, build_corpus, tmp_path):
    migrated = build_corpus([], at=stored, add=True, stages=["ingest"])
    anew = build_corpus(write_warc(tmp_path / "all.warc", FORUM + APP), stages=["ingest"])
    assert texts(migrated) == MIGRATED
    assert migrated.manifest.format_version == 2
    for table, columns in ((CAPTURES, ["url", "page_id", "outcome"]), (LINKS, ["source_id", "target_id", "captured"])):
        order = [(name, "ascending") for name in columns]
        assert migrated.read(table, columns).sort_by(order) == anew.read(table, columns).sort_by(order)
    assert set(migrated.read(LINKS)["target_url"].to_pylist()) == {THREAD.format(SECOND), TOPIC.format(SMF)}


def test_no_url_becomes_two_pages_even_if_another_stage_ran_first(stored, build_corpus, tmp_path):
    assert build_corpus([], at=stored, add=True, stages=["graph"]).manifest.format_version == 2
    grown = build_corpus(write_warc(tmp_path / "later.warc", LATER), at=stored, add=True, stages=["ingest"])
    assert texts(grown) == {url: text for url, text in MIGRATED.items() if SMF not in url} | {
        TOPIC.format(""): "The engine shed is empty.",
        "https://app.example/#/guide": "A guide to the cliffs.",
    }


def test_takedown_erases_the_routes_and_sessions_of_its_page(stored, build_corpus):
    takedown = f"ingest.exclude_urls={json.dumps([THREAD.format(''), 'https://app.example/'])}"
    migrated = build_corpus([], takedown, at=stored, add=True, stages=["ingest"])
    assert list(texts(migrated)) == [TOPIC.format(SMF)]
    kept = " ".join(migrated.read(PARSED, ["text"])["text"].drop_null().to_pylist())
    assert [word for word in ("engine", "slipway", "caves", "Quay") if word in kept] == ["engine"]


def test_refused_migration_changes_no_file(stored, build_corpus):
    def files():
        return {path: path.read_bytes() for path in stored.rglob("*") if path.suffix in (".parquet", ".json")}

    before = files()
    with pytest.raises(CheckError):
        build_corpus([], at=stored, add=True, strict=True, stages=["ingest"])
    assert files() == before


def test_kill_at_any_step_loses_no_capture_and_the_next_run_completes(stored, build_corpus):
    def captures(corpus):
        return sorted(map(str, corpus.read(PARSED, ["url", "text"]).to_pylist()))

    before, states = captures(Corpus.open(str(stored))), []
    with after_each_change(stored, lambda: states.append(shutil.copytree(stored, f"{stored}-{len(states)}"))):
        build_corpus([], at=stored, add=True, stages=["ingest"])
    opened = list(map(Corpus.open, states))
    assert all(captures(corpus) == before for corpus in opened)
    published = [corpus.manifest.format_version for corpus in opened].index(2)
    for state in (states[published // 2], states[published - 1], states[published + 1]):
        assert texts(build_corpus([], at=state, add=True, stages=["ingest"])) == MIGRATED


def test_status_names_the_archives_of_the_earlier_reader_until_they_are_read_again(
    stored, build_corpus, tmp_path, capsys, monkeypatch
):
    def status(*flags):
        return call(capsys, "status", "--corpus", stored, *flags)[1]

    assert "An earlier page reader read 2 of 2 archives, such as /tmp/crawls/app.warc." in status()
    assert f"crawlrank run ARCHIVE... --add --corpus {stored}" in status()
    assert f"columns are empty. To fill them:\n  crawlrank run --corpus {stored}\n" in status()

    app = write_warc(tmp_path / "app.warc", APP)
    with monkeypatch.context() as earlier_release:
        for module in ("archives.plan", "parsing.store"):
            earlier_release.setattr(f"crawlrank.stages.ingest.{module}.PARSER", 1)
        build_corpus(app, at=stored, add=True, stages=["ingest"])
    assert "read 3 of 3 archives" in status()
    assert build_corpus(app, at=stored, add=True, stages=["ingest"]).rows(PAGES) == 7
    earlier = ["/tmp/crawls/app.warc", "/tmp/crawls/forum.warc"]
    assert json.loads(status("--json"))["archives"] == {"count": 3, "read_by_earlier_reader": earlier}

    build_corpus(app, at=stored, replace=True, stages=["ingest"])
    assert "earlier" not in status().replace(str(stored), "")
    assert crawlrank.open_corpus(stored).table("pages").num_rows == 3

import json
import shutil
import signal
import subprocess
import sys
import threading

import pytest

from tests.crawler.sites import answer, log_of, page, pages_of, records_of, url_of

WORDS = ("honey", "bees", "hive", "tax", "law", "queen", "court")


def tangle(asked):
    """An endless site whose pages differ in words and links, with a redirect here and there."""
    number = int(asked.path[1:] or 0)
    if number % 7 == 3:
        return answer(301, Location=f"/{number + 1}")
    text = " ".join(WORDS[number * step % 7] for step in range(number % 5 + 2))
    return page(*(f"/{(number * step + step) % 97}" for step in (2, 3, 5)), text=text)


def stored_urls(out):
    return [
        url_of(record) for record, _ in records_of(out, "response") if record.http_headers.get_statuscode() == "200"
    ]


@pytest.mark.parametrize("strategy", ["bfs", "tfidf", "hits", "combined"])
def test_crawl_in_steps_equals_one_in_one_go(serve, crawl, out, tmp_path, strategy):
    site = serve({"*": tangle})
    crawl("--seed", site.url, "--strategy", strategy, "--budget", 40, "--out", tmp_path / "whole")
    whole = site.paths
    site.asked.clear()
    for budget in (1, 9, 9, 33, 40):
        crawl("--seed", site.url, "--strategy", strategy, "--budget", budget)
    assert site.paths == whole
    assert stored_urls(out) == pages_of(tmp_path / "whole")


@pytest.mark.parametrize(("ending", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_same_command_resumes_after_a_signal(serve, crawl, out, ending, code):
    reached, over = threading.Event(), threading.Event()

    def stalling(asked):
        if len(site.paths) == 10:
            reached.set()
            over.wait(60)
        return page(f"{asked.path}x")

    site = serve({"*": stalling})
    flags = ["--topic=honey bees", f"--seed={site.url}", "--budget=15", "--delay=0", "--allow-private", f"--out={out}"]
    with subprocess.Popen([sys.executable, "-m", "crawlrank", "crawl", *flags], stderr=subprocess.PIPE) as process:
        assert reached.wait(60)
        assert "Another crawlrank is writing" in crawl(*flags, code=2)
        process.send_signal(ending)
        assert b"Traceback" not in process.communicate()[1]
    over.set()
    assert (process.returncode, len(stored_urls(out))) == (code, 9)
    crawl(*flags)
    assert stored_urls(out) == [f"{site.url}/{'x' * count}" for count in range(15)]
    assert len(site.paths) == 16


@pytest.mark.parametrize("written", ["half a line", "the line", "half a record"])
def test_half_written_end_is_fetched_again(serve, crawl, out, written):
    site = serve({"*": lambda asked: page(f"{asked.path}x")})
    crawl("--seed", site.url, "--budget", 3)
    last, log = log_of(out)[-1], out / "log.jsonl"
    warc = out / last["file"]
    warc.write_bytes(warc.read_bytes()[: last["offset"] + 100 * (written == "half a record")])
    log.write_bytes(log.read_bytes()[: -30 if written == "half a line" else None])
    crawl("--budget", 4)
    assert stored_urls(out) == pages_of(out) == [f"{site.url}/{'x' * count}" for count in range(4)]


def test_what_failed_is_tried_by_the_next_run_and_new_seeds_join(serve, crawl, out):
    site = serve({"/": page("/a", "/gone"), "/a": answer(500), "/more": page()})
    crawl("--seed", site.url)
    site.routes["/a"] = page()
    site.asked.clear()
    crawl("--seed", f"{site.url}/more")
    assert site.paths == ["/more", "/a"]


def newer(out):
    (out / "crawl.json").write_text(json.dumps({"format_version": 2}))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (newer, "format version 2"),
        (lambda out: (out / "crawl.json").write_text("{"), "crawl.json is damaged"),
        (lambda out: (out / "crawl.json").unlink(), "holds files and no crawl"),
        (lambda out: (out / "log.jsonl").unlink(), "log.jsonl is missing"),
        (lambda out: (out / "log.jsonl").write_text("{}\n"), "damaged at line 1"),
        (lambda out: shutil.move(out / "crawl-00001.warc.gz", out / "moved"), "crawl-00001.warc.gz is missing"),
    ],
)
def test_folder_that_cannot_be_resumed_is_left_as_it_is(serve, crawl, out, damage, message):
    crawl("--seed", serve({"*": page("/a")}).url, "--budget", 1)
    damage(out)
    before = {file: file.read_bytes() for file in out.glob("*.*")}
    assert message in crawl(code=2)
    assert {file: file.read_bytes() for file in out.glob("*.*")} == before

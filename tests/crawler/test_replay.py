import gzip
import random
import zipfile

import pytest

from tests.crawler.sites import outcomes_of, page, pages_of, records_of, url_of
from tests.warcs import record, write_warc

SITE = "https://a.example"
LATER = "2024-06-01T12:00:00Z"
RECORDS = [
    record(f"{SITE}/large", random.Random(0).randbytes(100_000), mime="image/png"),
    record(
        f"{SITE}/",
        page(*["edited", "deleted", "erred", "moved", "same", "absent", "closed"], "http://www.a.example/twin"),
    ),
    record(f"{SITE}/robots.txt", "User-agent: *\nDisallow: /closed\nCrawl-delay: 1000", mime="text/plain"),
    record(f"{SITE}/closed", page()),
    record(f"{SITE}/edited", page(text="new"), date=LATER),
    record(f"{SITE}/edited", page(text="old")),
    record(f"{SITE}/deleted", page()),
    record(f"{SITE}/deleted", status=404, date=LATER),
    record(f"{SITE}/erred", page(text="kept"), warc={"WARC-Record-ID": "<urn:x:1>"}),
    record(f"{SITE}/erred", status=503, date=LATER),
    record(f"{SITE}/moved", status=301, http={"Location": "/here"}),
    record(f"{SITE}/here", gzip.compress(page(text="packed").encode()), http={"Content-Encoding": "gzip"}),
    record(f"{SITE}/same", kind="revisit", warc={"WARC-Refers-To": "<urn:x:1>"}),
    record("http://a.example/twin", status=301, http={"Location": f"{SITE}/twin"}, date=LATER),
    record(f"{SITE}/twin", page(text="twin")),
]


def packed(tmp_path, form):
    if form in ("warc", "warc.gz"):
        return write_warc(tmp_path / f"a.{form}", RECORDS)
    plain = write_warc(tmp_path / "a.warc", RECORDS)
    if form == "one stream":
        (tmp_path / "stream.warc.gz").write_bytes(gzip.compress(plain.read_bytes()))
        return tmp_path / "stream.warc.gz"
    with zipfile.ZipFile(tmp_path / "a.wacz", "w", zipfile.ZIP_DEFLATED if "deflated" in form else 0) as wacz:
        wacz.write(plain, "archive/a.warc")
    return tmp_path / "a.wacz"


@pytest.mark.parametrize("form", ["warc", "warc.gz", "one stream", "wacz", "deflated wacz"])
def test_each_url_is_answered_by_the_capture_that_counts(crawl, out, tmp_path, form):
    crawl("--seed", SITE, "--replay", packed(tmp_path, form), "--delay", 1000)
    assert outcomes_of(out) == dict.fromkeys(["/", "/edited", "/erred", "/here", "/same", "/twin"], "page") | {
        "/deleted": "gone",
        "/moved": "redirect",
        "/absent": "not_archived",
        "/closed": "disallowed",
    }
    stored = {
        url_of(each): (each.rec_headers["WARC-Date"], body.decode()) for each, body in records_of(out, "response")
    }
    assert stored[f"{SITE}/edited"] == (LATER, page(text="new"))
    texts = {"erred": "kept", "same": "kept", "here": "packed", "twin": "twin"}
    assert {name: stored[f"{SITE}/{name}"][1] for name in texts} == {name: page(text=texts[name]) for name in texts}


def test_replay_writes_the_same_records_every_time(crawl, tmp_path, sample_archive):
    def replayed(out):
        crawl("--seed", "https://hive-handbook.example/", "--replay", sample_archive, "--budget", 5, "--out", out)
        assert len(pages_of(out)) == 5
        return [(each.rec_headers.headers, body) for each, body in records_of(out, "response")]

    assert replayed(tmp_path / "one") == replayed(tmp_path / "two")


def test_damage_is_counted_and_the_rest_is_replayed(crawl, out, tmp_path):
    archive = write_warc(tmp_path / "a.warc.gz", {f"{SITE}/": page("/cut"), f"{SITE}/cut": page()})
    archive.write_bytes(archive.read_bytes()[:-300])
    assert "damaged in 1 place" in crawl("--seed", SITE, "--replay", archive)
    assert outcomes_of(out) == {"/": "page", "/cut": "not_archived"}


def test_replayed_crawl_does_not_slip_onto_the_network(serve, crawl, tmp_path):
    site = serve({"*": page()})
    crawl("--seed", site.url, "--replay", write_warc(tmp_path / "a.warc", {f"{site.url}/": page("/more")}))
    assert "give --replay again" in crawl(code=2)
    assert site.asked == []

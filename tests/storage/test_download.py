import base64
import logging
from itertools import pairwise

import pytest

from crawlrank.archive.inputs.discovery import find_archives
from crawlrank.archive.splits import plan_tasks
from crawlrank.errors import CrawlrankError, UnreadableInputError
from crawlrank.storage import open_input
from tests.archive.builders import bodies, problems, read
from tests.storage.archives import ARCHIVE, PAGES, found


@pytest.mark.parametrize(("ranges", "tasks"), [(True, 3), (False, 1)])
def test_an_archive_on_the_web_is_cut_into_ranges_if_its_server_has_them(web, ranges, tasks):
    web.ranges = ranges
    split_bytes = len(ARCHIVE) // 3 + 1
    items = read(web.url, split_bytes)
    assert (bodies(items), problems(items)) == (PAGES, [])
    assert len(plan_tasks(find_archives([web.url]).archives, split_bytes)) == tasks


@pytest.mark.parametrize("ranges", [True, False])
def test_a_web_file_can_be_read_in_any_order(web, ranges):
    web.ranges = ranges
    with open_input(web.url) as file:
        for start in (3000, 10, 2000):
            file.raw.seek(start)
            assert file.raw.read(100) == ARCHIVE[start : start + 100]


def test_busy_servers_redirects_and_broken_downloads_are_outlasted(web):
    web.faults = [503, 429, 302, "cut", 500, "cut", 403]
    with open_input(web.url) as file:
        assert file.read() == ARCHIVE
    assert web.requests[-1]["Range"] == "bytes=1000-"


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        ([404], "does not exist"),
        ([401], "answers 401"),
        ([403] * 99, "answers 403"),
        ([503] * 99, "answers 503"),
        ([302] * 99, "too many redirects"),
        (["mute"] * 99, "keeps breaking off"),
        ([None, "cut", "changed"], "changed while it was being read"),
    ],
)
def test_a_server_that_fails_is_given_up_on_and_no_secret_is_shown(web, caplog, faults, message):
    caplog.set_level(logging.DEBUG)
    web.faults = faults
    with pytest.raises(UnreadableInputError, match=f"a.warc.gz .*{message}") as caught:
        found(web.url.replace("//", "//user:secret@") + "?token=secret")
    assert len(web.requests) <= (30 if "503" in message else 9)
    assert "a.warc.gz" in caplog.text
    assert "secret" not in str(caught.value) + caplog.text


def pauses(web):
    return [later - earlier for earlier, later in pairwise(web.times)]


def test_server_that_is_busy_for_ten_minutes_is_outlasted_with_pauses_that_double(web):
    web.faults = [503] * 25
    with open_input(web.url) as file:
        assert file.read() == ARCHIVE
    assert sum(pauses(web)) > 600
    assert all(2**step <= pause <= 1.26 * 2**step for step, pause in enumerate(pauses(web)[:5]))


def test_retry_after_is_waited_for_unless_it_is_too_long(web):
    web.faults, web.retry_after = [429], "300"
    open_input(web.url).close()
    web.faults, web.retry_after = [429], "3600"
    with pytest.raises(OSError, match="asks for a wait of 3,600 s"):
        open_input(web.url)
    assert pauses(web) == [300, 0]


def test_server_that_was_given_up_on_gets_one_request_a_file_and_a_second_until_it_is_back(web):
    web.faults = [403] * 7
    for _ in range(4):
        with pytest.raises(OSError, match="answers 403"):
            open_input(web.url)
    assert (len(web.times), min(pauses(web)) > 0.999) == (7, True)
    web.faults = [None, 503]
    for _ in range(2):
        open_input(web.url).close()


@pytest.mark.parametrize("start", ["", "http://", "me:p%40ss/w@rd@", "http://me:p%40ss/w@rd@"])
def test_proxy_may_have_a_password_and_no_scheme(web, monkeypatch, start):
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("http_proxy", f"{start}127.0.0.1:{web.server_port}")
    with open_input(web.url) as file:
        assert file.read() == ARCHIVE
    password = "Basic " + base64.b64encode(b"me:p@ss/w@rd").decode()
    assert (web.path, web.requests[0]["Proxy-Authorization"]) == (web.url, password if "me" in start else None)


@pytest.mark.parametrize(("kind", "scheme"), [("http", "http"), ("http", "https"), ("socks5", "http")])
def test_proxy_that_cannot_be_used_is_named_without_its_password(web, monkeypatch, kind, scheme):
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv(f"{scheme}_proxy", f"{kind}://me:secret@127.0.0.1:{web.server_port}")
    web.faults = [407]
    with pytest.raises(CrawlrankError, match=r"the proxy.* http_proxy") as caught:
        found(web.url.replace("http", scheme))
    assert "secret" not in str(caught.value)


def test_credentials_are_sent_and_are_no_part_of_the_archive(web):
    inputs = find_archives([web.url.replace("//", "//user:secret@") + "?X-Amz-Signature=secret&X-Amz-Date=1"])
    assert web.requests[0]["Authorization"] == "Basic " + base64.b64encode(b"user:secret").decode()
    assert inputs.archives[0].location == web.url
    assert "secret" not in repr(inputs)


def test_urls_that_differ_in_their_query_alone_are_two_archives_unless_it_is_a_signature(web):
    assert len(found(f"{web.url}?id=1&sig=a", f"{web.url}?id=1&sig=b", f"{web.url}?id=2")) == 2

import random

import pytest

from crawlrank.page.content import content_kind, mime_of

HTML = b"<!-- made by hand -->\n<!DOCTYPE html><title>x</title>"


@pytest.mark.parametrize(
    ("content_type", "head", "kind"),
    [
        ("Text/HTML; charset=x", b"only words", "html"),
        ("text/html", b"", "html"),
        ("text/html", b"a stray \0 byte", "html"),
        ("text/html", "<p>wide</p>".encode("utf-16"), "html"),
        ("text/html; charset=utf-16le", "<p>wide</p>".encode("utf-16le"), "html"),
        ("application/xhtml+xml", b"<?xml version='1.0'?><html>", "html"),
        ("application/xml", b"<?xml version='1.0'?>\n<html xmlns='x'>", "html"),
        (None, b"\xef\xbb\xbf" + HTML, "html"),
        ("", b"<p>a fragment", "html"),
        ("application/octet-stream", HTML, "html"),
        ("text/plain", HTML, "html"),
        ("text/plain", b"Write <html> first.", "text"),
        (None, b"Only words.", "text"),
        (None, b"", None),
        ("text/html", b"%PDF-1.7\n", None),
        ("text/html", b"\x89PNG\r\n", None),
        ("text/html", b"GIF89a", None),
        ("text/html", random.Random(1).randbytes(1000), None),
        ("text/html", b'{"error": "no"}', None),
        ("text/html", b"<?xml version='1.0'?><rss version='2.0'>", None),
        ("text/xml", b"<?xml version='1.0'?><catalog>", None),
        ("text/css", b"p { color: red }", None),
        (None, b"p { color: red }", None),
        (None, b"(function () {", None),
        ("application/javascript", b"go()", None),
        ("application/pdf", b"words", None),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_label_and_first_bytes_decide_what_is_a_page(content_type, head, kind):
    assert content_kind(content_type, head) == kind


@pytest.mark.parametrize(
    ("header", "mime"),
    [(" Text/HTML ;charset=x", "text/html"), ("text/html, text/html", "text/html"), ("no-type", None), (None, None)],
)
def test_mime_is_lower_case_and_bare(header, mime):
    assert mime_of(header) == mime

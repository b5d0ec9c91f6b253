"""Small archives for tests, written by warcio."""

import io
from http import HTTPStatus

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

DATE = "2024-05-01T12:00:00Z"


def record(url, body="", *, date=DATE, status=200, kind="response", mime="text/html", http=None, warc=None):
    """Describe a record. With `status=None` it has no HTTP header block."""
    return url, body, date, status, kind, mime, http or {}, warc or {}


def write_warc(path, records):
    """Write records, or a dict of HTML by URL, gzipped if the name says so."""
    if isinstance(records, dict):
        records = [record(url, html) for url, html in records.items()]
    with open(path, "wb") as file:
        writer = WARCWriter(file, gzip=str(path).endswith(".gz"))
        for url, body, date, status, kind, mime, http, warc in records:
            payload = body.encode() if isinstance(body, str) else body
            headers = status and StatusAndHeaders(
                f"{status} {HTTPStatus(status).phrase}", [("Content-Type", mime), *http.items()], protocol="HTTP/1.1"
            )
            writer.write_record(
                writer.create_warc_record(
                    url,
                    kind,
                    payload=io.BytesIO(payload),
                    length=len(payload),
                    http_headers=headers,
                    warc_content_type="" if status else mime,
                    warc_headers_dict={"WARC-Date": date, **warc},
                )
            )
    return path

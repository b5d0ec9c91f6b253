"""Responses as WARC 1.1 records, each a gzip member."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

from isal import isal_zlib

from crawlrank.archive.fields import compute_digest
from crawlrank.crawler.response import Response

_PROFILES = "http://netpreserve.org/warc/1.1/revisit"
_GZIP = 31


@dataclass(frozen=True)
class Original:
    """The stored record that a revisit stands for."""

    record_id: str
    url: str
    time: datetime
    digest: str


def warcinfo(name: str, about: Mapping[str, str]) -> bytes:
    block = "".join(f"{key}: {' '.join(value.split())}\r\n" for key, value in about.items()).encode()
    fields = {"WARC-Filename": name, "Content-Type": "application/warc-fields"}
    return _record("warcinfo", uuid.uuid4().urn, datetime.now(UTC), fields, block)


def exchange(response: Response, original: Original | None) -> tuple[bytes, bytes]:
    """Give the record of the request, if one was sent, and that of the response or revisit."""
    digest = compute_digest(response.payload)
    # Ids follow from the content, so that a replay writes the same records every time.
    own_id = uuid.uuid5(uuid.NAMESPACE_URL, f"{response.url} {response.time} {digest} {bool(original)}")
    target = {"WARC-Target-URI": response.url}
    fields = target | {"Content-Type": "application/http; msgtype=response"}
    if original:
        profile = "server-not-modified" if response.status == 304 else "identical-payload-digest"
        fields |= {
            "WARC-Profile": f"{_PROFILES}/{profile}",
            "WARC-Refers-To": f"<{original.record_id}>",
            "WARC-Refers-To-Target-URI": original.url,
            "WARC-Refers-To-Date": _date(original.time),
            "WARC-Payload-Digest": original.digest,
        }
        answer = _record("revisit", own_id.urn, response.time, fields, response.head)
    else:
        fields |= {"WARC-Payload-Digest": digest} | ({"WARC-Truncated": "length"} if response.truncated else {})
        answer = _record("response", own_id.urn, response.time, fields, response.head + response.payload)
    if response.request is None:
        return b"", answer
    fields = target | {"WARC-Concurrent-To": f"<{own_id.urn}>", "Content-Type": "application/http; msgtype=request"}
    return _record("request", uuid.uuid5(own_id, "request").urn, response.time, fields, response.request), answer


def _record(kind: str, record_id: str, time: datetime, fields: Mapping[str, str], block: bytes) -> bytes:
    header = {
        "WARC-Type": kind,
        "WARC-Record-ID": f"<{record_id}>",
        "WARC-Date": _date(time),
        **fields,
        "WARC-Block-Digest": compute_digest(block),
        "Content-Length": len(block),
    }
    lines = "".join(f"{name}: {value}\r\n" for name, value in header.items())
    return isal_zlib.compress(b"WARC/1.1\r\n%b\r\n%b\r\n\r\n" % (lines.encode(), block), level=2, wbits=_GZIP)


def _date(time: datetime) -> str:
    return time.astimezone(UTC).isoformat().replace("+00:00", "Z")

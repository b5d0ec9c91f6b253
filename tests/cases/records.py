"""Cases as WARC records, written by hand since a WARC library would mend their faults. reader.toml has the format."""

import re
import tomllib
import uuid
from http import HTTPStatus
from urllib.parse import urljoin, urlsplit

DEFAULTS = {
    "type": "response", "status": 200, "date": "2025-03-01T12:00:00Z", "encoding": "utf-8", "headers": {},
    "content_type": "text/html; charset={{encoding}}", "method": "", "request": "after", "linked_from": "request",
    "cut_at": "", "truncated": "",
}  # fmt: skip


def fill(value, scope):
    """Replace each {{name}}, or {{name*times}}, by that key's value."""
    if isinstance(value, str):
        return re.sub(r"\{\{(\w+)(?:\*(\d+))?\}\}", lambda m: fill(scope[m[1]], scope) * int(m[2] or 1), value)
    return [fill(item, scope) for item in value] if isinstance(value, list) else value


def read_cases(path):
    file = tomllib.loads(path.read_text(encoding="utf-8"))
    for case in file["case"]:
        host = case["subject"].replace(" ", "-") + ".example"
        yield DEFAULTS | file["parts"] | case | {"name": f"{path.stem}/{case['name']}", "host": host}


def head(first_line, fields, encoding="utf-8"):
    lines = [first_line, *(f"{name}: {value}" for name, value in fields.items() if value != ""), "", ""]
    return "\r\n".join(lines).encode(encoding)


def warc_records(record):
    """Give one capture, and its request if it has a method."""
    url, encoding = urljoin(f"https://{record['host']}/", fill(record["url"], record)), record["encoding"]
    body, media = fill(record["frame"], record).encode(encoding), fill(record["content_type"], record)
    fields = {"Content-Type": media, "Content-Length": "" if record["truncated"] else len(body)}
    fields |= {name: fill(value, record) for name, value in record["headers"].items()}
    body = body[: body.index(record["cut_at"].encode(encoding))] if record["cut_at"] else body
    if record["type"] == "response":
        status = head(f"HTTP/1.1 {record['status']} {HTTPStatus(record['status']).phrase}", fields, encoding)
        body, media = status + (b"" if record["method"] == "HEAD" else body), "application/http; msgtype=response"
    blocks = [(record["type"], media, body)]
    if record["method"]:
        _, host, path, query, _ = urlsplit(url)
        request = head(f"{record['method']} {path}{query and '?'}{query} HTTP/1.1", {"Host": host})
        blocks.insert(int(record["request"] == "after"), ("request", "application/http; msgtype=request", request))
    ids, date = [f"<urn:uuid:{uuid.uuid4()}>" for _ in blocks], fill(record["date"], record)
    for (kind, media, block), own, other in zip(blocks, ids, ids[::-1], strict=True):
        fields = {"WARC-Type": kind, "WARC-Record-ID": own, "WARC-Date": date, "WARC-Target-URI": url}
        fields["WARC-Concurrent-To"] = other if record["method"] and kind == record["linked_from"] else ""
        fields["WARC-Truncated"] = "" if kind == "request" else record["truncated"]
        yield head("WARC/1.1", fields | {"Content-Type": media, "Content-Length": len(block)}) + block + b"\r\n\r\n"

"""Sites served on loopback, and what a crawl of them leaves behind."""

import contextlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from warcio.archiveiterator import ArchiveIterator


class Asked(NamedTuple):
    path: str
    headers: dict
    time: float


def page(*links, text="Honey bees keep a hive."):
    return f"<html><body><p>{text}</p>" + "".join(f'<p>See <a href="{link}">this</a>.</p>' for link in links)


def answer(status=200, body="", **headers):
    return (
        status,
        {"Content-Type": "text/html"} | {name.replace("_", "-"): value for name, value in headers.items()},
        body,
    )


class Site(ThreadingHTTPServer):
    """`routes` has, by path or under "*", some HTML, an `answer`, or a function of the handler that gives either.

    A function that gives None has answered by itself.
    """

    def __init__(self, routes, host):
        super().__init__((host, 0), _Handler)
        self.routes, self.asked = routes, []
        self.url = f"http://{host}:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def paths(self):
        return [each.path for each in self.asked if each.path != "/robots.txt"]

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.server.asked.append(Asked(self.path, dict(self.headers), time.monotonic()))
        fallback = answer(404) if self.path == "/robots.txt" else self.server.routes.get("*", answer(404))
        route = self.server.routes.get(self.path, fallback)
        route = route(self) if callable(route) else route
        if route is None:
            self.close_connection = True
            return
        status, headers, body = answer(body=route) if isinstance(route, str) else route
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        with contextlib.suppress(OSError):
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


def log_of(out):
    return [json.loads(line) for line in (out / "log.jsonl").read_text().splitlines()]


def path_of(url):
    return "/" + url.split("/", 3)[3]


def outcomes_of(out):
    """Give each path's last outcome."""
    return {path_of(line["url"]): line["outcome"] for line in log_of(out) if line["outcome"] != "robots_txt"}


def pages_of(out):
    return [line["url"] for line in log_of(out) if line["outcome"] == "page"]


def records_of(out, *kinds):
    """Read the WARC files with warcio, which checks every digest. Give each record with its decoded body."""
    found = []
    for file in sorted(out.glob("*.warc.gz")):
        with file.open("rb") as stream:
            for record in ArchiveIterator(stream, check_digests="raise"):
                body = record.content_stream().read()
                record.raw_stream.read()
                assert record.digest_checker.passed or record.rec_type == "revisit"
                found += [(record, body)] if record.rec_type in kinds or not kinds else []
    return found


def url_of(record):
    return record.rec_headers["WARC-Target-URI"]

import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from crawlrank import backoff, download
from tests.storage.archives import ARCHIVE


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch, tmp_path):
    environment = {
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_ACCESS_KEY_ID": "made-up",
        "AWS_SECRET_ACCESS_KEY": "made-up",
        "AWS_CONFIG_FILE": str(tmp_path / "none"),
        "AWS_SHARED_CREDENTIALS_FILE": str(tmp_path / "none"),
        "no_proxy": "127.0.0.1",
    }
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    waits = []
    monkeypatch.setattr(backoff, "sleep", waits.append)
    monkeypatch.setattr(backoff, "monotonic", lambda: sum(waits))
    download._backoff.cache_clear()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append(self.headers)
        server.times.append(backoff.monotonic())
        server.path = self.path
        fault = server.faults.pop(0) if server.faults else None
        if isinstance(fault, int):
            self.send_response(fault)
            self.send_header(*(("Location", "/moved") if fault == 302 else ("Retry-After", server.retry_after)))
            self.end_headers()
            return
        start = int(re.search(r"\d+", self.headers["Range"])[0]) if server.ranges else 0
        self.send_response(206 if server.ranges else 200)
        if server.ranges:
            self.send_header("Content-Range", f"bytes {start}-{len(ARCHIVE) - 1}/{len(ARCHIVE)}")
        self.send_header("Content-Length", str(len(ARCHIVE) - start))
        self.send_header("ETag", "new" if fault == "changed" else "old")
        # As servers do for names that end in .gz.
        self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        self.wfile.write(ARCHIVE[start : {"cut": start + 500, "mute": 0}.get(fault)])

    do_CONNECT = do_GET

    def log_message(self, *arguments):
        pass


@pytest.fixture
def web():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.faults, server.ranges = [], [], True
        server.times, server.retry_after = [], "soon"
        server.url = f"http://127.0.0.1:{server.server_port}/a.warc.gz"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()

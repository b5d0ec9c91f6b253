"""The service over HTTP: how soon it starts, how fast it answers, and what it holds under load."""

import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection, HTTPException
from itertools import cycle
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import psutil

from bench.markdown import table
from bench.ranking import memory_text, time_each, title_queries
from crawlrank.corpus.reader import Corpus

CLIENTS = 16
LOAD_SECONDS = 60

_SCANNING_REQUESTS = 50
_SAMPLE_SECONDS = 0.05


def service_rows(folder: Path, load_seconds: float = LOAD_SECONDS) -> list[str]:
    """Give a table of the figures of one `crawlrank serve` process, on a corpus that has all stages."""
    queries = [urlencode({"q": query}) for query in title_queries(Corpus.open(str(folder)))]
    searches = [f"/api/search?{query}" for query in queries]
    started = time.perf_counter()
    with _service(folder) as (port, process), closing(_connect(port)) as connection:
        _get(connection, searches[0])
        rows = [["from start to the first answer", f"{time.perf_counter() - started:.1f} s"]]
        rows.append(["search with snippets, as JSON", _latency(connection, searches)])
        rows.append(["search with snippets and facets, as a page", _latency(connection, [f"/?{q}" for q in queries])])
        connection.close()
        rows += _under_load(port, process, searches, load_seconds)
        hits = [hit for path in searches[:_SCANNING_REQUESTS] for hit in json.loads(_get(connection, path))["hits"][:1]]
        views = [f"/pages/{hit['page_id']}" for hit in hits]
        topics = [f"/topic?{query}" for query in queries[:_SCANNING_REQUESTS]]
        rows.append(["a page with its links", _latency(connection, views)])
        rows.append(["a topic, on the spot", _latency(connection, topics)])
        rows.append(["resident memory after those too", memory_text(process.memory_info())])
    return table(["`crawlrank serve`", "measured"], rows)


@contextmanager
def _service(folder: Path) -> Iterator[tuple[int, psutil.Process]]:
    command = [sys.executable, "-m", "crawlrank", "serve", "--corpus", str(folder), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process, ThreadPoolExecutor(1) as pool:
        try:
            log = process.stderr or iter(())
            greeting = next(log, "")
            if not (address := re.search(r":(\d+)/", greeting)):
                sys.exit(f"The service did not start: {greeting}")
            pool.submit(sys.stderr.writelines, log)
            yield int(address[1]), psutil.Process(process.pid)
        finally:
            process.terminate()


def _latency(connection: HTTPConnection, paths: Sequence[str]) -> str:
    """Ask for each path once, so that nothing is answered from memory of the same request."""
    times = time_each(partial(_get, connection), paths)
    median, tail = np.percentile(times, [50, 95])
    return f"median {median:.1f} ms, 95th percentile {tail:.1f} ms"


def _under_load(port: int, process: psutil.Process, paths: Sequence[str], seconds: float) -> list[list[str]]:
    end, peak = time.perf_counter() + seconds, process.memory_info()
    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(_client, port, paths[number::CLIENTS], end) for number in range(CLIENTS)]
        while not all(client.done() for client in clients):
            peak = max(peak, process.memory_info(), key=lambda memory: memory.rss)
            time.sleep(_SAMPLE_SECONDS)
    answered, failed = np.sum([client.result() for client in clients], axis=0)
    return [
        [f"{CLIENTS} clients for {seconds:g} s", f"{answered / seconds:,.0f} searches a second, {failed:,} errors"],
        ["peak resident memory under that load", memory_text(peak)],
    ]


def _client(port: int, paths: Sequence[str], end: float) -> tuple[int, int]:
    answered, failed, endless = 0, 0, cycle(paths)
    with closing(_connect(port)) as connection:
        while time.perf_counter() < end:
            try:
                _get(connection, next(endless))
                answered += 1
            except (HTTPException, OSError):
                failed += 1
                connection.close()
    return answered, failed


def _connect(port: int) -> HTTPConnection:
    return HTTPConnection("127.0.0.1", port, timeout=30)


def _get(connection: HTTPConnection, path: str) -> bytes:
    connection.request("GET", path)
    response = connection.getresponse()
    body = response.read()
    if response.status != 200:
        raise HTTPException(f"{path} gave {response.status}")
    return body

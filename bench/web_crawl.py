"""The web crawl: the modern pages of the WCXB collection eight times over, 3.1 GB of HTML.

Each copy stands on hosts of its own and respells five common words, so that it is no near-duplicate of another.
"""

import re
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from bench.warc_files import pages_of, write_pages

COPIES = 8

_COMMON = re.compile(rb"(?<= )(the|and|to|of|in)(?= )")


def make_web_crawl(wcxb: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor() as pool:
        list(pool.map(partial(_write_copy, wcxb, out), range(COPIES)))


def _write_copy(wcxb: Path, out: Path, copy: int) -> None:
    write_pages(out / f"web-{copy}.warc.gz", _copied_pages(wcxb, copy), "text/html; charset=utf-8")


def _copied_pages(wcxb: Path, copy: int) -> Iterator[tuple[str, bytes]]:
    for archive in sorted(wcxb.glob("*.warc.gz")):
        for url, body in pages_of(archive):
            old = urlsplit(url).netloc
            new = f"{re.sub('[^a-z0-9]', '-', old.lower())[-50:].strip('-')}-{copy}.example"
            moved = body.replace(old.encode(), new.encode())
            yield url.replace(old, new, 1), _COMMON.sub(rb"\1" + b"abcdefgh"[copy : copy + 1], moved)

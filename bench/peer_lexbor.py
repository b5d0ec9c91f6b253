"""The floor for `ingest`: unzip every record and parse it with lexbor, on all cores, and keep nothing.

Usage: python -m bench.peer_lexbor ARCHIVE...
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

from bench.warc_files import pages_of


def _parse(archive: Path) -> None:
    for _, body in pages_of(archive):
        LexborHTMLParser(body)


if __name__ == "__main__":
    with ProcessPoolExecutor() as pool:
        list(pool.map(_parse, map(Path, sys.argv[1:])))

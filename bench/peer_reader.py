"""Other readers of pages, in an environment of their own.

Usage: peer_reader.py texts|seconds PAGES.pickle     It prints JSON.
"""

import json
import pickle
import sys
import time
from pathlib import Path

import htmldate
import trafilatura
from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.encoding import bytes_to_str


def seconds(bodies: list[bytes]) -> float:
    """Time Resiliparse on pages that are known to be UTF-8, so that it need not guess."""
    start = time.process_time()
    for body in bodies:
        extract_plain_text(bytes_to_str(body), main_content=True)
    return time.process_time() - start


def texts(url: str, html: str, with_comments: bool, dated: bool) -> dict[str, str | None]:
    return {
        "Trafilatura": trafilatura.extract(html, url, include_comments=with_comments) or "",
        "Resiliparse": extract_plain_text(html, main_content=True, list_bullets=False, alt_texts=False),
        "htmldate": htmldate.find_date(html, original_date=True, url=url) if dated else None,
    }


if __name__ == "__main__":
    pages = pickle.loads(Path(sys.argv[2]).read_bytes())
    json.dump(seconds(pages) if sys.argv[1] == "seconds" else [texts(*page) for page in pages], sys.stdout)

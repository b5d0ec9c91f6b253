"""Made-up crawls of one size: an even one, and others that each pile their work on one key."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from bench.warc_files import write_pages

PAGES = 100_001
_FILES = 4
_HOSTS = 2_000
_SUBJECTS = 200
_WORDS_A_PAGE = 120
_LINKS_A_PAGE = 8
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aiou"]
VOCABULARY = np.array([a + b + c for a in _SYLLABLES for b in _SYLLABLES for c in _SYLLABLES], dtype=object)

CASES = {
    "even": "even: 2,000 hosts, 8 links a page",
    "one-host": "one host has nine tenths of the pages",
    "one-target": "one page has 100,000 in-links",
    "identical": "50,000 pages are identical",
    "outward": "100 more links a page, to a million hosts that were never crawled",
}


def make_skewed(case: str, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for file in range(_FILES):
        write_pages(out / f"{file}.warc.gz", _pages(case, range(file, PAGES, _FILES)))


def _pages(case: str, numbers: range) -> Iterator[tuple[str, bytes]]:
    def url(number: int) -> str:
        return f"https://site{0 if case == 'one-host' and number % 10 else number % _HOSTS}.example/{number}"

    for number in numbers:
        yield url(number), _body(case, 0 if case == "identical" and number < 50_000 else number, url)


def _body(case: str, number: int, url: Callable[[int], str]) -> bytes:
    """Words follow Zipf's law. Half are common to all pages, and half are of the page's subject."""
    lots = np.random.default_rng(number)
    ranks = lots.zipf(1.3, _WORDS_A_PAGE)
    ranks[::2] += 800 * (number % _SUBJECTS + 1)
    words = VOCABULARY[ranks % len(VOCABULARY)]
    targets = [url(other) for other in lots.integers(PAGES, size=_LINKS_A_PAGE).tolist()]
    if case == "one-target":
        targets[0] = url(0)
    if case == "outward":
        elsewhere = lots.integers((1_000_000, 50), size=(100, 2)).tolist()
        targets += [f"https://www.elsewhere{host}.example/{page}" for host, page in elsewhere]
    links = "".join(f'<li><a href="{target}">{word}</a>' for target, word in zip(targets, words, strict=False))
    return f"<!doctype html><title>{' '.join(words[:4])}</title><main>{' '.join(words)}</main><ul>{links}</ul>".encode()

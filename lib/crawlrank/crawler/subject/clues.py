"""What a link says of its target before that is fetched."""

import re
from collections.abc import Hashable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from crawlrank.crawler.subject.topic import Reading
from crawlrank.crawler.subject.vocabulary import Vocabulary
from crawlrank.crawler.visit import Link

_CONTEXT_CHARACTERS = 80
_SEARCHED_CHARACTERS = 20_000
"""How far after one link's text the next is looked for."""
_MAX_NAME_TERMS = 12
_MAX_URL_CHARACTERS = 200
_BETWEEN_WORDS = re.compile(r"\.(?:[sx]?html?|php|aspx?|jsp)\b|[\W_\d]+")
_DIGITS = re.compile(r"\d+")


class Clues(NamedTuple):
    name: list[int]
    """The terms of its anchor text and of its URL."""
    context: list[int]
    """The terms around it in the page's text."""
    traits: tuple[Hashable, ...]
    """What kind of link it is, whatever its words."""


def anchor_places(page: Reading) -> Iterator[tuple[int, int]]:
    """Give where each link's text starts and ends in the page's, or an empty span if it is not there."""
    position = 0
    for link in page.links:
        anchor = "" if link.navigation else link.anchor.partition(" | ")[0]
        start = page.text.find(anchor, position, position + _SEARCHED_CHARACTERS) if anchor else -1
        if start < 0:
            yield 0, 0
        else:
            position = start
            yield start, start + len(anchor)


def clues_of(link: Link, place: tuple[int, int], page: Reading, vocabulary: Vocabulary) -> Clues:
    host, words, folder, form = _read_url(link.url)
    is_local = page.url.split("/", 3)[2] == host
    written = f"{link.anchor} {words}" if is_local else f"{link.anchor} {words} {_BETWEEN_WORDS.sub(' ', host)}"
    name = list(dict.fromkeys(vocabulary.terms(written, page.lang)))[:_MAX_NAME_TERMS]

    start, end = place
    context: list[int] = []
    if end:
        # The window's ends cut words in two.
        before = page.text[max(start - _CONTEXT_CHARACTERS, 0) : start].partition(" ")[2]
        after = page.text[end : end + _CONTEXT_CHARACTERS].rpartition(" ")[0]
        context = list(dict.fromkeys(vocabulary.terms(f"{before} {after}", page.lang)))

    return Clues(name, context, (host, folder, min(len(name), 4), (link.navigation, is_local, *form)))


def _read_url(url: str) -> tuple[str, str, str, tuple[bool, bool]]:
    """Give the host, the words after the last folder, that folder, and whether there are a query and numbers."""
    _, _, host, rest = url.split("/", 3)
    path, _, query = rest[:_MAX_URL_CHARACTERS].partition("?")
    folder, _, file = path.rstrip("/").rpartition("/")
    words = _BETWEEN_WORDS.sub(" ", unquote(f"{file} {query}"))
    return host, words, f"{host}/{_DIGITS.sub('0', folder)}", (bool(query), bool(_DIGITS.search(file)))

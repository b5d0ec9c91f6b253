"""The file of synonyms: one group a line, its words parted by spaces, or by commas, semicolons or tabs."""

import re

from crawlrank.errors import CrawlrankError
from crawlrank.lines import read_lines
from crawlrank.text.words import words_of

Synonyms = tuple[tuple[str, ...], ...]

_SEPARATOR = re.compile(r"[,;\t，、]")
_COMMENT = re.compile(r"\s#.*")


def read_synonyms(location: str | None) -> Synonyms:
    """Read the groups, if a file is named, with their words as the index spells them."""
    groups = []
    for line in read_lines(location) if location else ():
        where, text = f"{location}, line {line.number}", _COMMENT.sub("", line.text)
        if "=>" in text:
            raise CrawlrankError(f"{where}: synonyms work both ways, so write the group without `=>`.")
        group = []
        for entry in _SEPARATOR.split(text) if _SEPARATOR.search(text) else text.split():
            words = words_of(entry)
            if len(words) > 1:
                raise CrawlrankError(
                    f"{where}: {entry.strip()!r} is indexed as {len(words)} words, and a synonym must be one; "
                    "take it out, and use OR in queries instead."
                )
            group += words
        groups.append(tuple(dict.fromkeys(group)))
    return tuple(group for group in groups if len(group) > 1)

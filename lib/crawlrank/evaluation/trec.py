"""TREC's formats for judgments and runs, with URLs as document ids."""

import re
from collections.abc import Iterator, Mapping
from urllib.parse import quote

from crawlrank.errors import CrawlrankError
from crawlrank.lines import read_lines

Judgments = Mapping[str, Mapping[str, int]]
"""The relevance of each judged URL, by topic."""
Run = Mapping[str, Mapping[str, float]]
"""The score of each URL found, best first, by topic."""

_BLANK_OR_CONTROL = re.compile(r"[\s\x00-\x1f\x7f-\x9f]")


def as_field(text: str) -> str:
    """Percent-encode what would break a line of fields apart."""
    return _BLANK_OR_CONTROL.sub(lambda found: quote(found[0]), text)


def read_judgments(location: str) -> Judgments:
    """Read lines of `topic 0 URL relevance`. A topic that is known by its words may have spaces."""
    judgments: dict[str, dict[str, int]] = {}
    for line in read_lines(location):
        where = f"{location}, line {line.number}"
        try:
            topic, _, url, grade = line.text.rsplit(maxsplit=3)
            relevance = int(grade)
        except ValueError:
            raise CrawlrankError(f"{where} is not a judgment: write `topic 0 URL relevance`, such as 1 or 0.") from None
        if abs(relevance) > 1_000:
            raise CrawlrankError(f"{where}: relevance is a grade between -1000 and 1000, not {relevance}.")
        if judgments.setdefault(as_field(topic), {}).setdefault(as_field(url), relevance) != relevance:
            raise CrawlrankError(f"{where} judges {url} for topic {topic} again, and differently: keep one line.")
    if not judgments:
        raise CrawlrankError(f"{location} holds no judgments: write one a line, as `topic 0 URL relevance`.")
    return judgments


def run_lines(run: Run, name: str) -> Iterator[str]:
    for topic, scores in run.items():
        for rank, (url, score) in enumerate(scores.items(), start=1):
            yield f"{topic} Q0 {url} {rank} {score!r} {name}\n"

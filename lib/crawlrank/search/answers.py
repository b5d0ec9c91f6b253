"""What a searcher asks of a node and what it gets back. Both are small plain data, and answers merge."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from crawlrank.search.facets import merge_facets
from crawlrank.search.feedback import Usage
from crawlrank.search.plan import Plan
from crawlrank.search.request import Model
from crawlrank.search.results import Facets, Hit


@dataclass(frozen=True)
class Task:
    plan: Plan
    model: Model
    depth: int
    detail: Literal["scores", "usages", "hits"] = "scores"
    """What to give of each page besides its URL and score."""
    skip: int = 0
    """So many of the best pages will not be shown, and need no detail."""
    fold: bool = False
    neighbours: bool = False
    explain: bool = False
    facets: bool = False


class Ranked(NamedTuple):
    """A page in a ranking."""

    page_id: int
    url: str
    score: float
    canonical_id: int
    hit: Hit | None = None
    usages: tuple[Usage, ...] = ()


@dataclass(frozen=True)
class Answer:
    total: int
    ranking: tuple[Ranked, ...]
    facets: Facets | None = None


def merge_answers(answers: Sequence[Answer], task: Task) -> Answer:
    """Give the best of all rankings, each page or folded group once. Totals add up, so a shared one counts twice."""
    if len(answers) == 1:
        return answers[0]
    best: dict[int, Ranked] = {}
    for page in sorted((page for answer in answers for page in answer.ranking), key=lambda p: (-p.score, p.page_id)):
        best.setdefault(page.canonical_id if task.fold else page.page_id, page)
    facets = merge_facets([answer.facets for answer in answers if answer.facets]) if task.facets else None
    return Answer(sum(answer.total for answer in answers), tuple(best.values())[: task.depth], facets)

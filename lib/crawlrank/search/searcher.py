"""Search from end to end: plan the query, settle the statistics, ask each node, and merge the answers."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from crawlrank.corpus.reader import Corpus
from crawlrank.corpus.tables.terms import INDEX
from crawlrank.errors import CrawlrankError
from crawlrank.idf.merged import MergedSummaries
from crawlrank.index.shard import Shard
from crawlrank.search.answers import Answer, Ranked, Task, merge_answers
from crawlrank.search.feedback import FEEDBACK_PAGES, expanded
from crawlrank.search.node import Node
from crawlrank.search.plan import Plan
from crawlrank.search.planner import Planner
from crawlrank.search.query import parse_query, plain_query
from crawlrank.search.request import Idf, Request
from crawlrank.search.results import PageView, Results
from crawlrank.search.spelling import MAX_RESPELLED, respelled
from crawlrank.search.statistics import Census, Gathered, Smoothed, Statistics
from crawlrank.search.synonyms import Synonyms, read_synonyms
from crawlrank.settings.search import SearchSettings


class Searcher:
    """Answers from one snapshot of its nodes, for any number of threads."""

    def __init__(self, nodes: Sequence[Node], synonyms: Synonyms = ()) -> None:
        if len({node.stemming for node in nodes}) > 1:
            raise CrawlrankError("The corpora were stemmed differently: build them with the same terms settings.")
        self._nodes = tuple(nodes)
        self.census = Census.total([node.statistics.census for node in nodes])
        self._planner = Planner(nodes[0].stemming, self.census.languages, synonyms)

    def search(self, request: Request) -> Results:
        plan = self._planner.plan(parse_query(request.query), request.match)
        # Of several nodes, any one's best page may be the first that is shown.
        skip = request.offset if len(self._nodes) == 1 else 0
        task = replace(
            self._task(plan, request), detail="hits", skip=skip, explain=request.explain, facets=request.facets
        )
        answer = self._ask(task, request.idf)
        return Results(
            total=answer.total,
            hits=tuple(page.hit for page in answer.ranking[request.offset :] if page.hit),
            facets=answer.facets,
            suggestion=None if answer.total else self._suggestion(plan, request),
            warnings=plan.warnings + self._unanswerable(plan),
        )

    def rank(self, request: Request, *, plain: bool = False) -> Sequence[Ranked]:
        """Give the pages that `search` would, without snippets. A `plain` query is all words and no syntax."""
        plan = self._planner.plan(plain_query(request.query) if plain else parse_query(request.query), request.match)
        return self._ask(self._task(plan, request), request.idf).ranking[request.offset :]

    def page(self, page_id: int) -> PageView | None:
        return next(filter(None, (node.page(page_id) for node in self._nodes)), None)

    def _task(self, plan: Plan, request: Request) -> Task:
        if request.expand and plan.words:
            best = self._ask(Task(plan, request.model, FEEDBACK_PAGES, "usages", fold=True), request.idf).ranking
            terms = list({usage.term for page in best for usage in page.usages})
            df = self._smoothed.df(terms) if request.idf == "smoothed" else self._df(terms)
            pages = [(page.score, page.usages) for page in best]
            plan = expanded(plan, pages, dict(zip(terms, df, strict=True)), self.census.pages, self._planner.word)
        return Task(plan, request.model, request.offset + request.limit, fold=request.fold, neighbours=request.expand)

    def _ask(self, task: Task, idf: Idf) -> Answer:
        statistics = self._statistics(task.plan, idf)
        return merge_answers([node.answer(task, statistics) for node in self._nodes], task)

    def _statistics(self, plan: Plan, idf: Idf) -> Statistics | None:
        if idf == "local":
            return None
        if idf == "smoothed":
            return self._smoothed
        if idf == "exact" and len(self._nodes) == 1:
            return self._nodes[0].statistics
        terms = plan.terms()
        return Gathered(self.census, dict(zip(terms, self._df(terms), strict=True)))

    def _df(self, terms: Sequence[str]) -> list[float]:
        df: list[float] = np.sum([node.statistics.df(terms) for node in self._nodes], axis=0).tolist()
        return df

    @cached_property
    def _smoothed(self) -> Smoothed:
        return Smoothed(self.census, MergedSummaries([each for node in self._nodes for each in node.summaries()]))

    def _unanswerable(self, plan: Plan) -> tuple[str, ...]:
        if any(each.field == "community" for each in plan.filters) and not any(n.has_communities for n in self._nodes):
            return ("The corpus has no current communities: run `crawlrank communities` on it.",)
        return ()

    def _suggestion(self, plan: Plan, request: Request) -> str | None:
        """Respell the words that no page holds, and offer the result if it has hits."""
        terms = plan.terms()
        df = dict(zip(terms, self._df(terms), strict=True))
        unknown = [
            group[0].text for group, _ in plan.words if not any(df[stem.term] for word in group for stem in word.stems)
        ]
        better = {}
        for word in unknown if len(unknown) <= MAX_RESPELLED else ():
            if found := min(filter(None, (node.speller.nearest(word) for node in self._nodes)), default=None):
                better[word] = found.word
        if not better:
            return None
        query = respelled(request.query, better)
        check = Task(self._planner.plan(parse_query(query), request.match), "bm25f", depth=1)
        return query if self._ask(check, "exact").total else None


def open_searcher(corpus: Corpus, settings: SearchSettings) -> Searcher:
    """Map all the shards of a corpus. Only `ingest` and `terms` need to have run."""
    corpus.entry("terms")
    shards = [Shard(part.map_table()) for part in corpus.parts(INDEX)]
    return Searcher([Node(corpus, shards, settings)], read_synonyms(settings.synonyms) if settings.synonyms else ())

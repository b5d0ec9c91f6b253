"""The shards of one corpus that one process holds, answering tasks."""

from collections.abc import Sequence

import numpy as np

from crawlrank.arrays import Bools, Floats, Ints
from crawlrank.corpus.reader import Corpus
from crawlrank.corpus.tables.idf import SUMMARIES
from crawlrank.corpus.tables.terms import INDEX
from crawlrank.errors import CrawlrankError
from crawlrank.index.shard import Shard
from crawlrank.search.answers import Answer, Profile, Ranked, Task, stemming_difference
from crawlrank.search.collection import Collection
from crawlrank.search.facets import count_facets
from crawlrank.search.feedback import FEEDBACK_PAGES, usages
from crawlrank.search.filters import passing
from crawlrank.search.folding import Folding, Matches
from crawlrank.search.hits import make_hit, parts_of
from crawlrank.search.matching import matching_pages
from crawlrank.search.models.bm25f import Bm25f
from crawlrank.search.models.htdig import Htdig
from crawlrank.search.models.pivoted import Pivoted
from crawlrank.search.page_view import PageViews
from crawlrank.search.plan import Plan
from crawlrank.search.planner import Planner
from crawlrank.search.postings import Postings, Reader
from crawlrank.search.query import parse_query
from crawlrank.search.recent import Recent, postings_kept
from crawlrank.search.request import Match, Model
from crawlrank.search.results import Hit, PageView
from crawlrank.search.scoring import Part, Scoring
from crawlrank.search.selection import Order, best_pages
from crawlrank.search.signals import NEIGHBOUR_PAGES, Signals
from crawlrank.search.snippets import make_snippets
from crawlrank.search.spelling import MAX_RESPELLED, Speller, Spelling, respelled
from crawlrank.search.statistics import Census, Counted, Statistics
from crawlrank.settings.search import SearchSettings


class Node:
    """Keeps nothing of a query, so any number of threads may share it."""

    def __init__(self, corpus: Corpus, shards: Sequence[Shard], settings: SearchSettings) -> None:
        self.collection = collection = Collection(shards)
        self.corpus, self.settings = corpus, settings
        self._signals = Signals(corpus, collection)
        self._views = PageViews(corpus, self._signals)
        self._folding = Folding(self._signals.canonical_ids)
        self.speller = Speller(shards)
        self._recent = Recent[Postings](postings_kept(len(collection)))
        self._local = [Counted(Census.of(shard), [shard]) for shard in collection.shards]
        self.statistics = Counted(Census.total([each.census for each in self._local]), collection.shards)
        self.profile = Profile(
            index=corpus.entry("terms").fingerprint,
            shards=tuple(shard.number for shard in shards),
            shards_total=len(corpus.parts(INDEX)),
            stemming=shards[0].stemming,
            census=self.statistics.census,
            has_communities=corpus.has("communities"),
        )
        self._planner = Planner(self.profile.stemming, self.profile.census.languages)
        self._listed = ~collection.noindex if settings.honour_noindex else np.ones(len(collection), dtype=bool)
        self._models: dict[Model, Bm25f | Pivoted | Htdig] = {
            "bm25f": Bm25f(collection, settings.bm25f),
            "pivoted": Pivoted(settings.pivoted),
            "htdig": Htdig(settings.htdig),
        }

    def answer(self, task: Task, statistics: Statistics | None) -> Answer:
        """Rank by the given statistics, or with none by each shard's own."""
        collection, reader = self.collection, Reader(self.collection, self._recent)
        allowed = self._listed & passing(task.plan.filters, self._signals) if task.plan.filters else self._listed
        matches = self._folding.matches(matching_pages(task.plan, reader, allowed), fold=task.fold)
        matching = matches.pages
        scoring = self._scoring(task, reader, matching, statistics)
        if task.neighbours:
            leaders = self._leaders(task, scoring, matching)
            scoring = Scoring([*scoring.parts, self._signals.from_neighbours(*leaders)], scoring.pairs)
        order = Order(collection.page_ids, self._folding.groups if task.fold else None)
        pages, scores = best_pages(scoring, matching, order, task.depth)

        ids, canonical_ids = collection.page_ids[pages].tolist(), self._signals.canonical_ids[pages].tolist()
        ranking = list(map(Ranked, ids, collection.urls(pages), scores.tolist(), canonical_ids))
        if task.detail == "usages":
            found = (usages(*collection.home(page)) for page in pages[:FEEDBACK_PAGES].tolist())
            ranking[:FEEDBACK_PAGES] = [page._replace(usages=each) for page, each in zip(ranking, found, strict=False)]
        elif task.detail == "hits":
            rows = [r for r in range(task.skip, len(pages)) if task.shown is None or canonical_ids[r] in task.shown]
            hits = self._hits(task, reader, scoring, matches, pages[rows], scores[rows])
            for row, hit in zip(rows, hits, strict=True):
                ranking[row] = ranking[row]._replace(hit=hit)
        facets = count_facets(self._signals, matches) if task.facets else None
        spelling = self._spelling(task.plan, *task.typed, allowed) if task.typed and not len(matching) else None
        return Answer(matches.total(), tuple(ranking), facets, spelling)

    def df(self, terms: Sequence[str]) -> Sequence[float]:
        return self.statistics.df(terms)

    def summaries(self) -> list[bytes]:
        """Give what each shard publishes for smoothed IDF."""
        if not self.corpus.has("idf"):
            raise CrawlrankError(
                f"Smoothed IDF needs the shards' summaries: run `crawlrank idf` on {self.corpus.root}."
            )
        by_shard = {row["shard"]: row["summary"] for row in self.corpus.read(SUMMARIES).to_pylist()}
        return [by_shard[shard.number] for shard in self.collection.shards]

    def page(self, page_id: int) -> PageView | None:
        return self._views.view(page_id)

    def _leaders(self, task: Task, scoring: Scoring, matching: Ints) -> tuple[Ints, Floats]:
        if task.leaders is not None:
            ids = np.array([page_id for page_id, _ in task.leaders], dtype=np.int64)
            return ids, np.array([score for _, score in task.leaders])
        pages, scores = best_pages(scoring, matching, Order(self.collection.page_ids, None), NEIGHBOUR_PAGES)
        return self.collection.page_ids[pages], scores

    def _spelling(self, plan: Plan, query: str, match: Match, allowed: Bools) -> Spelling:
        """Respell the words that no page here holds, and offer the result if it has hits here."""
        terms = plan.terms()
        held = {term for term, df in zip(terms, self.df(terms), strict=True) if df}
        unknown = frozenset(
            group[0].text for group, _ in plan.words if held.isdisjoint(s.term for word in group for s in word.stems)
        )
        nearest = ((word, self.speller.nearest(word)) for word in sorted(unknown) if len(unknown) <= MAX_RESPELLED)
        offer = Spelling(unknown, tuple((word, found) for word, found in nearest if found))
        if offer.better:
            check = self._planner.plan(parse_query(respelled(query, offer.words())), match)
            if matching_pages(check, Reader(self.collection, self._recent), allowed).any():
                return offer
        return Spelling(unknown, ())

    def _scoring(self, task: Task, reader: Reader, matching: Ints, statistics: Statistics | None) -> Scoring:
        model = self._models[task.model]
        if statistics is not None:
            scorings = [model.score(task.plan, reader, statistics)]
        else:
            scorings = [
                model.score(task.plan, Reader(self.collection, self._recent, range(number, number + 1)), local)
                for number, local in enumerate(self._local)
            ]
        of_pages = self._page_parts(task.model, matching, (statistics or self.statistics).census.newest)
        return Scoring(
            [*(part for each in scorings for part in each.parts), *of_pages],
            [part for each in scorings for part in each.pairs],
        )

    def _page_parts(self, model: Model, pages: Ints, newest: int) -> list[Part]:
        """Give the parts that do not depend on the query."""
        settings, signals, parts = self.settings, self._signals, []
        if settings.authority_weight:
            parts.append(Part("authority", pages, settings.authority_weight * signals.authority(pages)))
        if weight := settings.freshness_weight + (settings.htdig.date_factor if model == "htdig" else 0):
            parts.append(Part("freshness", pages, weight * signals.freshness(pages, newest)))
        if model == "htdig":
            parts.append(
                Part("backlinks", pages, settings.htdig.backlink_factor * signals.backlinks_per_outlink(pages))
            )
        return parts

    def _hits(
        self, task: Task, reader: Reader, scoring: Scoring, matches: Matches, pages: Ints, scores: Floats
    ) -> Sequence[Hit]:
        ascending = np.sort(pages)
        explained = scoring.explained(ascending) if task.explain else {}
        snippets = make_snippets(task.plan, reader, pages.tolist())
        return [
            make_hit(
                self.collection,
                page,
                score,
                snippet,
                matches.folded_under(page, self._folding.groups.item(page)),
                parts_of(explained, int(ascending.searchsorted(page))),
            )
            for page, score, snippet in zip(pages.tolist(), scores.tolist(), snippets, strict=True)
        ]


def map_shards(corpus: Corpus, numbers: Sequence[int] | None = None) -> list[Shard]:
    """Map the shards with these numbers, or all."""
    corpus.entry("terms")
    parts = corpus.parts(INDEX)
    if numbers and max(numbers) >= len(parts):
        raise CrawlrankError(f"{corpus.root} has shards 0 to {len(parts) - 1}, and no shard {max(numbers)}.")
    return [Shard(parts[number].map_table()) for number in numbers or range(len(parts))]


def open_nodes(corpora: Sequence[Corpus], settings: SearchSettings, shards: Sequence[int] | None = None) -> list[Node]:
    """Give a node for each corpus, and just one for a corpus that is named twice."""
    nodes: dict[str, Node] = {}
    for corpus in corpora:
        node = Node(corpus, map_shards(corpus, shards), settings)
        first = next(iter(nodes.values()), node)
        if difference := stemming_difference(node.profile.stemming, first.profile.stemming):
            raise CrawlrankError(
                f"{corpus.root} was stemmed otherwise than {first.corpus.root} ({difference}): "
                "build them with the same setting."
            )
        nodes.setdefault(node.profile.index, node)
    return list(nodes.values())

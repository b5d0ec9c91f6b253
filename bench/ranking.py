"""Ranking quality beside bm25s, and ranking speed beside Tantivy and on a larger corpus."""

import gc
import random
import re
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import bm25s
import numpy as np
import psutil
import Stemmer  # type: ignore[import-not-found]
import tantivy

from bench.markdown import table
from crawlrank.corpus.reader import Corpus
from crawlrank.corpus.tables.ingest import PAGES
from crawlrank.evaluation.measures import DEPTH, measure
from crawlrank.evaluation.runs import rank_topics
from crawlrank.evaluation.trec import Run, read_judgments
from crawlrank.index.shard import Shard
from crawlrank.search.node import Node, map_shards
from crawlrank.search.request import Request
from crawlrank.search.searcher import Searcher, open_searcher
from crawlrank.settings.search import SearchSettings
from crawlrank.text.stems import query_terms
from crawlrank.topics.topic_file import read_topics

QUERIES = 1_000
ROUNDS = 7
_PEER = "Tantivy, ranking"

_VARIANTS: dict[str, dict[str, object]] = {
    "`bm25f`": {},
    "`--expand`": {"expand": True},
    "`pivoted`": {"model": "pivoted"},
    "`htdig`": {"model": "htdig"},
}


class Timing(NamedTuple):
    """The median and the 95th percentile in milliseconds, each the median of the rounds'."""

    median: float
    tail: float


def quality_rows(collections: Mapping[Path, Path]) -> list[str]:
    """Give a table of MAP. Keys are built corpora; values are their folders with topics.tsv and qrels.txt."""
    maps = {folder.name: _maps(Corpus.open(str(corpus)), folder) for corpus, folder in collections.items()}
    maps["mean"] = np.mean(list(maps.values()), axis=0).tolist()
    rows = [[name, *(f"{value:.3f}" for value in values)] for name, values in maps.items()]
    return table(["MAP", "bm25s", *_VARIANTS], rows)


def speed_rows(folder: Path) -> list[str]:
    """Give a table of the time that one top-10 query takes."""
    corpus = Corpus.open(str(folder))
    queries = title_queries(corpus)
    with tempfile.TemporaryDirectory(prefix="crawlrank-") as scratch:
        timings = _timings(corpus, map_shards(corpus), queries, {_PEER: _tantivy(corpus, scratch)})
    rows = [
        [name, f"{median:.2f} ms", f"{tail:.2f} ms", f"{tail / timings[_PEER].tail:.1f}×"]
        for name, (median, tail) in timings.items()
    ]
    return table([f"top 10 of {corpus.rows(PAGES):,} pages", "median", "95th percentile", "against Tantivy"], rows)


def growth_rows(small: Path, large: Path) -> list[str]:
    """Give a table of the 95th percentiles and the memory of two corpora, which are asked the first one's queries."""
    corpora = [Corpus.open(str(folder)) for folder in (small, large)]
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        runs = [pool.submit(_alone, folder, title_queries(corpora[0])) for folder in (small, large)]
    (before, small_memory), (after, large_memory) = (run.result() for run in runs)
    rows = [
        [name, f"{before[name].tail:.2f} ms", f"{tail:.2f} ms", f"{tail / before[name].tail:.1f}×"]
        for name, (_, tail) in after.items()
    ]
    rows.append(["resident memory after all that", small_memory, large_memory, ""])
    return table(["95th percentile", *(f"{corpus.rows(PAGES):,} pages" for corpus in corpora), "growth"], rows)


def memory_text(memory: Any) -> str:
    """Mapped files count as resident, though the system can take them back at any time. Only Linux tells them apart."""
    mapped = f", of which {memory.shared / 1e6:,.0f} MB is mapped files" if hasattr(memory, "shared") else ""
    return f"{memory.rss / 1e6:,.0f} MB{mapped}"


def time_each(action: Callable[[str], object], texts: Sequence[str]) -> list[float]:
    """Give the milliseconds that the action takes on each text."""
    times = []
    for text in texts:
        started = time.perf_counter()
        action(text)
        times.append(1_000 * (time.perf_counter() - started))
    return times


def title_queries(corpus: Corpus, count: int = QUERIES) -> list[str]:
    """Draw runs of one to four words from the titles of random pages, the same ones each time."""
    rng = random.Random(0)
    titles = sorted(filter(None, corpus.read(PAGES, ["title"])["title"].to_pylist()))
    usable = [words for title in titles if (words := re.findall(r"[^\W_]+", title.lower()))]
    queries = []
    for words in rng.choices(usable, k=count):
        length = min(rng.randint(1, 4), len(words))
        start = rng.randint(0, len(words) - length)
        queries.append(" ".join(words[start : start + length]))
    return queries


def _maps(corpus: Corpus, folder: Path) -> list[float]:
    queries = {topic.id: topic.words for topic in read_topics(str(folder / "topics.tsv"))}
    searcher = open_searcher(corpus, SearchSettings())
    languages = searcher.counts.languages
    runs = [peer_run(corpus, queries, russian=max(languages, key=languages.__getitem__) == "ru")]
    for flags in _VARIANTS.values():
        requests = {topic: Request.model_validate({"query": query, **flags}) for topic, query in queries.items()}
        runs.append(rank_topics(searcher, requests))
    judgments = read_judgments(str(folder / "qrels.txt"))
    return [measure(run, judgments).measures["MAP"] for run in runs]


def peer_run(corpus: Corpus, queries: Mapping[str, str], *, russian: bool) -> Run:
    """Rank by bm25s: its default BM25 over title, text and keywords, with Snowball stems and its longer stop list."""
    pages = corpus.read(PAGES, ["url", "title", "text", "keywords"]).to_pylist()
    texts = [" ".join(filter(None, (page["title"], page["text"], page["keywords"]))) for page in pages]
    language, stop_words = ("russian", "ru") if russian else ("english", "en_plus")
    analysis = {"stopwords": stop_words, "stemmer": Stemmer.Stemmer(language), "show_progress": False}
    peer = bm25s.BM25()
    peer.index(bm25s.tokenize(texts, **analysis), show_progress=False)
    words = bm25s.tokenize(list(queries.values()), return_ids=False, **analysis)
    rows, scores = peer.retrieve(words, k=min(DEPTH, len(pages)), show_progress=False)
    return {
        topic: {pages[row]["url"]: float(score) for row, score in zip(its_rows, its_scores, strict=True) if score > 0}
        for topic, its_rows, its_scores in zip(queries, rows, scores, strict=True)
    }


def _alone(folder: Path, queries: Sequence[str]) -> tuple[dict[str, Timing], str]:
    """Measure in a process that does nothing else."""
    corpus = Corpus.open(str(folder))
    shards = map_shards(corpus)
    return _timings(corpus, shards, queries, {}), memory_text(psutil.Process().memory_info())


def _timings(
    corpus: Corpus, shards: Sequence[Shard], queries: Sequence[str], peers: Mapping[str, Callable[[str], object]]
) -> dict[str, Timing]:
    """The sides take turns. Each round has a new searcher, which remembers no word, and the files stay mapped."""

    def one_round(ask: Callable[[Searcher, str], object]) -> list[float]:
        gc.collect()  # The last round's searcher must not count as memory.
        query_terms.cache_clear()
        return time_each(partial(ask, Searcher([Node(corpus, shards, SearchSettings())])), queries)

    kinds = {"crawlrank, ranking": _rank, "crawlrank, with snippets and facets": _search}
    sides = {name: partial(time_each, peer, queries) for name, peer in peers.items()}
    sides |= {name: partial(one_round, ask) for name, ask in kinds.items()}
    _, *rounds = ({name: side() for name, side in sides.items()} for _ in range(1 + ROUNDS))
    return {name: _timing([each[name] for each in rounds]) for name in sides}


def _timing(rounds: Sequence[Sequence[float]]) -> Timing:
    return Timing(*np.median(np.percentile(rounds, [50, 95], axis=1), axis=1))


def _rank(searcher: Searcher, query: str) -> object:
    return searcher.rank(Request(query=query))


def _search(searcher: Searcher, query: str) -> object:
    return searcher.search(Request(query=query, facets=True))


def _tantivy(corpus: Corpus, folder: str) -> Callable[[str], object]:
    """BM25 over title and text with English stems. Like crawlrank, it parses the query and counts all matches."""
    schema = tantivy.SchemaBuilder()
    for field in ("title", "text"):
        schema.add_text_field(field, tokenizer_name="en_stem")
    index = tantivy.Index(schema.build(), path=folder)
    writer = index.writer(heap_size=512_000_000, num_threads=1)
    for page in corpus.read(PAGES, ["title", "text"]).to_pylist():
        writer.add_document(tantivy.Document(title=page["title"] or "", text=page["text"] or ""))
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    searcher = index.searcher()
    return lambda query: searcher.search(index.parse_query(query, ["title", "text"]), 10)

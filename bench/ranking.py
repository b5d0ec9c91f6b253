"""Ranking quality beside bm25s, and ranking speed beside Tantivy."""

import random
import re
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path

import bm25s
import numpy as np
import Stemmer  # type: ignore[import-not-found]
import tantivy

from bench.markdown import table
from crawlrank.corpus.reader import Corpus
from crawlrank.corpus.tables.ingest import PAGES
from crawlrank.evaluation.measures import DEPTH, measure
from crawlrank.evaluation.runs import rank_topics
from crawlrank.evaluation.trec import Run, read_judgments
from crawlrank.search.request import Request
from crawlrank.search.searcher import open_searcher
from crawlrank.settings.search import SearchSettings
from crawlrank.topics.topic_file import read_topics

QUERIES = 1_000

_VARIANTS: dict[str, dict[str, object]] = {
    "`bm25f`": {},
    "`--expand`": {"expand": True},
    "`pivoted`": {"model": "pivoted"},
    "`htdig`": {"model": "htdig"},
}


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
        peer = _tantivy(corpus, scratch)
        # The first round brings the mapped files into memory. The second is timed, with searchers that start empty.
        for _ in range(2):
            engines = {"Tantivy, ranking": peer, **_crawlrank(corpus)}
            times = [[_milliseconds(engine, query) for query in queries] for engine in engines.values()]
    medians, tails = np.percentile(times, [50, 95], axis=1)
    rows = [
        [name, f"{median:.2f} ms", f"{tail:.2f} ms", f"{tail / tails[0]:.1f}×"]
        for name, median, tail in zip(engines, medians, tails, strict=True)
    ]
    return table([f"top 10 of {corpus.rows(PAGES):,} pages", "median", "95th percentile", "against Tantivy"], rows)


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
    languages = searcher.census.languages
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


def _crawlrank(corpus: Corpus) -> dict[str, Callable[[str], object]]:
    ranking, serving = (open_searcher(corpus, SearchSettings()) for _ in range(2))
    return {
        "crawlrank, ranking": lambda query: ranking.rank(Request(query=query)),
        "crawlrank, with snippets and facets": lambda query: serving.search(Request(query=query, facets=True)),
    }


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


def _milliseconds(engine: Callable[[str], object], query: str) -> float:
    started = time.perf_counter()
    engine(query)
    return 1_000 * (time.perf_counter() - started)

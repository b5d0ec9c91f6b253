"""The `terms` stage: each page goes to its shard with its incoming anchors, and one task indexes one shard."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crawlrank.arrays import Ints, run_starts
from crawlrank.corpus.output import Output
from crawlrank.corpus.part import Part
from crawlrank.corpus.tables.ingest import LINKS, PAGES
from crawlrank.corpus.tables.terms import INDEX, PHRASES, POSTINGS, SHARD_TERMS
from crawlrank.index.anchors import LINK_COLUMNS, incoming_anchors
from crawlrank.index.build import PAGE_COLUMNS, build_shard
from crawlrank.index.layout import term_hashes
from crawlrank.index.phrases import MAX_CANDIDATES, nominate
from crawlrank.index.shard import Shard
from crawlrank.plurals import counted
from crawlrank.spark.shuffle import Inbox, Message, Stream, partition_of
from crawlrank.spark.stage import Built, Context
from crawlrank.text.stems import Stemming, check_available

BYTES_PER_SHARD = 160_000_000
"""Text of about 27 million words, which a task indexes in 1 GB."""
BYTES_FOR_TWO_SHARDS = 24_000_000
BYTES_BESIDE_TEXT = 300
"""What a page's title, anchors and stored columns are taken to cost."""

BATCH_BYTES = 4 << 20
BYTES_PER_ANCHOR = 30
POSTINGS_PER_FILE = 1 << 20
SAMPLE_BYTES = 3 << 20
SAMPLE_CHARS_PER_PAGE = 10_000

_PAGES = Stream("pages", pa.schema([*map(PAGES.schema.field, PAGE_COLUMNS), ("anchors", pa.list_(pa.string()))]))


@dataclass(frozen=True)
class _Sharding:
    shards: int
    by: str
    files: pa.StringArray
    """The archives in order of name, if they decide the shard."""

    def shard_of(self, pages: pa.Table) -> Ints:
        if self.by == "host":
            return partition_of(term_hashes(pages["host"].to_pylist()), self.shards)
        if self.by == "input":
            return partition_of(pc.index_in(pages["file"], self.files), self.shards)
        return partition_of(pages["page_id"], self.shards)


def build(context: Context) -> Built:
    settings, pages = context.settings.terms, context.corpus.parts(PAGES)
    stemming = Stemming(settings.english, settings.russian)
    check_available(stemming)
    ingested = context.corpus.entry("ingest").counts
    shards = settings.shards or default_shards(ingested["pages"], ingested["text_bytes"])
    sharding = _Sharding(shards, settings.shard_by, _archives(pages if settings.shard_by == "input" else []))

    partitions = list(zip(pages, context.corpus.parts(LINKS), strict=True))
    flow = context.cluster.scatter(partitions, partial(_send_pages, sharding), shards)
    parts = [part for built in flow.finish(partial(_index, context.output, stemming, shards)) for part in built]

    postings = sum(part.rows for part in parts if part.folder == POSTINGS.name)
    note = f"{counted(postings, 'posting')} in {counted(shards, 'shard')}"
    return Built(parts, {"shards": shards, "postings": postings}, [note])


def default_shards(pages: int, text_bytes: int) -> int:
    """Every shard adds to the time of a search, so they are as few as a task's memory allows."""
    size = text_bytes + BYTES_BESIDE_TEXT * pages
    return max(math.ceil(size / BYTES_PER_SHARD), 2 if size >= BYTES_FOR_TWO_SHARDS else 1)


def _archives(pages: list[Part]) -> pa.StringArray:
    names = {name for part in pages for name in pc.unique(part.read(["file"])["file"]).to_pylist()}
    return pa.array(sorted(names), pa.string())


def _send_pages(sharding: _Sharding, partition: tuple[Part, Part]) -> Iterator[Message]:
    pages, links = partition[0].read(PAGE_COLUMNS), partition[1].read(LINK_COLUMNS)
    anchors = incoming_anchors(pages["page_id"].to_numpy(), links)
    return _PAGES.send(pages.append_column("anchors", anchors), sharding.shard_of(pages))


def _index(output: Output, stemming: Stemming, shards: int, inbox: Inbox) -> list[Part]:
    packed = build_shard(_in_order(inbox), inbox.partition, stemming)
    index = output.write_mapped(INDEX, f"shard-{inbox.partition:05}", packed)
    shard = Shard(packed)
    phrases = nominate(_sample(shard), stemming, max(MAX_CANDIDATES // shards, 500))
    return [
        index,
        *_write_postings(output, shard),
        _write_terms(output, shard),
        output.write(PHRASES, phrases, shard.number),
    ]


def _in_order(inbox: Inbox) -> Iterator[pa.RecordBatch]:
    """Give a shard's pages by id, in batches of about `BATCH_BYTES`; an empty batch if there are none."""
    pages = inbox[_PAGES]
    page_ids = pages["page_id"].to_numpy()
    order = np.argsort(page_ids)
    sizes = pc.fill_null(pc.binary_length(pages["text"]), 0).to_numpy() + BYTES_BESIDE_TEXT
    sizes += BYTES_PER_ANCHOR * pc.list_value_length(pages["anchors"]).to_numpy()
    for rows in np.split(order, run_starts(np.cumsum(sizes[order]) // BATCH_BYTES)[1:]):
        # A filter copies only the rows that it keeps, where a take would first join all the chunks.
        wanted = np.zeros(len(pages), dtype=bool)
        wanted[rows] = True
        batch = pages.filter(wanted).sort_by("page_id")
        yield pa.record_batch([column.combine_chunks() for column in batch.columns], schema=batch.schema)


def _sample(shard: Shard) -> pa.Table:
    """Give the openings of a shard's first pages. Ids are hashes, so those are as good as drawn by lot."""
    texts: list[str] = []
    size = 0
    while len(texts) < len(shard.page_ids) and size < SAMPLE_BYTES:
        texts.append(shard.text(len(texts))[:SAMPLE_CHARS_PER_PAGE])
        size += len(texts[-1])
    return pa.table({"text": pa.array(texts, pa.string()), "lang": shard.pages["lang"][: len(texts)].cast(pa.string())})


def _write_postings(output: Output, shard: Shard) -> Iterator[Part]:
    """Write a row group to a file: Parquet repeats a column's whole dictionary in each, and this way needs no other."""
    term_rows = np.repeat(np.arange(len(shard.terms), dtype=np.int32), shard.term_stops - shard.term_starts)
    for start in range(0, len(term_rows), POSTINGS_PER_FILE):
        rows = slice(start, start + POSTINGS_PER_FILE)
        first, last = term_rows[rows][[0, -1]]
        postings = {
            "shard": np.full(len(term_rows[rows]), shard.number, dtype=np.int32),
            "term": pa.DictionaryArray.from_arrays(term_rows[rows] - first, shard.terms[first : last + 1]),
            "page_id": pa.DictionaryArray.from_arrays(shard.ordinals[rows], shard.page_ids),
            "tf": shard.position_starts[1:][rows] - shard.position_starts[:-1][rows],
        }
        yield output.write(
            POSTINGS, postings, shard.number, row_group_size=POSTINGS_PER_FILE, write_statistics=["shard", "term"]
        )


def _write_terms(output: Output, shard: Shard) -> Part:
    terms = {
        "shard": np.full(len(shard.terms), shard.number),
        "term": shard.terms,
        "df": shard.term_stops - shard.term_starts,
        "cf": shard.position_starts[shard.term_stops] - shard.position_starts[shard.term_starts],
    }
    return output.write(SHARD_TERMS, terms, shard.number, use_dictionary=["shard", "df", "cf"])

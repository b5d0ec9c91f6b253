"""Writing the mapped files that the rest of the `communities` stage, and `crawlrank topic`, work from."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from crawlrank.corpus.indexes.shards import index_parts
from crawlrank.corpus.output import Output
from crawlrank.corpus.part import PartFile
from crawlrank.corpus.tables.communities import TOPIC_STORE
from crawlrank.corpus.tables.duplicates import DUPLICATES
from crawlrank.corpus.tables.idf import IDF
from crawlrank.corpus.tables.ingest import LINKS, PAGES
from crawlrank.index.shard import Shard
from crawlrank.spark.memory import release_freed_memory
from crawlrank.spark.shuffle.messages import Inbox, Message, Stream, partition_of
from crawlrank.spark.stage import Context
from crawlrank.text.stopwords import all_stop_words
from crawlrank.topics import store
from crawlrank.topics.labels import page_names
from crawlrank.topics.links import LINK_COLUMNS, content_links
from crawlrank.topics.vectors import SCHEMA, pack, page_vectors

_PAGES_WITH_NAMES = 3_000
"""Headings and anchors are read for a sample of this size. Reading every page's text would slow the stage."""

_VECTORS = Stream("vectors", SCHEMA)
_OPENINGS = Stream("openings", page_names.OPENINGS)


class Partition(NamedTuple):
    """The store's files for one partition of `pages`."""

    vectors: PartFile
    links: PartFile
    copies: PartFile


def highest_sampled_id(size: int, pages: int) -> int:
    """Page ids are hashes, so about `size` of so many pages have an id up to this one."""
    return min(2**64 * size // max(pages, 1), 2**64 - 1) - 2**63


def write_store(context: Context) -> tuple[list[Partition], pa.Table]:
    """Turn each shard of the index into page vectors, and file those as `pages` is filed.

    Also give the headings and anchors of a sample of the pages, which the same tasks have at hand.
    """
    corpus = context.corpus
    inputs = list(zip(corpus.parts(LINKS), corpus.parts(DUPLICATES), corpus.parts(PAGES), strict=True))
    stopped = corpus.read(IDF, ["term", "word"], pc.field("word").isin(sorted(all_stop_words())))
    function_words = dict(zip(stopped["term"].to_pylist(), stopped["word"].to_pylist(), strict=True))
    highest_id = highest_sampled_id(_PAGES_WITH_NAMES, corpus.rows(PAGES))
    send = partial(_send, function_words, highest_id, len(inputs))
    flow = context.cluster.scatter(index_parts(corpus), send, len(inputs))
    partitions, names = zip(*flow.finish(partial(_write, context.output, inputs, highest_id)), strict=True)
    return list(partitions), pa.concat_tables(names).sort_by([("page_id", "ascending"), ("name", "ascending")])


def _send(function_words: dict[str, str], highest_id: int, partitions: int, index: PartFile) -> Iterator[Message]:
    shard = Shard(index.map_table())
    vectors, openings = page_vectors(shard, function_words), page_names.openings_of(shard, highest_id)
    yield from _VECTORS.send(vectors, partition_of(vectors["page_id"], partitions))
    yield from _OPENINGS.send(openings, partition_of(openings["page_id"], partitions))


def _write(
    output: Output, inputs: Sequence[tuple[PartFile, PartFile, PartFile]], highest_id: int, inbox: Inbox
) -> tuple[Partition, pa.Table]:
    # After this task the workers idle while the driver's memory peaks. On a cluster they release nothing when idle.
    release_freed_memory()
    link_file, duplicates, page_file = inputs[inbox.partition]
    links = link_file.read([*LINK_COLUMNS, "anchor"], dictionary=["target_url", "target_domain", "anchor"])
    pages = page_file.read(["page_id", "soft_404", "heading_lines"])
    copies = duplicates.read(["page_id", "canonical_id", "canonical_url"])
    copies = copies.filter(pc.field("page_id") != pc.field("canonical_id")).sort_by("page_id")
    notices = pages.filter(pc.field("soft_404"))["page_id"].combine_chunks()
    vectors = inbox[_VECTORS].filter(~pc.field("page_id").isin(notices))
    is_copy = pc.is_in(vectors["page_id"], copies["page_id"].combine_chunks())
    tables = {
        store.VECTORS: pack(vectors.filter(pc.invert(is_copy)).sort_by("page_id")),
        store.LINKS: content_links(links.select(LINK_COLUMNS), copies),
        store.COPIES: copies.select(["page_id", "canonical_id"]),
    }
    files = (output.write_mapped(TOPIC_STORE, f"{kind}-{inbox.partition:05}", rows) for kind, rows in tables.items())
    names = [page_names.headings_of(inbox[_OPENINGS], pages), page_names.anchors_of(links, highest_id)]
    return Partition(*files), pa.concat_tables(names)

"""Writing the mapped files that the rest of the `communities` stage, and `crawlrank topic`, work from."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from crawlrank.corpus.output import Output
from crawlrank.corpus.part import Part
from crawlrank.corpus.tables.communities import TOPIC_STORE
from crawlrank.corpus.tables.duplicates import DUPLICATES
from crawlrank.corpus.tables.ingest import LINKS, PAGES
from crawlrank.stages.stage import Context
from crawlrank.text.stems import Stemming
from crawlrank.topics import store
from crawlrank.topics.links import LINK_COLUMNS, content_links
from crawlrank.topics.vectors import BATCH_PAGES, PAGE_COLUMNS, SCHEMA, page_vectors


class Partition(NamedTuple):
    """The store's files for one partition of `pages`."""

    vectors: Part
    links: Part
    copies: Part


def write_store(context: Context, stemming: Stemming) -> list[Partition]:
    inputs = zip(*map(context.corpus.parts, (PAGES, LINKS, DUPLICATES)), strict=True)
    return context.cluster.map(list(enumerate(inputs)), partial(_write, context.output, stemming))


def _write(output: Output, stemming: Stemming, inputs: tuple[int, Sequence[Part]]) -> Partition:
    number, (pages, links, duplicates) = inputs
    copies = duplicates.read(["page_id", "canonical_id", "canonical_url"])
    copies = copies.filter(pc.field("page_id") != pc.field("canonical_id")).sort_by("page_id")
    tables = {
        store.VECTORS: pa.concat_tables([SCHEMA.empty_table(), *_vectors(pages, copies, stemming)]),
        store.LINKS: content_links(links.read(LINK_COLUMNS, dictionary=["target_url", "target_domain"]), copies),
        store.COPIES: copies.select(["page_id", "canonical_id"]),
    }
    return Partition(*(output.write_mapped(TOPIC_STORE, f"{kind}-{number:05}", rows) for kind, rows in tables.items()))


def _vectors(pages: Part, copies: pa.Table, stemming: Stemming) -> Iterator[pa.Table]:
    for batch in pages.batches(PAGE_COLUMNS, BATCH_PAGES):
        is_copy = pc.is_in(batch["page_id"], copies["page_id"].combine_chunks())
        yield page_vectors(pa.table(batch.filter(pc.invert(is_copy))), stemming)

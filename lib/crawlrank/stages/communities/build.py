"""The `communities` stage: page vectors, then the communities that they and the links show, then the given topics."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from threadpoolctl import threadpool_limits

from crawlrank.corpus.output import Output
from crawlrank.corpus.part import PartFile
from crawlrank.corpus.tables.communities import (
    COMMUNITIES,
    COMMUNITY_LINKS,
    COMMUNITY_PAGES,
    SUBCOMMUNITIES,
    TOPIC_STORE,
)
from crawlrank.corpus.tables.idf import IDF
from crawlrank.plurals import counted
from crawlrank.spark.memory import release_freed_memory
from crawlrank.spark.shuffle.messages import Inbox
from crawlrank.spark.stage import Context, StageResult
from crawlrank.stages.communities import coarse
from crawlrank.stages.communities.store import Partition, write_store
from crawlrank.stages.communities.topics import rank_topics
from crawlrank.text.stems import Stemming
from crawlrank.topics.communities.coarsening import Landmarks, Leaves
from crawlrank.topics.communities.description import (
    LINKS,
    Description,
    contribution_of,
    count_hosts,
    count_subcommunities,
    describe,
    members_of,
)
from crawlrank.topics.communities.discovery import Grouping, Space, discover
from crawlrank.topics.labels.labeller import Label, label_communities
from crawlrank.topics.lexicon import Lexicon
from crawlrank.topics.links import link_matrix
from crawlrank.topics.store import LEXICON
from crawlrank.topics.vectors import unpack_in_order

LINKS_A_NODE = 100
"""The driver reads the links themselves only if there are no more than this many times `max_nodes`."""


class _Described(NamedTuple):
    """What one task made of the communities."""

    files: list[PartFile]
    """Of `community_pages` and `community_links`."""
    communities: list[dict[str, Any]]
    """Rows of `communities` that still lack what only the driver knows."""
    subcommunities: pa.Table
    """The sizes of the subcommunities among the pages that it wrote."""


def build(context: Context) -> StageResult:
    """Discover and label the communities, and rank the given topics."""
    max_nodes = context.settings.communities.max_nodes
    partitions, names = write_store(context)
    vectors = [partition.vectors for partition in partitions]
    pages = sum(part.rows for part in vectors)
    fits = pages <= max_nodes and sum(partition.links.rows for partition in partitions) <= LINKS_A_NODE * max_nodes

    on_driver = vectors if fits else coarse.sample(context.cluster, context.output, vectors, max_nodes)
    nodes = unpack_in_order([part.map_table() for part in on_driver], max_nodes)
    release_freed_memory()
    lexicon = Lexicon.of(nodes, _spellings(context.corpus.parts(IDF)))
    group = _group_in_memory if fits else _group_on_cluster
    # BLAS rounds differently with each number of threads, and Leiden turns the last bit into other communities.
    with threadpool_limits(1, "blas"):
        grouping, described = group(context, partitions, nodes, Space.of(nodes, lexicon))
    labels = label_communities(nodes, names, grouping, lexicon)
    communities = _communities(described, labels, grouping)

    store = [part for partition in partitions for part in partition]
    store.append(context.output.write_mapped(TOPIC_STORE, LEXICON, lexicon.to_table()))
    terms = context.corpus.built_with().terms
    topics = rank_topics(context, store, Stemming(terms.english, terms.russian))
    members = sum(communities["size"].to_pylist())
    found = f"{members:,} pages in {counted(len(communities), 'community', 'communities')}"
    notes = [found if members else "no communities, as no two pages are linked or share telling words"]
    if not fits:
        notes.append(f"{pages:,} pages were merged into {len(nodes):,} nodes first (communities.max_nodes)")
    return replace(
        topics,
        parts=[
            *store,
            *topics.parts,
            *(file for each in described for file in each.files),
            context.output.write(COMMUNITIES, communities),
            context.output.write(SUBCOMMUNITIES, _subcommunities(described, labels)),
        ],
        counts={"communities": len(communities), "members": members, "nodes": len(nodes)} | topics.counts,
        notes=[*notes, *topics.notes],
    )


def _communities(described: Sequence[_Described], labels: Sequence[Label], grouping: Grouping) -> pa.Table:
    rows = [row for each in described for row in each.communities]
    for row in rows:
        label = labels[row["community"] - 1]
        row |= {"label": label.text, "terms": label.terms, "cohesion": grouping.cohesion[row["community"]]}
    return pa.Table.from_pylist(rows, COMMUNITIES.schema).sort_by("community")


def _subcommunities(described: Sequence[_Described], labels: Sequence[Label]) -> pa.Table:
    keys = ["community", "subcommunity"]
    sizes = pa.concat_tables(each.subcommunities for each in described).group_by(keys).aggregate([("size", "sum")])
    rows = sizes.rename_columns({"size_sum": "size"}).sort_by([(key, "ascending") for key in keys]).to_pylist()
    for row in rows:
        row["label"] = labels[row["community"] - 1].subcommunities[row["subcommunity"] - 1]
    return pa.Table.from_pylist(rows, SUBCOMMUNITIES.schema)


def _spellings(idf: Sequence[PartFile]) -> Iterator[pa.RecordBatch]:
    for part in idf:
        for batch in part.batches(["term", "word", "df"], 1 << 16):
            yield batch.filter(batch["df"].to_numpy() > 1)


def _group_in_memory(
    context: Context, partitions: Sequence[Partition], pages: pa.Table, space: Space
) -> tuple[Grouping, list[_Described]]:
    links = link_matrix(pages["page_id"], pa.concat_tables(partition.links.map_table() for partition in partitions))
    sizes = np.ones(len(pages), np.int64)
    grouping = discover(space.place(pages), links, sizes, context.settings.communities.resolution)
    ends = [values[end] for values in (pages["page_id"].to_numpy(), grouping.communities) for end in links.nonzero()]
    members = members_of(pages, grouping.communities, grouping.subcommunities)
    found = describe(contribution_of(members, pa.table(ends, schema=LINKS)), count_hosts(members))
    return grouping, [_write(context.output, 0, found)]


def _group_on_cluster(
    context: Context, partitions: Sequence[Partition], sample: pa.Table, space: Space
) -> tuple[Grouping, list[_Described]]:
    points = space.place(sample)
    vectors, links, _ = zip(*partitions, strict=True)
    merged = coarse.Coarsened.of(
        context.cluster, vectors, links, Landmarks.of(sample["page_id"].to_numpy(), space, points)
    )
    grouping = discover(points, *merged.graph(), context.settings.communities.resolution)
    return grouping, merged.by_community(Leaves.of(grouping)).finish(partial(_describe_received, context.output))


def _describe_received(output: Output, inbox: Inbox) -> _Described:
    return _write(output, inbox.partition, coarse.describe_received(inbox))


def _write(output: Output, number: int, found: Description) -> _Described:
    parts = [output.write(COMMUNITY_PAGES, found.pages, number), output.write(COMMUNITY_LINKS, found.links, number)]
    return _Described(parts, found.communities, count_subcommunities(found.pages))

"""The tasks of the `graph` stage, before and after the ranking."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crawlrank.arrays import Bools
from crawlrank.corpus.output import Output
from crawlrank.corpus.part import Part
from crawlrank.corpus.tables.graph import GRAPH, HOST_LINKS, HOST_RANKS, PAGE_RANKS
from crawlrank.graph import reduction
from crawlrank.graph.adjacency import adjacency_table
from crawlrank.graph.policy import Policy
from crawlrank.spark.graph_files import Slice
from crawlrank.spark.shuffle import Inbox, Message, Stream, partition_of

SCRATCH = "_graph_scratch"

_NODES = Stream("nodes", pa.schema({"id": pa.int64(), "url": pa.string(), "captured": pa.bool_()}))
_EDGES = Stream("edges", reduction.EDGES)
_LEAVING = Stream(
    "leaving",
    pa.schema({"source": pa.int64(), "target": pa.int64(), "same_site": pa.bool_(), "navigation": pa.bool_()}),
)
_HOSTS = Stream("hosts", reduction.HOSTS)
_HOST_PAIRS = Stream("pairs", reduction.HOST_PAIRS)


@dataclass(frozen=True)
class Assembled:
    """One partition of both graphs, and the finished files that need no ranking."""

    slices: Mapping[str, Slice]
    parts: Sequence[Part]


def reduce_links(partitions: int, files: tuple[int, tuple[Part, Part]]) -> Iterator[Message]:
    """Edges stay with their targets and are copied to their sources. Hosts go by a hash of their name."""
    partition, (pages_file, links_file) = files
    pages, links = pages_file.read(reduction.PAGE_COLUMNS), links_file.read(reduction.LINK_COLUMNS)
    nodes, edges = reduction.page_graph(pages, links)
    yield from _NODES.send(nodes, partition)
    yield from _EDGES.send(edges, partition)
    leaving = _among_pages(nodes, edges)
    yield from _LEAVING.send(leaving, partition_of(leaving["source"], partitions))
    hosts, pairs = reduction.crawled_hosts(pages), reduction.host_pairs(links)
    yield from _HOSTS.send(hosts, partition_of(hosts["id"], partitions))
    yield from _HOST_PAIRS.send(pairs, partition_of(reduction.name_ids(pairs["target_host"]), partitions))


def assemble(output: Output, inbox: Inbox) -> Assembled:
    nodes, edges = inbox[_NODES], inbox[_EDGES]
    captured = nodes["captured"].to_numpy()
    adjacency = adjacency_table(nodes["id"].to_numpy()[captured], _among_pages(nodes, edges), inbox[_LEAVING])

    pairs = reduction.merge_host_pairs(inbox[_HOST_PAIRS])
    pairs = pairs.sort_by([("target_host", "ascending"), ("source_host", "ascending")])
    hosts, host_edges = reduction.host_graph(inbox[_HOSTS], pairs)
    host_links = pairs.append_column("same_site", pc.equal(pairs["source_domain"], pairs["target_domain"]))
    return Assembled(
        {
            "pages": _slice(output, nodes, edges, captured),
            "hosts": _slice(output, hosts, host_edges, hosts["pages"].to_numpy() > 0),
        },
        [
            output.write_mapped(GRAPH, f"part-{inbox.partition:05}", adjacency),
            output.write(HOST_LINKS, host_links, inbox.partition),
        ],
    )


@dataclass(frozen=True)
class Written:
    """A file of ranks, and how often each value of in_links, out_links and bow_tie occurs in it."""

    part: Part
    tallies: Mapping[str, Mapping[int | str, int]]


def write_ranks(
    output: Output, parts: Sequence[str], job: tuple[int, Mapping[str, tuple[Part, Part]]]
) -> list[Written]:
    """Put names to the scores of one partition of each graph. `parts` names the parts of the bow-tie."""
    partition, files = job
    written = []
    for graph, (nodes_file, scores_file) in files.items():
        nodes, scores = nodes_file.map_table(), scores_file.map_table()
        assert nodes["id"].equals(scores["id"])
        columns = {name: table[name] for table in (nodes, scores) for name in table.column_names}
        columns |= {"page_id": nodes["id"], "bow_tie": pa.array(parts).take(scores["part"])}
        tallies = {
            name: {row["values"]: row["counts"] for row in pc.value_counts(columns[name]).to_pylist()}
            for name in ("in_links", "out_links", "bow_tie")
        }
        written.append(
            Written(output.write(PAGE_RANKS if graph == "pages" else HOST_RANKS, columns, partition), tallies)
        )
    return written


def _among_pages(nodes: pa.Table, edges: pa.Table) -> pa.Table:
    edges = edges.filter(pc.is_in(edges["target"], nodes["id"].filter(nodes["captured"]).combine_chunks()))
    return edges.append_column("same_site", pc.equal(edges["source_site"], edges["target_site"]))


def _slice(output: Output, nodes: pa.Table, edges: pa.Table, crawled: Bools) -> Slice:
    same_site = pc.equal(edges["source_site"], edges["target_site"]).to_numpy()
    cited = np.isin(nodes["id"].to_numpy()[crawled], edges["target"].to_numpy()[~same_site])
    return Slice(
        output.write_mapped(SCRATCH, "nodes", nodes),
        output.write_mapped(SCRATCH, "edges", edges),
        int(crawled.sum()),
        int(cited.sum()),
        {policy: int(policy.counts(same_site, edges["navigation"].to_numpy()).sum()) for policy in Policy},
    )

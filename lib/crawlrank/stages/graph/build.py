"""The `graph` stage: ranks for pages and hosts, and the shape of their links."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from crawlrank.corpus.output import Output
from crawlrank.corpus.tables.graph import DEGREES
from crawlrank.corpus.tables.ingest import LINKS, PAGES
from crawlrank.graph.bow_tie import PARTS
from crawlrank.graph.convergence import Stopping
from crawlrank.graph.policy import Policy, choose_policy
from crawlrank.graph.ranking import rank
from crawlrank.spark.graph_files import Ranked, Slice, choose_engine
from crawlrank.spark.shuffle import partition_of
from crawlrank.spark.stage import Built, Context
from crawlrank.stages.graph import summary
from crawlrank.stages.graph.tasks import SCRATCH, assemble, reduce_links, write_ranks


def build(context: Context) -> Built:
    """Tasks reduce the links to integers, an engine scores those, and tasks put the names back."""
    cluster, output = context.cluster, context.output
    files = list(enumerate(zip(context.corpus.parts(PAGES), context.corpus.parts(LINKS), strict=True)))
    assembled = cluster.scatter(files, partial(reduce_links, len(files)), len(files)).finish(partial(assemble, output))

    graphs = {name: _rank(context, [piece.slices[name] for piece in assembled]) for name in ("pages", "hosts")}

    jobs = [
        (number, {name: (graph.slices[number].nodes, graph.ranked.scores[number]) for name, graph in graphs.items()})
        for number in range(len(files))
    ]
    written = cluster.map(jobs, partial(write_ranks, output, PARTS))
    tallies = {name: summary.add_up(pieces) for name, pieces in zip(graphs, zip(*written, strict=True), strict=True)}
    counts = {name: summary.figures(graph, tallies[name]) for name, graph in graphs.items()}
    parts = [
        *(part for piece in assembled for part in piece.parts),
        *(piece.part for pieces in written for piece in pieces),
        output.write(DEGREES, pa.Table.from_pylist(summary.degree_rows(tallies), DEGREES.schema)),
    ]
    return Built(parts, counts, summary.notes(counts, context.settings.graph), summary.warnings(counts))


def _rank(context: Context, slices: Sequence[Slice]) -> summary.Graph:
    settings = context.settings.graph
    crawled, cited = sum(piece.crawled for piece in slices), sum(piece.cited for piece in slices)
    policy = choose_policy(settings.same_site_links, crawled, cited)
    engine = choose_engine(settings, sum(piece.nodes.rows + piece.edges.rows for piece in slices))
    stopping = Stopping(max_rounds=settings.max_rounds)
    if engine == "memory":
        return summary.Graph(slices, policy, engine, _rank_in_memory(context.output, slices, policy, stopping))
    from crawlrank.spark.graphframes.engine import rank_on_cluster

    return summary.Graph(slices, policy, engine, rank_on_cluster(context, slices, policy, stopping))


def _rank_in_memory(output: Output, slices: Sequence[Slice], policy: Policy, stopping: Stopping) -> Ranked:
    ids = np.sort(np.concatenate([piece.nodes.map_table()["id"].to_numpy() for piece in slices]))
    scores, progress = rank(ids, pa.concat_tables(piece.edges.map_table() for piece in slices), policy, stopping)
    homes = partition_of(ids, len(slices))
    files = [output.write_mapped(SCRATCH, "scores", scores.filter(homes == number)) for number in range(len(slices))]
    return Ranked(files, progress)

"""What the stages ask of GraphFrames: files of integers go in, and files of results come out."""

from collections.abc import Sequence
from threading import Lock

import pyarrow as pa
from pyspark.sql import Column, DataFrame, SparkSession, Window, functions
from pyspark.sql.functions import col

from crawlrank.corpus.part import Part
from crawlrank.graph.convergence import Stopping
from crawlrank.graph.policy import Policy
from crawlrank.graph.reduction import EDGES
from crawlrank.spark.graph_files import Ranked, Slice
from crawlrank.spark.graphframes import frames
from crawlrank.spark.graphframes.iteration import iterate
from crawlrank.spark.graphframes.jars import load_graphframes
from crawlrank.spark.graphframes.messages import exchange
from crawlrank.spark.graphframes.structure import bow_tie, components, salsa
from crawlrank.spark.stage import Context

_ROWS_A_TASK = 2_000_000
_ITERATED = ("authority", "hub", "pagerank", "authority_2", "authority_3")

_creating = Lock()


def rank_on_cluster(context: Context, slices: Sequence[Slice], policy: Policy, stopping: Stopping) -> Ranked:
    """Give the scores of `crawlrank.graph.ranking.rank`."""
    size = sum(piece.nodes.rows for piece in slices)
    spark = _session(context, size + sum(piece.edges.rows for piece in slices))
    nodes = frames.read(spark, [piece.nodes for piece in slices], pa.schema({"id": pa.int64()}))
    edges = frames.checkpoint(_weighted(frames.read(spark, [piece.edges for piece in slices], EDGES), policy))

    one, none = functions.lit(1), functions.lit(0)
    incoming, outgoing = {"in_links": one, "out_links": none}, {"in_links": none, "out_links": one}
    nodes = exchange(frames.checkpoint(nodes), edges, forwards=incoming, backwards=outgoing)
    iterated, progress = iterate(nodes, edges, size, stopping)
    scores = iterated.select("id", "in_links", "out_links", *_ITERATED)
    scores = scores.join(salsa(edges), "id", "left").fillna(0).join(bow_tie(nodes, edges), "id", "inner")
    return Ranked(frames.write(scores, context.output, slices[0].nodes.folder, len(slices)), progress)


def components_on_cluster(context: Context, pairs: Sequence[Part]) -> list[Part]:
    """Give each partition's ids and their components, from files with source and target."""
    spark = _session(context, sum(part.rows for part in pairs))
    edges = frames.read(spark, pairs, pa.schema({"source": pa.int64(), "target": pa.int64()})).toDF("src", "dst")
    return frames.write(components(frames.checkpoint(edges)), context.output, pairs[0].folder, len(pairs))


def _session(context: Context, rows: int) -> SparkSession:
    # Another stage may be using the engine too. Each gets settings of its own, but from one parent, since two parents
    # would load the jars twice.
    with _creating:
        spark = SparkSession(context.cluster.spark).newSession()
    load_graphframes(spark, context.settings.graph.jars)
    # Spark's default of 200 is too many for a small graph and too few for a large one.
    spark.conf.set("spark.sql.shuffle.partitions", 1 + rows // _ROWS_A_TASK)
    return spark


def _weighted(edges: DataFrame, policy: Policy) -> DataFrame:
    """Give each edge its weights. One that the policy leaves out weighs nothing, and still serves PageRank."""
    same_site = col("source_site") == col("target_site")

    def one_vote(node: str, site: str) -> Column:
        weight = functions.when(same_site, 1.0).otherwise(1 / functions.count("*").over(Window.partitionBy(node, site)))
        return functions.when(policy.counts(same_site, col("navigation")), weight).otherwise(0.0)

    return edges.select(
        col("source").alias("src"),
        col("target").alias("dst"),
        one_vote("target", "source_site").alias("for_authorities"),
        one_vote("source", "target_site").alias("for_hubs"),
    ).withColumn("for_camps", functions.sqrt(col("for_authorities") * col("for_hubs")))

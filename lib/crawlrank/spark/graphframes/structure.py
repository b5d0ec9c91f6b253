"""What follows from a graph's components: SALSA and the bow-tie."""

from graphframes import GraphFrame
from pyspark.sql import DataFrame, functions
from pyspark.sql.functions import col, lit

from crawlrank.graph.bow_tie import conditions
from crawlrank.spark.graphframes.frames import checkpoint, has_checkpoint_folder
from crawlrank.spark.graphframes.messages import exchange

_UNTIL_DONE = 2**31 - 1


def components(edges: DataFrame) -> DataFrame:
    """Give id and component for both ends of every edge, whatever its direction."""
    ids = edges.select(functions.explode(functions.array("src", "dst")).alias("id")).distinct()
    graph = GraphFrame(ids, edges.select("src", "dst"))
    return _kept(graph.connectedComponents("two_phase", use_local_checkpoints=not has_checkpoint_folder(edges)))


def salsa(edges: DataFrame) -> DataFrame:
    """Give id, salsa_authority and salsa_hub for the nodes that have either. See `crawlrank.graph.salsa`."""
    # A node is two vertices: its id as an authority, and the complement of its id as a hub.
    edges = edges.filter(col("for_hubs") > 0)
    found = components(edges.select(functions.bitwise_not("src").alias("src"), "dst"))
    edges = edges.join(found.withColumnRenamed("id", "dst"), "dst", "inner")

    def resting(end: str, weight: str, name: str) -> DataFrame:
        nodes = edges.groupBy(col(end).alias("id"), "component").agg(functions.sum(weight).alias("weight"))
        totals = nodes.groupBy("component").agg(
            functions.count("*").alias("nodes"), functions.sum("weight").alias("all")
        )
        score = col("nodes") / max(nodes.count(), 1) * col("weight") / col("all")
        return nodes.join(totals, "component", "inner").select("id", score.alias(name))

    return resting("dst", "for_authorities", "salsa_authority").join(
        resting("src", "for_hubs", "salsa_hub"), "id", "full"
    )


def bow_tie(nodes: DataFrame, edges: DataFrame) -> DataFrame:
    """Give id and part. Five marks start in the core and spread together. See `crawlrank.graph.bow_tie`."""
    edges = edges.select("src", "dst")
    strong = _kept(GraphFrame(nodes.select("id"), edges).stronglyConnectedComponents(_UNTIL_DONE))
    sizes = strong.groupBy("component").agg(functions.count("*").alias("size"), functions.min("id").alias("first"))
    largest = sizes.orderBy(col("size").desc(), "first").head(1)[0]
    in_core = ((col("component") == largest["component"]) & (largest["size"] > 1)).cast("int")

    forwards = {
        "to_core": lit(0),
        "from_core": col("src.from_core"),
        "from_in": functions.greatest("src.from_in", "src.to_core"),
        "to_out": lit(0),
        "attached": col("src.attached"),
    }
    backwards = {
        "to_core": col("dst.to_core"),
        "from_core": lit(0),
        "from_in": lit(0),
        "to_out": functions.greatest("dst.to_out", "dst.from_core"),
        "attached": col("dst.attached"),
    }
    marks = list(forwards)
    nodes = strong.select("id", *(in_core.alias(mark) for mark in marks))
    forwards, backwards = ({f"new_{mark}": sent[mark] for mark in marks} for sent in (forwards, backwards))
    is_spreading = True
    while is_spreading:
        heard = exchange(nodes, edges, forwards=forwards, backwards=backwards, combine=functions.max)
        is_spreading = not heard.filter(" OR ".join(f"new_{mark} > {mark}" for mark in marks)).isEmpty()
        nodes = heard.select("id", *(functions.greatest(mark, f"new_{mark}").alias(mark) for mark in marks))

    found = conditions(**{mark: col(mark) > 0 for mark in marks})
    part = functions.coalesce(*(functions.when(holds, number) for number, holds in enumerate(found)))
    return nodes.select("id", part.alias("part"))


def _kept(result: DataFrame) -> DataFrame:
    """Exchange a result that GraphFrames has cached for a checkpoint, which Spark frees by itself."""
    try:
        return checkpoint(result)
    finally:
        result.unpersist()

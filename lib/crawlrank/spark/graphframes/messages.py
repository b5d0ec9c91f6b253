"""One round of message passing."""

from collections.abc import Callable, Mapping

from graphframes import GraphFrame
from pyspark.sql import Column, DataFrame, functions

from crawlrank.spark.graphframes.frames import checkpoint


def exchange(
    nodes: DataFrame,
    edges: DataFrame,
    *,
    forwards: Mapping[str, Column] | None = None,
    backwards: Mapping[str, Column] | None = None,
    combine: Callable[[Column], Column] = functions.sum,
) -> DataFrame:
    """Send numbers along the edges, against them, or both under the same names. They are made of src, dst and edge.

    The nodes come back checkpointed, with a column for each name that combines what they received, or is 0.
    """
    to_target, to_source = (
        [functions.struct(*(value.alias(name) for name, value in message.items()))] if message else None
        for message in (forwards, backwards)
    )
    names = list(forwards or backwards or ())
    # One struct, since GraphFrames repeats the first of several aggregates.
    totals = functions.struct(*(combine(functions.col(f"MSG.{name}")).alias(name) for name in names)).alias("totals")
    received = GraphFrame(nodes, edges).aggregateMessages([totals], sendToSrc=to_source, sendToDst=to_target)
    try:
        return checkpoint(nodes.drop(*names).join(received.select("id", "totals.*"), "id", "left").fillna(0, names))
    finally:
        received.unpersist()

"""Passing numbers along links, in one shuffle.

GraphFrames' own `aggregateMessages` joins all links to both their ends and then joins the sums back, which shuffles the
links twice in every round. Here they are partitioned once by each end, as the nodes are, and only partial sums move.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import reduce

from pyspark.sql import DataFrame


@dataclass(frozen=True)
class Links:
    """The same rows of src, dst and weights, partitioned by src and by dst."""

    by_source: DataFrame
    by_target: DataFrame

    def changed(self, change: Callable[[DataFrame], DataFrame]) -> "Links":
        return Links(change(self.by_source), change(self.by_target))

    def forwards(self, nodes: DataFrame, values: Mapping[str, str]) -> DataFrame:
        """Address to each link's target some SQL expressions of the link and its source."""
        return _sent(self.by_source, "src", "dst", nodes, values)

    def backwards(self, nodes: DataFrame, values: Mapping[str, str]) -> DataFrame:
        return _sent(self.by_target, "dst", "src", nodes, values)


def columns(nodes: DataFrame, values: Mapping[str, str]) -> DataFrame:
    """Give the nodes' id, and some SQL expressions by name."""
    return nodes.selectExpr("id", *(f"{value} AS {name}" for name, value in values.items()))


def gather(function: str, *messages: DataFrame) -> DataFrame:
    """Combine all values of one name for one id by an SQL function, or give null. The result is partitioned by id.

    A node keeps its own values by sending them to itself. A join would cost as much, and would square the size that
    Spark estimates for each checkpoint, until reckoning with that number took longer than the round.
    """
    together = reduce(lambda one, other: one.unionByName(other, allowMissingColumns=True), messages)
    names = together.columns[1:]
    return (
        together.groupBy("id")
        .agg(dict.fromkeys(names, function))
        .withColumnsRenamed({f"{function}({n})": n for n in names})
    )


def _sent(links: DataFrame, sender: str, receiver: str, nodes: DataFrame, values: Mapping[str, str]) -> DataFrame:
    # The nodes go into the hash table and the links stream past it, so a node may have any number of them.
    joined = links.join(nodes.withColumnRenamed("id", sender).hint("shuffle_hash"), sender, "inner")
    return columns(joined.withColumnRenamed(receiver, "id"), values)

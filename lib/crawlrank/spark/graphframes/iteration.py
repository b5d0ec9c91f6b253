"""HITS, its later vectors and PageRank: the rounds of `crawlrank.graph`, sharing their passes over the edges."""

from collections.abc import Mapping
from itertools import product

import numpy as np
from pyspark.sql import Column, DataFrame, functions
from pyspark.sql.functions import col, lit

from crawlrank.graph.camps import START_PRIMES, WANTED, next_vectors, signs, start
from crawlrank.graph.convergence import Progress, Stopping
from crawlrank.graph.pagerank import DAMPING
from crawlrank.spark.graphframes.messages import exchange

_CAMPS = [f"authority_{number + 1}" for number in range(len(START_PRIMES))]
_SCORES = {"hits": ["authority"], "pagerank": ["pagerank"], "camps": _CAMPS}


def iterate(
    nodes: DataFrame, edges: DataFrame, size: int, stopping: Stopping
) -> tuple[DataFrame, Mapping[str, Progress]]:
    """Add the scores to nodes that have out_links. A finished ranking stays as it is while the others go on."""
    to_hubs, to_authorities = _messages()
    nodes = nodes.withColumns(
        {"authority": lit(0.0), "pagerank": lit(1 / size)}
        | {
            name: functions.pmod("id", lit(prime)) / prime - 0.5
            for name, prime in zip(_CAMPS, START_PRIMES, strict=True)
        }
    )
    nodes = exchange(nodes, edges, backwards=to_hubs).withColumn("hub", lit(1.0))
    progress = {"hits": Progress(stopping), "pagerank": Progress(stopping), "camps": start(stopping)}
    while running := [ranking for ranking in progress if not progress[ranking].finished]:
        nodes = exchange(nodes, edges, forwards=to_authorities)
        scaled = _scaled(nodes, size)
        residuals = nodes.agg(*(_residual(ranking, scaled) for ranking in running)).head(1)[0]
        progress |= {ranking: progress[ranking].after(residuals[ranking]) for ranking in running}
        nodes = nodes.withColumns({name: scaled[name] for ranking in running for name in _SCORES[ranking]})
        if running != ["pagerank"]:
            nodes = exchange(nodes, edges, backwards=to_hubs)
    return _finished(nodes), progress


def _messages() -> tuple[dict[str, Column], dict[str, Column]]:
    to_hubs = {"hub": col("dst.authority") * col("edge.for_hubs")}
    to_authorities = {
        "raw_authority": col("src.hub") * col("edge.for_authorities"),
        "raw_pagerank": col("src.pagerank") * DAMPING / col("src.out_links"),
    }
    for name in _CAMPS:
        to_hubs[f"hub_of_{name}"] = col(f"dst.{name}") * col("edge.for_camps")
        to_authorities[f"raw_{name}"] = col(f"src.hub_of_{name}") * col("edge.for_camps")
    return to_hubs, to_authorities


def _scaled(nodes: DataFrame, size: int) -> dict[str, Column]:
    """Turn what the nodes received into their next scores, which takes a few sums over all of them."""
    products = [f"sum(raw_{one} * raw_{other})" for one, other in product(_CAMPS, repeat=2)]
    sums = nodes.selectExpr("sqrt(sum(raw_authority * raw_authority))", "sum(raw_pagerank)", *products)
    length, flowed, *dots = sums.head(1)[0]
    scaled = {
        "authority": col("raw_authority") / (length or 1.0),
        "pagerank": col("raw_pagerank") + (1 - flowed) / size,
    }
    for name, mix in zip(_CAMPS, next_vectors(np.reshape(dots, (len(_CAMPS), -1))).tolist(), strict=True):
        scaled[name] = functions.expr(
            " + ".join(f"raw_{raw} * {share!r}D" for raw, share in zip(_CAMPS, mix, strict=True))
        )
    return scaled


def _residual(ranking: str, scaled: Mapping[str, Column]) -> Column:
    changes = [scaled[name] - col(name) for name in _SCORES[ranking][:WANTED]]
    if ranking == "pagerank":
        return functions.sum(functions.abs(changes[0])).alias(ranking)
    squares = functions.array(*(functions.sum(change * change) for change in changes))
    return functions.sqrt(functions.array_max(squares)).alias(ranking)


def _finished(nodes: DataFrame) -> DataFrame:
    ends = [f"{end}({name})" for end in ("min", "max") for name in _CAMPS]
    length, *found = nodes.selectExpr("sqrt(sum(hub * hub))", *ends).head(1)[0]
    factors = signs(np.array(found[: len(_CAMPS)]), np.array(found[len(_CAMPS) :])).tolist()
    turned = {name: col(name) * factor for name, factor in zip(_CAMPS, factors, strict=True)}
    return nodes.withColumns(turned | {"hub": col("hub") / (length or 1.0)})

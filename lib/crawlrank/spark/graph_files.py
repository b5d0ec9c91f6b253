"""A graph of integers as scratch files, which is what the two engines are handed, and the choice between them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from crawlrank.corpus.part import Part
from crawlrank.graph.convergence import Progress
from crawlrank.graph.policy import Policy
from crawlrank.settings.graph import GraphSettings

Engine = Literal["memory", "graphframes"]


@dataclass(frozen=True)
class Slice:
    """One partition of a graph: its nodes, sorted by id, and the edges that end at them."""

    nodes: Part
    edges: Part
    crawled: int
    cited: int
    """How many of the crawled nodes have a link from another site."""
    counted: Mapping[Policy, int]
    """How many of the edges would make hubs and authorities under each policy."""


@dataclass(frozen=True)
class Ranked:
    """What an engine gives back: for each slice, a file with the scores of its nodes in the same order."""

    scores: Sequence[Part]
    progress: Mapping[str, Progress]


def choose_engine(settings: GraphSettings, size: int) -> Engine:
    """Settle `graph.engine` for a graph with `size` nodes and links."""
    if settings.engine != "auto":
        return settings.engine
    return "memory" if size <= settings.max_in_memory else "graphframes"

"""Hubs and authorities (Kleinberg, 1999)."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from crawlrank.arrays import Floats
from crawlrank.graph.convergence import DEFAULT_STOPPING, Progress, Stopping


@dataclass(frozen=True)
class Hits:
    """Scores of unit length, or all zero in a graph without links."""

    authority: Floats
    hub: Floats
    progress: Progress


def hits(links: csr_array, hub_links: csr_array | None = None, stopping: Stopping = DEFAULT_STOPPING) -> Hits:
    """Repeat `authority = linksᵀ · hub` and `hub = hub_links · authority`, starting from equal hubs.

    `hub_links` holds the same links with the weights that they have for hubs, where those differ
    (Bharat and Henzinger, 1998). The residual is the Euclidean distance that the authorities moved.
    """
    incoming = links.T
    outgoing = links if hub_links is None else hub_links
    authority: Floats = np.zeros(links.shape[1])
    hub: Floats = np.ones(links.shape[0])
    progress = Progress(stopping)
    while not progress.finished:
        former, authority = authority, _unit(incoming @ hub)
        hub = _unit(outgoing @ authority)
        progress = progress.after(_length(authority - former))
    return Hits(authority, hub, progress)


def _length(scores: Floats) -> float:
    # BLAS would add up in an order that depends on the number of cores.
    return float(np.sqrt(np.square(scores).sum()))


def _unit(scores: Floats) -> Floats:
    return scores / (_length(scores) or 1.0)

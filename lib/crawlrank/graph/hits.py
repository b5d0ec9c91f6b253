"""Hubs and authorities (Kleinberg, 1999)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from crawlrank.arrays import Floats
from crawlrank.graph.convergence import DEFAULT_STOPPING, Progress, Stopping
from crawlrank.graph.matrix import Operator

PLAIN_ROUNDS = 100
"""Scores that take longer are swinging slowly between groups that are almost equally strong."""

_ARNOLDI_EVERY = 20
_ARNOLDI_STEPS = 16
_NOTHING_NEW = 1e-10


@dataclass(frozen=True)
class Hits:
    """Scores of unit length, or all zero in a graph without links."""

    authority: Floats
    hub: Floats
    progress: Progress


def hits(links: Operator, hub_links: Operator | None = None, stopping: Stopping = DEFAULT_STOPPING) -> Hits:
    """Repeat `authority = linksᵀ · hub` and `hub = hub_links · authority`, starting from equal hubs.

    `hub_links` holds the same links with the weights that they have for hubs, where those differ
    (Bharat and Henzinger, 1998). The residual is the Euclidean distance that the authorities moved.
    """
    incoming = links.transpose()
    outgoing = links if hub_links is None else hub_links
    authority: Floats = np.zeros(links.shape[1])
    hub: Floats = np.ones(links.shape[0])
    progress = Progress(stopping)
    while not progress.finished:
        if progress.rounds >= PLAIN_ROUNDS and progress.rounds % _ARNOLDI_EVERY == 0:
            hub = outgoing @ _arnoldi_estimate(lambda scores: incoming @ (outgoing @ scores), authority)
        former, authority = authority, _unit(incoming @ hub)
        hub = _unit(outgoing @ authority)
        progress = progress.after(_length(authority - former))
    return Hits(authority, hub, progress)


def _arnoldi_estimate(one_round: Callable[[Floats], Floats], start: Floats) -> Floats:
    """Estimate from a few rounds where endless ones would lead (Arnoldi, 1951)."""
    basis, shares = [start], np.zeros((_ARNOLDI_STEPS + 1, _ARNOLDI_STEPS))
    for step in range(_ARNOLDI_STEPS):
        new = one_round(basis[step]).copy()
        for row, known in enumerate(basis):
            shares[row, step] = (known * new).sum()
            new -= shares[row, step] * known
        shares[step + 1, step] = _length(new)
        if shares[step + 1, step] <= _NOTHING_NEW * shares[0, 0]:
            break
        basis.append(_unit(new))
    strengths, mixes = np.linalg.eig(shares[: step + 1, : step + 1])
    mix = mixes[:, strengths.real.argmax()].real
    estimate: Floats = np.abs(sum(share * known for share, known in zip(mix, basis, strict=False)))
    return estimate


def _length(scores: Floats) -> float:
    # BLAS would add up in an order that depends on the number of cores.
    return float(np.sqrt(np.square(scores).sum()))


def _unit(scores: Floats) -> Floats:
    return scores / (_length(scores) or 1.0)

"""The authority vectors after the first (Kleinberg, 1999). Nodes of opposite sign are seldom cited together."""

import numpy as np

from crawlrank.arrays import Floats, Ints
from crawlrank.graph.convergence import DEFAULT_STOPPING, Progress, Stopping
from crawlrank.graph.matrix import Operator

WANTED = 3
START_PRIMES = (1_000_003, 1_000_033, 1_000_037, 1_000_039, 1_000_081, 1_000_099)
"""Vector k starts at `id mod prime k`, scaled and centred. Ids are hashes, so this is random but repeatable.

More vectors are iterated than are wanted, so that a near tie between the last one and the next does not slow it down.
"""

MAX_ROUNDS = 100
"""Vectors that take longer hardly stand out from the many after them, and are not worth the wait."""

_TIE = 1e-6
_LOST = 1e-13
_ROWS_IN_CACHE = 4096


def secondary_vectors(links: Operator, ids: Ints, stopping: Stopping = DEFAULT_STOPPING) -> tuple[Floats, Progress]:
    """Give the first right singular vectors as rows, by subspace iteration. Each one's longer end is positive."""
    incoming = links.transpose()
    vectors: Floats = np.column_stack([ids % prime / prime - 0.5 for prime in START_PRIMES])
    progress = start(stopping)
    while not progress.finished:
        vectors, residual = _one_round(vectors, incoming @ (links @ vectors))
        progress = progress.after(residual)
    wanted = vectors.T[:WANTED]
    return wanted * signs(wanted.min(axis=1), wanted.max(axis=1))[:, None], progress


def _one_round(former: Floats, grown: Floats) -> tuple[Floats, float]:
    """Give the next vectors, and the farthest that a wanted one has moved. The former ones are overwritten."""
    mix, moved = next_vectors(grown.T @ grown).T, np.zeros(WANTED)
    for first in range(0, len(former), _ROWS_IN_CACHE):
        rows = slice(first, first + _ROWS_IN_CACHE)
        new = grown[rows] @ mix
        change = new - former[rows]
        moved += (change.T @ change).diagonal()[:WANTED]
        former[rows] = new
    return former, float(np.sqrt(moved.max()))


def start(stopping: Stopping) -> Progress:
    return Progress(Stopping(stopping.tolerance, min(stopping.max_rounds, MAX_ROUNDS)))


def next_vectors(products: Floats) -> Floats:
    """From the dot products of the grown vectors alone, say in row k how much of each goes into new vector k.

    The vectors are turned to their principal axes (Rayleigh–Ritz), and made orthonormal (Gram–Schmidt). One with
    nothing of its own left, as in a graph of low rank, becomes zero.
    """
    # Rounding would turn equally strong vectors anew in every round. A slight bias keeps them as they are.
    bias = _TIE * np.diag(products.diagonal() * np.arange(len(products))[::-1])
    axes = np.linalg.eigh(products + bias)[1].T[::-1]
    axes *= np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])[:, None]
    mix = np.zeros_like(products)
    for k, axis in enumerate(axes):
        own = axis - (mix @ products @ axis) @ mix
        if (square := own @ products @ own) > _LOST * products.max():
            mix[k] = own / np.sqrt(square)
    return mix


def signs(lowest: Floats, highest: Floats) -> Floats:
    """Give the factors that make each vector's longer end positive. Ends that differ only by rounding are a tie."""
    return np.where(lowest + highest < -1e-9, -1.0, 1.0)

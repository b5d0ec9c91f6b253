"""The authority vectors after the first, whose two ends are camps that are seldom cited together (Kleinberg, 1999)."""

import numpy as np
from scipy.sparse import csr_array

from crawlrank.arrays import Floats, Ints
from crawlrank.graph.convergence import DEFAULT_STOPPING, Progress, Stopping

WANTED = 3
START_PRIMES = (1_000_003, 1_000_033, 1_000_037, 1_000_039, 1_000_081, 1_000_099)
"""Vector k starts at `id mod prime k`, scaled and centred. Ids are hashes, so this is random but repeatable.

More vectors are iterated than are wanted, so that a near tie between the last one and the next does not slow it down.
"""

MAX_ROUNDS = 100
"""Vectors that take longer hardly stand out from the many after them, and are not worth the wait."""

_TIE = 1e-6
_LOST = 1e-13


def camps(links: csr_array, ids: Ints, stopping: Stopping = DEFAULT_STOPPING) -> tuple[Floats, Progress]:
    """Give the first right singular vectors as rows, by subspace iteration. Each one's longer end is positive."""
    incoming = links.T
    vectors: Floats = np.column_stack([ids % prime / prime - 0.5 for prime in START_PRIMES])
    progress = start(stopping)
    while not progress.finished:
        grown = incoming @ (links @ vectors)
        former, vectors = vectors, grown @ next_vectors(grown.T @ grown).T
        progress = progress.after(max(float(np.linalg.norm(vectors[:, k] - former[:, k])) for k in range(WANTED)))
    wanted = vectors.T[:WANTED]
    return wanted * signs(wanted.min(axis=1), wanted.max(axis=1))[:, None], progress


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

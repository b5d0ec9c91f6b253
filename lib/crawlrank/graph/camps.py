"""The authority vectors after the first, whose two ends are camps that are seldom cited together (Kleinberg, 1999)."""

import numpy as np
from scipy.sparse import csr_array

from crawlrank.arrays import Floats, Ints
from crawlrank.graph.convergence import DEFAULT_STOPPING, Progress, Stopping

VECTORS = 3
START_PRIMES = (1_000_003, 1_000_033, 1_000_037)
"""Vector k starts at `id mod prime k`, scaled and centred. Ids are hashes, so this is random but repeatable."""

_LOST = 1e-12


def camps(links: csr_array, ids: Ints, stopping: Stopping = DEFAULT_STOPPING) -> tuple[Floats, Progress]:
    """Give the first right singular vectors as rows, by orthogonal iteration. Each one's longer end is positive."""
    incoming = links.T
    vectors: Floats = np.array([ids % prime / prime - 0.5 for prime in START_PRIMES])
    progress = Progress(stopping)
    while not progress.finished:
        grown = np.ascontiguousarray((incoming @ (links @ vectors.T)).T)
        former, vectors = vectors, np.einsum("kj,jn->kn", orthonormaliser(np.einsum("in,jn->ij", grown, grown)), grown)
        progress = progress.after(np.sqrt(np.square(vectors - former).sum(axis=1).max()))
    return vectors * signs(vectors.min(axis=1), vectors.max(axis=1))[:, None], progress


def orthonormaliser(products: Floats) -> Floats:
    """Do Gram–Schmidt from the vectors' dot products alone: row k says how much of each goes into new vector k.

    A vector with nothing of its own left, as in a graph of low rank, becomes zero.
    """
    mix = np.zeros_like(products)
    for k, row in enumerate(np.eye(len(products))):
        row = row - (mix @ products @ row) @ mix
        if (square := row @ products @ row) > _LOST * products[k, k]:
            mix[k] = row / np.sqrt(square)
    return mix


def signs(lowest: Floats, highest: Floats) -> Floats:
    """Give the factors that make each vector's longer end positive. Ends that differ only by rounding are a tie."""
    return np.where(lowest + highest < -1e-9, -1.0, 1.0)

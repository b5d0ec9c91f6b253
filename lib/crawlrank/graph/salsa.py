"""SALSA (Lempel and Moran, 2000): where a walk rests that follows links backwards and forwards in turn."""

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components

from crawlrank.arrays import Floats, Ints


def salsa(links: csr_array, hub_links: csr_array) -> tuple[Floats, Floats]:
    """Give authorities and hubs, each adding up to 1.

    The walk needs no iterating. It never leaves a component of the graph of hubs and authorities, so each component
    keeps its share of the nodes, and divides that by the weight of their links.
    """
    size = links.shape[0]
    hubs, authorities = links.nonzero()
    sides = coo_array((np.ones(len(hubs), dtype=bool), (hubs, authorities + size)), shape=(2 * size, 2 * size))
    _, components = connected_components(sides, directed=False)
    return _resting(links.sum(axis=0), components[size:]), _resting(hub_links.sum(axis=1), components[:size])


def _resting(weights: Floats, components: Ints) -> Floats:
    linked = weights > 0
    weights, components = weights[linked], components[linked]
    scores = np.zeros(len(linked))
    shares = np.bincount(components)[components] / len(components)
    scores[linked] = shares * weights / np.bincount(components, weights)[components]
    return scores

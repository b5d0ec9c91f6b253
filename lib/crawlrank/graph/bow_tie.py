"""The parts of the web's bow-tie (Broder and others, 2000)."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from crawlrank.arrays import Bools, Ints

PARTS = ("core", "in", "out", "tube", "tendril", "disconnected")


def conditions(to_core: Any, from_core: Any, from_in: Any, to_out: Any, attached: Any) -> list[Any]:
    """A node is in the first of `PARTS` whose condition holds. Arguments are NumPy arrays or Spark columns."""
    return [to_core & from_core, to_core, from_core, from_in & to_out, attached, ~attached]


def bow_tie(links: csr_array) -> Ints:
    """Give each node's place in `PARTS`.

    The core is the largest strongly connected component; of equally large ones, that with the first node.
    A graph without a cycle has no core.
    """
    _, strong = connected_components(links, connection="strong")
    sizes = np.bincount(strong)[strong]
    core = (strong == strong[sizes.argmax()]) & (sizes > 1)
    backwards = links.T.tocsr()
    to_core, from_core = _reached(backwards, core), _reached(links, core)
    _, weak = connected_components(links, connection="weak")
    attached = np.isin(weak, weak[core][:1])
    found = conditions(to_core, from_core, _reached(links, to_core), _reached(backwards, from_core), attached)
    parts: Ints = np.argmax(found, axis=0)
    return parts


def _reached(links: csr_array, starts: Bools) -> Bools:
    if not starts.any():
        return starts
    reached: Bools = np.isfinite(dijkstra(links, indices=np.flatnonzero(starts), min_only=True))
    return reached

"""Power laws in degree distributions (Clauset, Shalizi and Newman, 2009)."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import zeta

from crawlrank.arrays import Ints

MIN_TAIL_NODES = 50
MIN_TAIL_SPAN = 10
"""A tail is fitted only if its largest degree is this many times its least."""

_MAX_STARTS = 100


@dataclass(frozen=True)
class PowerLaw:
    """The `nodes` with a degree of `min_degree` or more have degree k in proportion to `k ** -exponent`."""

    exponent: float
    min_degree: int
    nodes: int
    distance: float
    """Kolmogorov–Smirnov: the widest gap between the fitted and the true cumulative shares."""


def fit_power_law(degrees: Ints, nodes: Ints) -> PowerLaw | None:
    """Fit the tail that a power law fits best, given ascending degrees and how many nodes have each."""
    in_tail = np.cumsum(nodes[::-1])[::-1]
    starts = np.flatnonzero((degrees > 0) & (in_tail >= MIN_TAIL_NODES) & (degrees * MIN_TAIL_SPAN <= degrees[-1]))
    fits = [_fit(degrees[start:], nodes[start:]) for start in starts[:_MAX_STARTS]]
    return min(fits, key=lambda fit: fit.distance, default=None)


def _fit(degrees: Ints, nodes: Ints) -> PowerLaw:
    """Find the exponent of greatest likelihood."""
    shares = nodes / nodes.sum()
    mean_log = (shares * np.log(degrees)).sum()
    exponent = minimize_scalar(lambda s: s * mean_log + np.log(zeta(s, degrees[0])), bounds=(1.01, 10)).x
    above = 1 - np.cumsum(shares)
    fitted = zeta(exponent, np.append(degrees, degrees + 1)) / zeta(exponent, degrees[0])
    distance = np.abs(fitted - np.append(above + shares, above)).max()
    return PowerLaw(round(float(exponent), 3), int(degrees[0]), int(nodes.sum()), round(float(distance), 4))

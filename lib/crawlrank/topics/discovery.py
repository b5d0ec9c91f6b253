"""Communities that nobody asked for: Leiden on pages' links and on their nearest neighbours by text."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from crawlrank.arrays import Floats, Ints
from crawlrank.graph.leiden import leiden
from crawlrank.topics.latent import cosines, latent_axes, unit_rows
from crawlrank.topics.lexicon import Lexicon
from crawlrank.topics.neighbours import neighbour_graph
from crawlrank.topics.threads import in_threads
from crawlrank.topics.weights import SUBJECT_RARITY, best, count_matrix, unit_vectors

NO_COMMUNITY = 0

_MAX_TERMS = 40_000
_MAX_SHARE_OF_PAGES = 0.9
"""A term in more pages than this tells none from another."""
_MIN_TELLING_TERMS = 3
_FITTED_PAGES = 8_000
_NODES_AT_FULL_RESOLUTION = 5_000
_MAX_AXES = 128
_BLOCK_PAGES = 5_000
_MAX_NEIGHBOURS = 15


@dataclass(frozen=True)
class Space:
    """Places pages so that those on one subject lie close together."""

    terms: Ints
    weights: Floats
    axes: Floats

    @classmethod
    def of(cls, pages: pa.Table, lexicon: Lexicon) -> "Space":
        """Fit a space to pages in the order of their ids, which makes the first of them a fair sample."""
        telling = (lexicon.terms >= 0) & (lexicon.df <= _MAX_SHARE_OF_PAGES * lexicon.pages)
        terms = lexicon.terms[best(np.where(telling, lexicon.df, 0.0), _MAX_TERMS)]
        weights = lexicon.idf(terms) ** SUBJECT_RARITY
        fitted = unit_vectors(count_matrix(pages[:_FITTED_PAGES], terms), weights)
        return cls(terms, weights, latent_axes(fitted, _scaled(len(pages), 0.7, _MAX_AXES))[0])

    def place(self, pages: pa.Table) -> Floats:
        """Give a unit vector for each page, or zeros where its text tells nothing."""
        blocks = (pages[start : start + _BLOCK_PAGES] for start in range(0, max(len(pages), 1), _BLOCK_PAGES))
        return np.vstack(in_threads(self._place_block, blocks))

    def _place_block(self, pages: pa.Table) -> Floats:
        counts = count_matrix(pages, self.terms)
        points = unit_rows(unit_vectors(counts, self.weights) @ self.axes)
        points[np.diff(counts.indptr) < _MIN_TELLING_TERMS] = 0
        return points


@dataclass(frozen=True)
class Grouping:
    """Communities are numbered from 1, largest first."""

    communities: Ints
    """For each node."""
    strength: Floats
    """For each node, the weight of its edges within its community."""
    cohesion: Floats
    """By community number, the share of its edges' weight that stays within it."""


def discover(points: Floats, links: csr_array, sizes: Ints, resolution: float) -> Grouping:
    """Group nodes, each of which stands for `sizes` pages and has `links` to the others."""
    edges = _edges(points, links, sizes)
    # Neighbours reach less far in a larger graph, which would otherwise cut each subject into ever more pieces.
    groups = leiden(edges, resolution * np.clip(np.sqrt(_NODES_AT_FULL_RESOLUTION / max(len(points), 1)), 0.5, 1))
    pages = np.bincount(groups, sizes)
    largest = best(np.where(pages > 1, pages, 0), len(pages))
    numbers = np.full(len(pages), NO_COMMUNITY)
    numbers[largest] = np.arange(1, len(largest) + 1)
    communities = numbers[groups]

    pairs = edges.tocoo()
    inside = np.bincount(pairs.row, pairs.data * (groups[pairs.row] == groups[pairs.col]), len(points)).astype(float)
    total = np.bincount(communities[pairs.row], pairs.data, len(largest) + 1)
    within = np.bincount(communities, inside, len(total))
    return Grouping(communities, inside, np.divide(within, total, out=np.ones(len(total)), where=total > 0))


def _edges(points: Floats, links: csr_array, sizes: Ints) -> csr_array:
    """Weigh a neighbour by its cosine², and a link by its ends' cosine⁴, or in full if either has no telling text."""
    neighbours = neighbour_graph(points, _scaled(len(points), 1.4, _MAX_NEIGHBOURS)).power(2)
    pairs = links.tocoo()
    placed = np.count_nonzero(points, axis=1) > 0
    likeness = np.where(placed[pairs.row] & placed[pairs.col], cosines(points, pairs.row, pairs.col) ** 4, 1)
    edges = neighbours * sizes[:, None] + csr_array((pairs.data * likeness, pairs.coords), links.shape)
    return csr_array(edges + edges.T)


def _scaled(pages: int, factor: float, most: int) -> int:
    """A larger crawl holds more subjects, and more pages on each."""
    return min(max(round(factor * pages**0.5), 3), most)

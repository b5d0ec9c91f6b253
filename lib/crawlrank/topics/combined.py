"""Rank a topic's pages by their words, by the pages that they resemble, and by the pages that they are linked with.

Two scans of the corpus choose a bounded set of candidates, and all the rest is done among those.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from crawlrank.arrays import Floats, Ints
from crawlrank.topics.latent import cosines, latent_axes, unit_rows
from crawlrank.topics.lexicon import Lexicon
from crawlrank.topics.links import link_matrix
from crawlrank.topics.neighbours import neighbour_graph
from crawlrank.topics.query import Query
from crawlrank.topics.store import Store
from crawlrank.topics.weights import SUBJECT_RARITY, best, count_matrix, flat, unit_vectors

_CANDIDATES = 1_500
_FEEDBACK_PAGES = 40
_NARROW_FEEDBACK_PAGES = 15
_PROFILE_TERMS = 100
_MAX_AXES = 48
_MAX_NEIGHBOURS = 15
_SPREADING_ROUNDS = 6
_EVEN_WORDS = 4
"""A topic of this many words is taken half as a broad subject and half as a narrow question."""


@dataclass(frozen=True)
class Profile:
    """The heaviest terms in the centroid of some pages, heaviest first."""

    terms: Ints
    weights: Floats

    @classmethod
    def of(cls, pages: pa.Table, page_weights: Floats, lexicon: Lexicon) -> "Profile":
        terms = np.unique(flat(pages["terms"]))
        centroid = page_weights @ unit_vectors(count_matrix(pages, terms), lexicon.idf(terms)) * (terms >= 0)
        heaviest = best(centroid, _PROFILE_TERMS)
        return cls(terms[heaviest], centroid[heaviest])

    def match(self, pages: pa.Table) -> Floats:
        """A cosine with `√count` for a term's weight in a page, whose length is then `√length`."""
        lengths = np.sqrt(np.maximum(pages["length"].to_numpy(), 1))
        scores: Floats = count_matrix(pages, self.terms).sqrt() @ self.weights / lengths
        return scores


def by_text_and_links(store: Store, query: Query, examples: pa.Table) -> tuple[pa.Table, Floats]:
    """Give candidate pages and their scores."""
    matches, scores = store.top(query.bm25, _FEEDBACK_PAGES + 1)
    seeds = pa.concat_tables([matches, examples])
    if not len(seeds):
        return seeds, scores
    profile = Profile.of(
        seeds, np.append(_feedback(scores, _FEEDBACK_PAGES), _shares(np.ones(len(examples)))), store.lexicon
    )
    best_words, best_profile = scores.max(initial=1e-9), profile.match(seeds).max(initial=1e-9)
    found, _ = store.top(
        lambda pages: profile.match(pages) / best_profile + query.bm25(pages) / best_words / 2, _CANDIDATES
    )
    pages = store.pages(np.union1d(found["page_id"].to_numpy(), seeds["page_id"].to_numpy()))
    links = link_matrix(pages["page_id"], store.links_from(pages["page_id"].to_numpy()))
    is_example = np.isin(pages["page_id"].to_numpy(), examples["page_id"].to_numpy())
    return pages, _refine(pages, links, query, is_example / 1, store.lexicon)


def _refine(pages: pa.Table, links: csr_array, query: Query, is_example: Floats, lexicon: Lexicon) -> Floats:
    terms, df = np.unique(flat(pages["terms"]), return_counts=True)
    terms = terms[(df > 1) & (terms >= 0)]
    counts, idf = count_matrix(pages, terms), lexicon.idf(terms)
    vectors = unit_vectors(counts, idf**SUBJECT_RARITY)
    points = unit_rows(vectors @ latent_axes(vectors, min(_MAX_AXES, 2 + len(pages) // 4))[0])
    near = neighbour_graph(points, min(_MAX_NEIGHBOURS, round(0.5 * len(pages) ** 0.5)))
    near = _averaging(near + near.T, 1e-9)

    presence = query.presence(pages)
    own = _peaked(presence @ query.weights)
    # The root rewards pages whose neighbourhood has all of the words over those where it has much of one.
    borrowed = _peaked(np.sqrt(_spread(near, presence, 0.8)) @ query.weights)
    first = borrowed + 0.3 * own

    alike = _likeness(points, first, _FEEDBACK_PAGES, is_example)
    alike = _likeness(points, alike + borrowed, min(_FEEDBACK_PAGES, 1 + len(pages) // 4), is_example)
    broad = _peaked(_spread(near, (alike + 0.5 * borrowed) ** 3, 0.7))
    narrow = _peaked(own + _likeness(unit_vectors(counts, idf), first, _NARROW_FEEDBACK_PAGES, is_example)) ** 2
    detail = len(query.word_weights) / (len(query.word_weights) + _EVEN_WORDS)
    scores = (1 - detail) * broad + detail * narrow

    pairs = (links + links.T).tocoo()
    linked = csr_array((cosines(points, pairs.row, pairs.col) ** 2, pairs.coords), links.shape)
    return np.maximum(_peaked(scores + 0.5 * (_averaging(linked, 1) @ scores)), is_example)


def _likeness(vectors: Floats | csr_array, scores: Floats, count: int, is_example: Floats) -> Floats:
    """Compare each page with a centroid in which the `count` best pages and the examples have equal say."""
    return _peaked(vectors @ ((_feedback(scores, count) + _shares(is_example)) @ vectors))


def _feedback(scores: Floats, count: int) -> Floats:
    """Share a weight of 1 among the `count` best pages, by how far each stands above the first that is left out."""
    rows = best(scores, count + 1)
    weights = np.zeros(len(scores))
    # Where all are equal, none would stand above another.
    weights[rows] = scores[rows] - (0.999 * scores[rows[-1]] if len(rows) > count else 0)
    return _shares(weights)


def _spread(averaging: csr_array, own: Floats, share: float) -> Floats:
    """Let each page take `share` of its value from its neighbours, which take theirs likewise (Zhou et al., 2004)."""
    values = own
    for _ in range(_SPREADING_ROUNDS):
        values = (1 - share) * own + share * (averaging @ values)
    return values


def _averaging(edges: csr_array, prior: float) -> csr_array:
    """Give the matrix that takes a weighted mean over neighbours, as if one more, of weight `prior`, had value 0."""
    return csr_array(edges / (edges.sum(axis=1) + prior)[:, None])


def _shares(weights: Floats) -> Floats:
    shares: Floats = weights / (weights.sum() or 1)
    return shares


def _peaked(scores: Floats) -> Floats:
    peaked: Floats = np.maximum(scores, 0) / (scores.max(initial=0) or 1)
    return peaked

import networkx as nx
import numpy as np
import pytest
from scipy.linalg import block_diag
from scipy.sparse import csr_array
from scipy.stats import zipf

from crawlrank.graph.bow_tie import PARTS, bow_tie
from crawlrank.graph.camps import camps
from crawlrank.graph.convergence import Stopping
from crawlrank.graph.degrees import fit_power_law
from crawlrank.graph.hits import hits
from crawlrank.graph.pagerank import pagerank
from crawlrank.graph.salsa import salsa


def matrix(edges, size):
    return csr_array((np.ones(len(edges)), tuple(np.reshape(edges, (-1, 2)).astype(int).T)), shape=(size, size))


def hashes(size):
    return np.random.default_rng(0).integers(-(2**63), 2**63, size)


@pytest.fixture(params=range(3))
def graph(request):
    return nx.gnp_random_graph(60, 0.04, seed=request.param, directed=True)


def test_weighted_hits_gives_the_first_singular_vectors(graph):
    weights = nx.to_numpy_array(graph) * np.random.default_rng(1).random((60, 60))
    hubs, _, authorities = np.linalg.svd(weights)
    found = hits(csr_array(weights))
    assert found.authority == pytest.approx(abs(authorities[0]), abs=1e-6)
    assert found.hub == pytest.approx(abs(hubs[:, 0]), abs=1e-6)


@pytest.mark.parametrize("copies", [1, 2])
def test_hits_converges_where_a_group_is_almost_as_strong_as_the_strongest(graph, copies):
    group = nx.to_numpy_array(graph)
    strongest = abs(np.linalg.svd(group)[2][0])
    found = hits(csr_array(block_diag(0.9999 * group, *[group] * copies)))
    assert found.progress.converged
    assert found.authority == pytest.approx([0] * 60 + [*strongest / copies**0.5] * copies, abs=1e-4)


def test_pagerank_agrees_with_networkx(graph):
    expected = nx.pagerank(graph, tol=1e-13, max_iter=1000)
    assert pagerank(matrix(graph.edges, 60))[0] == pytest.approx([expected[node] for node in graph], abs=1e-7)


def test_a_ranking_that_is_cut_short_says_so(graph):
    progress = hits(matrix(graph.edges, 60), stopping=Stopping(max_rounds=3)).progress
    assert (progress.rounds, progress.converged) == (3, False)


def test_salsa_is_where_its_walk_comes_to_rest(graph):
    links = nx.to_numpy_array(graph)
    forwards, backwards = (each / np.maximum(each.sum(axis=1, keepdims=True), 1) for each in (links, links.T))
    found = salsa(csr_array(links), csr_array(links))
    for scores, step in zip(found, (backwards @ forwards, forwards @ backwards), strict=True):
        start = step.any(axis=1) / step.any(axis=1).sum()
        assert scores == pytest.approx(start @ np.linalg.matrix_power(step, 2**16), abs=1e-9)


def test_camps_are_the_next_singular_vectors_with_their_longer_end_positive(graph):
    expected = np.linalg.svd(nx.to_numpy_array(graph))[2][:3]
    expected *= np.sign(expected.min(axis=1) + expected.max(axis=1))[:, None]
    vectors, _ = camps(matrix(graph.edges, 60), hashes(60))
    assert vectors == pytest.approx(expected, abs=1e-6)


def test_a_star_has_no_camps():
    vectors, progress = camps(matrix([(0, 1), (0, 2), (0, 3)], 4), hashes(4))
    assert progress.converged
    assert not vectors[1:].any()


def test_a_graph_without_links_has_zero_scores_and_an_even_pagerank():
    links = matrix([], 4)
    assert not np.any([hits(links).authority, hits(links).hub, *salsa(links, links), *camps(links, hashes(4))[0]])
    assert pagerank(links)[0].tolist() == [0.25] * 4


def test_bow_tie_names_every_part():
    edges = [(0, 1), (1, 0), (2, 0), (1, 3), (2, 4), (4, 3), (2, 5), (6, 3), (7, 5), (8, 9)]
    expected = ["core", "core", "in", "out", "tube", "tendril", "tendril", "tendril", "disconnected", "disconnected"]
    assert [PARTS[part] for part in bow_tie(matrix(edges, 10))] == expected


def test_a_graph_without_a_cycle_has_no_core():
    assert {PARTS[part] for part in bow_tie(matrix([(0, 1), (1, 2)], 3))} == {"disconnected"}


@pytest.mark.parametrize("exponent", [2.1, 2.7])
def test_a_power_law_is_recovered_from_its_tail(exponent):
    random = np.random.default_rng(2)
    degrees = np.append(zipf.rvs(exponent, size=200_000, random_state=random), random.integers(0, 4, 200_000))
    law = fit_power_law(*np.unique(degrees, return_counts=True))
    assert law.exponent == pytest.approx(exponent, abs=0.05)
    assert law.min_degree >= 4


def test_degrees_without_a_tail_get_no_power_law():
    assert fit_power_law(np.array([0, 3, 4]), np.array([10, 500, 500])) is None


def test_camps_converge_where_groups_are_equally_or_almost_equally_strong():
    sizes = [300, 200, 200, 199, 20, 20, 20, 20]
    stars = matrix(list(enumerate(np.repeat(np.arange(8), sizes), start=8)), 8 + sum(sizes))
    vectors, progress = camps(stars, hashes(stars.shape[0]), Stopping(max_rounds=20))
    assert progress.converged
    assert np.square(vectors[1:, 1:3]).sum() == pytest.approx(2)

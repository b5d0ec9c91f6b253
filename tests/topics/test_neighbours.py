import numpy as np

from crawlrank.topics.latent import unit_rows
from crawlrank.topics.neighbours import Cells, neighbour_graph


def test_most_true_neighbours_are_found_from_a_fraction_of_the_pairs():
    draw = np.random.default_rng(1)
    centres = draw.normal(size=(60, 24))
    points = unit_rows(centres[draw.integers(60, size=12_000)] + 0.7 * draw.normal(size=(12_000, 24))).astype("f4")
    exact = np.argsort(-points[:300] @ points.T)[:, 1:11]
    found = neighbour_graph(points, 10)[:300].toarray()
    assert (np.take_along_axis(found, exact, axis=1) > 0).mean() > 0.9
    assert np.mean([len(members) for members in Cells.of(points).members]) < len(points) / 5


def test_identical_points_have_a_bounded_number_of_comparisons():
    assert max(map(len, Cells.of(np.full((10_000, 4), 0.5, "f4")).members)) <= 4_000


def test_points_without_a_place_have_no_neighbours():
    graph = neighbour_graph(np.array([[1, 0], [0, 0], [0.6, 0.8]], "f4"), 5)
    np.testing.assert_allclose(graph.toarray(), [[0, 0, 0.6], [0, 0, 0], [0.6, 0, 0]])

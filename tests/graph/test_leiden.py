import networkx as nx
import numpy as np
from scipy.sparse import csr_array

from crawlrank.graph.leiden import leiden


def test_karate_club_reaches_its_known_best_modularity():
    club = nx.karate_club_graph()
    groups = leiden(nx.to_scipy_sparse_array(club, weight=None), 1.0)
    found = [np.flatnonzero(groups == group) for group in set(groups)]
    # Brandes et al. (2008) prove that no partition exceeds 0.4198.
    assert nx.community.modularity(club, found, weight=None) > 0.415


def test_graph_without_structure_gives_the_same_groups_every_time():
    graph = nx.to_scipy_sparse_array(nx.gnm_random_graph(300, 1500, seed=1))
    assert len({tuple(leiden(graph, 1.0)) for _ in range(3)}) == 1


def test_nodes_without_edges_are_alone():
    assert len(set(leiden(csr_array((3, 3)), 1.0))) == 3
    assert len(set(leiden(csr_array(([1, 1], ([0, 1], [1, 0])), (4, 4)), 1.0))) == 3

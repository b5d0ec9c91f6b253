import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crawlrank.graph.adjacency import Adjacency, adjacency_table

LINKS = pa.table(
    {
        "source": [1, 1, 2, -4],
        "target": [3, 2, 3, 1],
        "same_site": [False, True, False, False],
        "navigation": [True, False, False, False],
    }
)


def part(*ids):
    return adjacency_table(
        np.array(ids, np.int64), *(LINKS.filter(pc.field(end).isin(ids)) for end in ("target", "source"))
    )


def test_neighbours_are_found_across_parts_in_the_order_asked():
    adjacency = Adjacency([part(-4, 2), part(1, 3)])
    found = adjacency.neighbours(np.array([1, 99, -4]), "out")
    assert list(zip(found.rows, found.ids, found.same_site, found.navigation, strict=True)) == [
        (0, 2, True, False),
        (0, 3, False, True),
        (2, 1, False, False),
    ]
    assert adjacency.degrees(np.array([3, -4, 99]), "in").tolist() == [2, 0, 0]


def test_without_parts_no_page_has_neighbours():
    assert not len(Adjacency([]).neighbours(np.array([1]), "in").ids)

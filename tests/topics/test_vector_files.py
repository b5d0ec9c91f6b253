import numpy as np
import pyarrow as pa
import pytest

from crawlrank.topics.vector_files import pack, unpack
from crawlrank.topics.vectors import SCHEMA


def vectors(*terms):
    rows = [{"page_id": row, "terms": keys, "counts": [4095 - row] * len(keys)} for row, keys in enumerate(terms)]
    return pa.Table.from_pylist(rows, SCHEMA)


@pytest.mark.parametrize("rows", [slice(None), slice(1, 3), slice(0), np.array([0, 3])])
def test_any_rows_come_back_as_they_were_packed(rows):
    pages = vectors([], [2**63 - 1, -5], [7], [-5, 7, 9])
    assert unpack(pack(pages), rows).equals(pages.take(np.arange(4)[rows]))


@pytest.mark.parametrize("terms", [[], [[]], [list(range(2**20 + 1))]], ids=["no page", "no term", "many terms"])
def test_a_file_may_hold_any_number_of_terms(terms):
    assert unpack(pack(vectors(*terms))).equals(vectors(*terms))

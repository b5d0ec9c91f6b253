from types import SimpleNamespace

import pyarrow as pa

from crawlrank.web.subjects import Subjects


def test_communities_are_found_by_number_when_a_number_is_unused():
    rows = pa.table({"community": [3, 1], "label": ["bread", "bees"], "size": [4, 9]})
    subjects = Subjects(SimpleNamespace(read=lambda table: rows))
    assert [(each.community, each.label) for each in subjects.named([0, 1, 2, 3, 4])] == [(1, "bees"), (3, "bread")]

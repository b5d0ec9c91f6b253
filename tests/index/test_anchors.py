from collections import Counter

import numpy as np
import pyarrow as pa

from crawlrank.index.anchors import LINK_COLUMNS, MAX_ANCHORS, incoming_anchors

SCHEMA = pa.schema(zip(LINK_COLUMNS, [pa.int64()] * 2 + [pa.string()] * 2 + [pa.bool_()] * 2, strict=True))


def link(anchor, site="a.example", target=1, nofollow=False, navigation=False):
    return {
        "target_id": target,
        "source_domain": site,
        "anchor": anchor,
        "nofollow": nofollow,
        "navigation": navigation,
    }


def anchors_of(links, page_ids=(1,)):
    table = pa.Table.from_pylist([{"source_id": i, **row} for i, row in enumerate(links)], SCHEMA)
    return incoming_anchors(np.array(page_ids, dtype=np.int64), table).to_pylist()


def test_each_page_gets_the_texts_of_the_followed_links_to_it():
    links = [
        link("uncaptured", target=-9),
        link("one | two", target=-5),
        link("spam", target=-5, nofollow=True),
        link("", target=7),
        link(None, target=7),
        link("three", target=7),
    ]
    assert anchors_of(links, [-5, 0, 7]) == [["one", "two"], [], ["three"]]


def test_no_links_or_no_pages_give_no_anchors():
    assert anchors_of([]) == [[]]
    assert anchors_of([link("text")], []) == []


def test_a_site_cannot_repeat_itself_without_end_and_its_navigation_counts_once():
    links = [link("home", navigation=True)] * 50 + [link("guide")] * 50 + [link("guide", "b.example")] * 2
    assert Counter(*anchors_of(links)) == {"home": 1, "guide": 4 + 2}


def test_a_flood_from_one_site_does_not_crowd_out_the_others():
    links = [link(f"flood {i}") for i in range(100_000)] + [link("honest", f"{i}.example") for i in range(20)]
    [anchors] = anchors_of(links)
    assert len(anchors) == MAX_ANCHORS
    assert anchors.count("honest") == 20

from collections import Counter

import numpy as np
import pyarrow as pa

from crawlrank.index.anchors import LINK_COLUMNS, MAX_ANCHORS, anchor_links, incoming_anchors

SCHEMA = pa.schema(zip(LINK_COLUMNS, [pa.int64()] + [pa.string()] * 2 + [pa.bool_()] * 2, strict=True))


def link(anchor, site="a.example", target=1, nofollow=False, navigation=False):
    return {
        "target_id": target,
        "source_domain": site,
        "anchor": anchor,
        "nofollow": nofollow,
        "navigation": navigation,
    }


def anchors_of(links, page_ids=(1,)):
    table = pa.Table.from_pylist(links, SCHEMA)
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


def test_links_that_were_thinned_in_pieces_give_the_same_anchors():
    links = [link("home", navigation=True)] * 900 + [link(f"page {i}", f"{i}.example") for i in range(900)]
    links += [link("guide", target=2)] * 500
    table, ids = pa.Table.from_pylist(links, SCHEMA), np.array([1, 2])
    thinned = pa.concat_tables(anchor_links(ids, table[start : start + 700]) for start in range(0, len(links), 700))
    assert len(thinned) < len(links) / 3
    assert incoming_anchors(ids, thinned).to_pylist() == anchors_of(links, [1, 2])

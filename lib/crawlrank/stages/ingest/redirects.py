"""Following recorded redirects to their ends."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from crawlrank.arrays import Bools, find, mask
from crawlrank.page.urls import address
from crawlrank.spark.shuffle import Inbox, Message, Stream
from crawlrank.stages.ingest.links import send_links
from crawlrank.stages.ingest.streams import LINKS, REDIRECTS, SOURCES, Layout, with_columns

ROUNDS = 4
"""Each round doubles the distance covered, so chains of up to 15 hops settle. Longer ones and loops never do."""

_UNSETTLED = Stream("unsettled", REDIRECTS.schema)


def first_hops(layout: Layout, redirects: pa.Table) -> Iterator[Message]:
    hops = [
        {"page_id": page_id, "target_id": end.page_id, "target_url": end.url, "target_host": end.host, "settled": False}
        for page_id, location in zip(redirects["page_id"].to_pylist(), redirects["location"].to_pylist(), strict=True)
        if (end := address(location))
    ]
    return _send(layout, pa.Table.from_pylist(hops, REDIRECTS.schema))


def jump(layout: Layout, inbox: Inbox) -> Iterator[Message]:
    """Lead each redirect on to where its target leads. One whose target leads nowhere is settled."""
    hops, asking = inbox[REDIRECTS].sort_by("page_id"), inbox[_UNSETTLED]
    rows, found = find(asking["target_id"].to_numpy(), hops["page_id"].to_numpy())
    onward = with_columns(hops.take(rows[found]), page_id=asking["page_id"].filter(found))
    arrived = with_columns(asking.filter(~found), settled=np.ones((~found).sum(), dtype=bool))
    return _send(layout, pa.concat_tables([hops.filter(hops["settled"]), onward, arrived]))


def move_links(layout: Layout, inbox: Inbox) -> Iterator[Message]:
    """Send the links that point at a redirect to the partition of its end."""
    ends, links = _ends(inbox), inbox[LINKS]
    rows, found = find(links["target_id"].to_numpy(), ends["page_id"].to_numpy())
    ends = ends.take(rows[found])
    moved = with_columns(
        links.filter(found), **{name: ends[name] for name in ("target_id", "target_url", "target_host")}
    )
    return send_links(layout, moved, inbox[SOURCES])


def has_moved(inbox: Inbox, links: pa.Table) -> Bools:
    return find(links["target_id"].to_numpy(), _ends(inbox)["page_id"].to_numpy())[1]


def _ends(inbox: Inbox) -> pa.Table:
    hops = inbox[REDIRECTS]
    return hops.filter(hops["settled"]).sort_by("page_id")


def _send(layout: Layout, hops: pa.Table) -> Iterator[Message]:
    yield from layout.by_id(REDIRECTS, hops, "page_id")
    yield from layout.by_id(_UNSETTLED, hops.filter(~mask(hops["settled"])), "target_id")

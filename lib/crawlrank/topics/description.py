"""What is said of discovered communities, from their pages and from the links that touch them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crawlrank.topics.discovery import NO_COMMUNITY
from crawlrank.topics.links import authorities_and_hubs, link_matrix, rows_among

MEMBERS = pa.schema(
    {"community": pa.int32(), "page_id": pa.int64(), "url": pa.string(), "host": pa.string(), "domain": pa.string()}
)
LINKS = pa.schema(
    {"source_id": pa.int64(), "target_id": pa.int64(), "source_community": pa.int32(), "target_community": pa.int32()}
)
MAX_HOSTS = 5
MAX_LINKED_COMMUNITIES = 50


@dataclass(frozen=True)
class Description:
    """Rows for `community_pages`, for `communities` less their labels, and for `community_links`."""

    pages: pa.Table
    communities: list[dict[str, Any]]
    links: pa.Table


def describe(members: pa.Table, links: pa.Table) -> Description:
    """Describe whole communities. `links` holds, once each, all that start or end at one of their pages."""
    members = members.filter(pc.field("community") != NO_COMMUNITY)
    members = members.sort_by([("community", "ascending"), ("page_id", "ascending")])
    numbers = members["community"].to_numpy()
    inside = links["source_community"].to_numpy() == links["target_community"].to_numpy()
    sources, targets = (rows_among(members["page_id"], links[end]) for end in ("source_id", "target_id"))
    out_inside, out_outside, in_inside, in_outside = (
        np.bincount(rows[(rows >= 0) & side], minlength=len(members))
        for rows in (sources, targets)
        for side in (inside, ~inside)
    )
    mostly_inside = out_inside + in_inside > out_outside + in_outside
    # A page that the whole crawl cites is no authority on this subject in particular.
    relevance = np.sqrt((out_inside + in_inside + 1) / (out_inside + in_inside + out_outside + in_outside + 1))
    matrix = link_matrix(members["page_id"], links.select(["source_id", "target_id"]).filter(inside))

    authority, hub = np.zeros(len(members)), np.zeros(len(members))
    communities = []
    for number, start, size in zip(*np.unique(numbers, return_index=True, return_counts=True), strict=True):
        rows = slice(start, start + size)
        ranked = authorities_and_hubs(matrix[rows, rows], members["domain"][rows], relevance[rows])
        authority[rows], hub[rows] = ranked.authority, ranked.hub
        communities.append(
            {
                "community": int(number),
                "size": int(size),
                "hosts": _main_hosts(members["host"][rows]),
                "links_inside": int(out_inside[rows].sum()),
                "links_outside": int(out_outside[rows].sum()),
                "inside_share": float(mostly_inside[rows].mean()),
            }
        )
    pages = members.append_column("authority", [authority]).append_column("hub", [hub])
    return Description(pages, communities, _between(links.filter((sources >= 0) & ~inside)))


def _main_hosts(hosts: pa.ChunkedArray) -> list[dict[str, Any]]:
    tally = pa.table(hosts.value_counts().flatten(), names=["host", "pages"])
    rows: list[dict[str, Any]] = tally.sort_by([("pages", "descending"), ("host", "ascending")])[:MAX_HOSTS].to_pylist()
    return rows


def _between(links: pa.Table) -> pa.Table:
    ends = ["source_community", "target_community"]
    links = links.select(ends).filter(pc.field("target_community") != NO_COMMUNITY)
    tally = links.group_by(ends, use_threads=False).aggregate([([], "count_all")]).rename_columns([*ends, "links"])
    tally = tally.sort_by([(ends[0], "ascending"), ("links", "descending"), (ends[1], "ascending")])
    sources = tally["source_community"].to_numpy()
    place = np.arange(len(sources)) - np.searchsorted(sources, sources)
    return tally.filter(place < MAX_LINKED_COMMUNITIES)

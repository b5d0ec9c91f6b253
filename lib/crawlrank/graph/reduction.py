"""From rows of `pages` and `links` to graphs of integers, one partition at a time."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crawlrank.arrays import Ints, hashes
from crawlrank.graph.policy import MIN_CITING_SITES

EDGES = pa.schema(
    dict.fromkeys(["source", "target", "source_site", "target_site"], pa.int64()) | {"navigation": pa.bool_()}
)
"""A followed link between two nodes. Sites are hashes of domains."""

HOSTS = pa.schema({"id": pa.int64(), "host": pa.string(), "domain": pa.string(), "pages": pa.int64()})
_PAIR = dict.fromkeys(["source_host", "source_domain", "target_host", "target_domain"], pa.string())
_TALLIES = dict.fromkeys(["links", "followed_links", "content_links"], pa.int64())
HOST_PAIRS = pa.schema(_PAIR | _TALLIES)

PAGE_COLUMNS = ("page_id", "url", "host", "domain")
LINK_COLUMNS = ("source_id", "target_id", "target_url", *_PAIR, "captured", "nofollow", "navigation")


def name_ids(names: pa.ChunkedArray) -> Ints:
    """Hash hosts or domains to 64 bits, each distinct name once."""
    coded = pc.dictionary_encode(names.combine_chunks())
    ids: Ints = hashes(coded.dictionary)[coded.indices.to_numpy()]
    return ids


def page_graph(pages: pa.Table, links: pa.Table) -> tuple[pa.Table, pa.Table]:
    """Give the nodes (id, url, captured), sorted, and the edges that end at them. `links` holds all that do."""
    followed = links.filter(~pc.field("nofollow"))
    outside = followed.filter(~pc.field("captured") & (pc.field("source_domain") != pc.field("target_domain")))
    cited = _grouped(outside, ["target_id"], ("source_domain", "count_distinct"), ("target_url", "min"))
    cited = cited.filter(pc.field("source_domain") >= MIN_CITING_SITES)
    nodes = pa.concat_tables(
        pa.table({"id": ids, "url": urls.cast(pa.string()), "captured": np.full(len(ids), captured)})
        for ids, urls, captured in (
            (pages["page_id"], pages["url"], True),
            (cited["target_id"], cited["target_url"], False),
        )
    )
    kept = followed.filter(pc.is_in(followed["target_id"], nodes["id"].combine_chunks()))
    return nodes.sort_by("id"), _edges(kept["source_id"], kept["target_id"], kept, kept["navigation"])


def host_pairs(links: pa.Table) -> pa.Table:
    """Count the links from each host to each other host."""
    between = links.filter(pc.field("source_host") != pc.field("target_host"))
    followed, navigation = ~between["nofollow"].to_numpy(), between["navigation"].to_numpy()
    tallies = [np.ones(len(between), dtype=bool), followed, followed & ~navigation]
    columns = [*between.select(list(_PAIR)).columns, *(tally.astype(np.int64) for tally in tallies)]
    return merge_host_pairs(pa.table(columns, schema=HOST_PAIRS))


def merge_host_pairs(pairs: pa.Table) -> pa.Table:
    return _grouped(pairs, list(_PAIR), *((name, "sum") for name in _TALLIES))


def crawled_hosts(pages: pa.Table) -> pa.Table:
    """Count each host's pages."""
    hosts = _grouped(pages, ["host", "domain"], ("page_id", "count"))
    return pa.table([name_ids(hosts["host"]), hosts["host"], hosts["domain"], hosts["page_id"]], schema=HOSTS)


def host_graph(crawled: pa.Table, pairs: pa.Table) -> tuple[pa.Table, pa.Table]:
    """Give the nodes (`HOSTS` and linking_domains), sorted, and the edges, from all merged pairs that end at them."""
    targets = name_ids(pairs["target_host"])
    linked = pa.table([targets, pairs["target_host"], pairs["target_domain"], np.zeros_like(targets)], schema=HOSTS)
    nodes = _grouped(pa.concat_tables([crawled, linked]), ["id", "host"], ("domain", "min"), ("pages", "sum"))
    nodes = nodes.sort_by("id")

    followed = pairs.filter(pc.field("followed_links") > 0)
    ends = (name_ids(followed[end]) for end in ("source_host", "target_host"))
    edges = _edges(next(ends), next(ends), followed, pc.equal(followed["content_links"], 0))
    citations = _grouped(between_sites(edges), ["target", "source_site"])
    cited_rows = np.searchsorted(nodes["id"].to_numpy(), citations["target"].to_numpy())
    return nodes.append_column("linking_domains", [np.bincount(cited_rows, minlength=len(nodes))]), edges


def between_sites(edges: pa.Table) -> pa.Table:
    return edges.filter(pc.field("source_site") != pc.field("target_site"))


def _edges(sources: pa.Array, targets: pa.Array, links: pa.Table, navigation: pa.Array) -> pa.Table:
    sites = (name_ids(links[end]) for end in ("source_domain", "target_domain"))
    return pa.table([sources, targets, *sites, navigation], schema=EDGES)


def _grouped(rows: pa.Table, keys: list[str], *aggregates: tuple[str, str]) -> pa.Table:
    """Group rows, and let each aggregate keep its column's name."""
    grouped = rows.group_by(keys, use_threads=False).aggregate(list(aggregates))
    return grouped.rename_columns({f"{column}_{function}": column for column, function in aggregates})

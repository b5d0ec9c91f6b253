"""Links on their way to their targets' partitions, and the `links` table that they make there.

A link travels as two ids and its text. Each URL travels once to a partition, however many links there name it.
"""

from collections.abc import Iterator
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crawlrank.arrays import Bools, Ints, find, mask, run_starts
from crawlrank.page.links import join_anchors
from crawlrank.page.urls import domain_of
from crawlrank.spark.shuffle import Message, partition_of
from crawlrank.stages.ingest.streams import LINKS, SOURCES, TARGETS, Layout, with_columns

MIN_REPEATS = 5
"""A link is part of a host's template only if this many of its pages have it, besides over half of them."""


def send_links(layout: Layout, links: pa.Table, sources: pa.Table) -> Iterator[Message]:
    """Send links that have a `target_url` and `target_host`, with the pages that they stand on."""
    partitions = partition_of(links["target_id"], layout.partitions)
    yield from LINKS.send(links, partitions)

    spellings = pc.dictionary_encode(links["target_url"]).combine_chunks()
    example = np.empty(len(spellings.dictionary), dtype=np.int64)
    example[spellings.indices.to_numpy()] = np.arange(len(links))
    yield from TARGETS.send(links.select(TARGETS.schema.names).take(example), partitions[example])

    sources = sources.sort_by("page_id")
    rows = np.searchsorted(sources["page_id"].to_numpy(), links["source_id"].to_numpy())
    rows, needed_in = np.divmod(np.unique(rows * layout.partitions + partitions), layout.partitions)
    yield from SOURCES.send(sources.take(rows), needed_in)


def link_columns(links: pa.Table, sources: pa.Table, targets: pa.Table, pages: pa.Table) -> dict[str, Any]:
    """Make the `links` rows of one partition, whose `pages` are sorted by id."""
    links = _distinct(links.filter(pc.not_equal(links["source_id"], links["target_id"])))
    sources = _first_of_each(sources, "page_id", "url")
    source = np.searchsorted(sources["page_id"].to_numpy(), links["source_id"].to_numpy()).astype(np.int32)

    targets = _first_of_each(targets, "target_id", "target_url")
    target = np.searchsorted(targets["target_id"].to_numpy(), links["target_id"].to_numpy()).astype(np.int32)
    page, captured = find(targets["target_id"].to_numpy(), pages["page_id"].to_numpy())
    page_rows = pa.array(page, mask=~captured)
    urls = pc.coalesce(pages["url"].take(page_rows), targets["target_url"])
    source_hosts = _spread(sources["host"], source)
    target_hosts = _spread(pc.coalesce(pages["host"].take(page_rows), targets["target_host"]), target)

    repeated = _is_repeated(source_hosts.indices.to_numpy(), target, sources["host_pages"].to_numpy()[source])
    return {name: links[name] for name in LINKS.schema.names} | {
        "source_url": _spread(sources["url"], source),
        "source_host": source_hosts,
        "source_domain": domains_of(source_hosts),
        "target_url": _spread(urls, target),
        "target_host": target_hosts,
        "target_domain": domains_of(target_hosts),
        "captured": captured[target],
        "navigation": mask(links["navigation"]) | repeated,
    }


def domains_of(hosts: pa.DictionaryArray) -> pa.DictionaryArray:
    domains = pa.array(map(domain_of, hosts.dictionary.to_pylist()), pa.string())
    return domains.dictionary_encode().take(hosts.indices)


def _spread(values: pa.ChunkedArray, rows: Ints) -> pa.DictionaryArray:
    return values.combine_chunks().dictionary_encode().take(rows)


def _first_of_each(rows: pa.Table, key: str, then: str) -> pa.Table:
    ordered = rows.sort_by([(key, "ascending"), (then, "ascending")])
    return ordered.take(run_starts(ordered[key].to_numpy()))


def _distinct(links: pa.Table) -> pa.Table:
    """Sort links, and merge those of one page that redirects have led to one target."""
    links = links.take(np.lexsort((links["source_id"].to_numpy(), links["target_id"].to_numpy())))
    starts = run_starts(links["target_id"].to_numpy(), links["source_id"].to_numpy())
    if len(starts) == len(links):
        return links
    sizes = np.diff(starts, append=len(links))
    anchors = links["anchor"].combine_chunks()
    groups = pa.ListArray.from_arrays(np.append(starts, len(links)), anchors).filter(sizes > 1).to_pylist()
    joined = pa.array([reduce(join_anchors, sorted(group)) for group in groups], pa.string())
    return with_columns(
        links.take(starts),
        anchor=pc.replace_with_mask(anchors.take(starts), sizes > 1, joined),
        nofollow=np.logical_and.reduceat(mask(links["nofollow"]), starts),
        navigation=np.logical_and.reduceat(mask(links["navigation"]), starts),
    )


def _is_repeated(source_host: Ints, target: Ints, host_pages: Ints) -> Bools:
    _, pair, pages = np.unique(target.astype(np.int64) << 32 | source_host, return_inverse=True, return_counts=True)
    repeated: Bools = (pages[pair] >= MIN_REPEATS) & (2 * pages[pair] > host_pages)
    return repeated

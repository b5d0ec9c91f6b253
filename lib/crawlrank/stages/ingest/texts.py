"""Fetching the chosen captures' texts and links from `_parsed`, and the `pages` table that the texts make."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crawlrank.arrays import mask, run_starts
from crawlrank.corpus.parsed import BODY_COLUMNS, IMAGE_COLUMNS, LINK_COLUMNS
from crawlrank.corpus.part import Part
from crawlrank.page.urls import address, resolve
from crawlrank.spark.shuffle import Inbox, Message
from crawlrank.stages.ingest.links import domains_of, send_links
from crawlrank.stages.ingest.streams import HOST_TOTALS, REQUESTS, TEXTS, Layout, Role, with_columns
from crawlrank.text.words import words_of

_UNUSED = {"base", "link_href", *(column.name for column in IMAGE_COLUMNS)}
_STORED = [column.name for column in BODY_COLUMNS if column.name not in _UNUSED]
_LINKS = {
    "target_id": "link_id",
    "target_url": "link_url",
    "target_host": "link_host",
    "anchor": "link_anchor",
    "nofollow": "link_nofollow",
    "navigation": "link_navigation",
}
_PAGES_AT_ONCE = 8192
"""Revisits can ask for one stored text any number of times."""


def fetch_texts(layout: Layout, inbox: Inbox) -> Iterator[Message]:
    requests, totals = inbox[REQUESTS].sort_by("place"), inbox[HOST_TOTALS]
    host_pages = totals["pages"].take(pc.index_in(requests["host"], totals["host"]))
    requests = with_columns(requests, host_pages=host_pages)
    numbers = requests["place"].to_numpy() >> 32
    starts = run_starts(numbers)
    for start, stop in zip(starts, [*starts[1:], len(numbers)], strict=False):
        part = layout.parts[numbers[start]]
        stored = part.read(["url", *_STORED]).rename_columns({"url": "stored_url"})
        for first in range(start, stop, _PAGES_AT_ONCE):
            yield from _send_pages(layout, part, stored, requests[first : min(first + _PAGES_AT_ONCE, stop)])


def page_columns(texts: pa.Table) -> pa.Table:
    """Make the `pages` rows of one partition."""
    texts = texts.sort_by([("page_id", "ascending"), ("role", "ascending")])
    plain = texts["role"].to_numpy() == Role.PAGE
    if not plain.all():
        pairs = texts.filter(~plain).to_pylist()
        merged = pa.Table.from_pylist(list(map(_add_rendering, pairs[::2], pairs[1::2])), texts.schema)
        texts = pa.concat_tables([texts.filter(plain), merged]).sort_by("page_id")
    domains = domains_of(texts["host"].combine_chunks().dictionary_encode())
    return with_columns(texts, domain=domains, mime=texts["read_as"])


def _send_pages(layout: Layout, part: Part, stored: pa.Table, requests: pa.Table) -> Iterator[Message]:
    rows = requests["place"].to_numpy() & 0xFFFFFFFF
    pages = with_columns(stored.take(rows), **{name: requests[name] for name in requests.column_names})
    with_rendering = pc.equal(pages["role"], Role.PAGE_WITH_RENDERING)
    anchors = pc.binary_join(pages["link_anchor"], " ") if mask(with_rendering).any() else None
    yield from layout.by_id(TEXTS, with_columns(pages, anchors=pc.if_else(with_rendering, anchors, "")), "page_id")

    linking = pages.select(["page_id", "url", "stored_url", "place", *_LINKS.values()])
    elsewhere = mask(pc.not_equal(pages["url"], pages["stored_url"]))
    links = _flatten(linking.filter(~elsewhere) if elsewhere.any() else linking)
    if elsewhere.any():
        links = pa.concat_tables([links, _resolve_again(part, linking.filter(elsewhere), links.schema)])
    yield from send_links(layout, links, pages.select(["page_id", "url", "host", "host_pages"]))


def _flatten(pages: pa.Table) -> pa.Table:
    counts = pc.list_value_length(pages["link_id"]).to_numpy()
    columns = {name: pc.list_flatten(pages[stored]) for name, stored in _LINKS.items()}
    return pa.table({"source_id": np.repeat(pages["page_id"].to_numpy(), counts)} | columns)


def _resolve_again(part: Part, pages: pa.Table, schema: pa.Schema) -> pa.Table:
    """Give the links of revisits whose original is at another URL, where relative links lead elsewhere."""
    written = part.read(["base", "link_href"]).take(pages["place"].to_numpy() & 0xFFFFFFFF)
    pages = with_columns(pages, base=written["base"], link_href=written["link_href"])
    links = []
    for page in pages.to_pylist():
        base = (page["base"] and resolve(page["url"], page["base"])) or address(page["url"])
        for href, _, _, _, *rest in zip(*(page[column.name] for column in LINK_COLUMNS), strict=True):
            if target := base and resolve(base.url, href):
                values = (page["page_id"], target.page_id, target.url, target.host, *rest)
                links.append(dict(zip(schema.names, values, strict=True)))
    return pa.Table.from_pylist(links, schema)


def _add_rendering(page: dict[str, Any], rendering: dict[str, Any]) -> dict[str, Any]:
    """Add the lines that scripts wrote: those with a word that the page's text, title and links all lack."""
    known = set(words_of(f"{page['text']} {page['title']} {page['anchors']}"))
    added = "\n".join(line for line in rendering["text"].split("\n") if not known.issuperset(words_of(line)))
    return page | {
        "text": "\n".join(filter(None, (page["text"], added))),
        "word_count": page["word_count"] + len(words_of(added)),
        "lang": (rendering["lang"] if len(added) > len(page["text"]) else None) or page["lang"],
    }

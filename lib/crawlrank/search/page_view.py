"""All that a corpus knows of one page."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from crawlrank.corpus.reader import Corpus
from crawlrank.corpus.tables.duplicates import DUPLICATES
from crawlrank.corpus.tables.graph import PAGE_RANKS
from crawlrank.corpus.tables.ingest import LINKS, PAGES
from crawlrank.corpus.tables.table import Table
from crawlrank.search.hits import page_ref
from crawlrank.search.results import Link, PageRef, PageView, Ranks
from crawlrank.search.signals import Signals

MAX_LISTED = 200

_TWO_BUILDS = (
    "The corpus is being rebuilt: the title and text are from the former build, and all else from the new one."
)
_FROM_PAGES = ("host", "lang", "mime", "captured_at", "first_captured_at", "word_count", "file", "record_offset")


def view_page(corpus: Corpus, signals: Signals, page_id: int) -> PageView | None:
    collection = signals.collection
    if not -(1 << 63) <= page_id < 1 << 63:
        return None
    [page], [here] = collection.locate(np.array([page_id]))
    rows = _rows(corpus, PAGES, _FROM_PAGES, "page_id", page_id).to_pylist() if here else []
    if not rows:
        return None
    shard, ordinal = collection.home(page)
    links_in, links_out = _links(corpus, page_id, "target", "source"), _links(corpus, page_id, "source", "target")
    canonical_id = signals.canonical_ids.item(page)
    duplicates, duplicates_total = _duplicates(corpus, signals, page_id, canonical_id)
    return PageView(
        **dict(page_ref(collection, page)),
        **rows[0],
        text=shard.text(ordinal),
        links_in=_listed(links_in),
        links_in_total=len(links_in),
        links_out=_listed(links_out),
        links_out_total=len(links_out),
        ranks=_ranks(corpus, page_id),
        duplicates=duplicates,
        duplicates_total=duplicates_total,
        canonical_id=canonical_id if duplicates or canonical_id != page_id else None,
        warnings=() if corpus.has("terms") else (_TWO_BUILDS,),
    )


def _duplicates(corpus: Corpus, signals: Signals, page_id: int, canonical_id: int) -> tuple[tuple[PageRef, ...], int]:
    """Name and count the other pages of a group. Those in shards that this process lacks are read from `pages`."""
    if not corpus.has("duplicates"):
        return (), 0
    group = _rows(corpus, DUPLICATES, ["page_id"], "canonical_id", canonical_id)["page_id"].to_pylist()
    others = sorted(set(group) - {page_id}, key=lambda other: (other != canonical_id, other))
    ids = np.array(others[:MAX_LISTED], dtype=np.int64)
    pages, here = signals.collection.locate(ids)
    named = [page_ref(signals.collection, page) for page in pages[here].tolist()]
    if not here.all():
        rows = corpus.read(PAGES, list(PageRef.model_fields), pc.field("page_id").isin(ids[~here])).to_pylist()
        named += [PageRef.model_validate(row | {"title": row["title"] or ""}) for row in rows]
    return tuple(sorted(named, key=lambda page: (page.page_id != canonical_id, page.url))), len(others)


def _rows(corpus: Corpus, table: Table, columns: Sequence[str], key: str, page_id: int) -> pa.Table:
    """Read the rows whose key is `page_id`. Other columns are read only where it is found, and stay encoded."""
    found = [table.schema.empty_table().select(columns)]
    for part in corpus.parts(table):
        with part.open() as opened:
            file = pq.ParquetFile(opened, read_dictionary=columns)
            for group in range(file.num_row_groups):
                rows = np.flatnonzero(file.read_row_group(group, [key], use_threads=False)[key].to_numpy() == page_id)
                if len(rows):
                    found.append(
                        file.read_row_group(group, columns, use_threads=False).take(rows).cast(found[0].schema)
                    )
    return pa.concat_tables(found)


def _links(corpus: Corpus, page_id: int, own: str, other: str) -> pa.Table:
    columns = [f"{other}_id", f"{other}_url", "anchor", "captured", "nofollow", "navigation"]
    links = _rows(corpus, LINKS, columns, f"{own}_id", page_id)
    return links.rename_columns(["page_id", "url", *columns[2:]])


def _listed(links: pa.Table) -> tuple[Link, ...]:
    first = links.sort_by([("navigation", "ascending"), ("url", "ascending")])[:MAX_LISTED].to_pylist()
    return tuple(Link.model_validate(link | {"anchor": link["anchor"] or ""}) for link in first)


def _ranks(corpus: Corpus, page_id: int) -> Ranks | None:
    if not corpus.has("graph"):
        return None
    rows = _rows(corpus, PAGE_RANKS, list(Ranks.model_fields), "page_id", page_id).to_pylist()
    return Ranks(**rows[0]) if rows else None

"""All that a corpus knows of one page."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from crawlrank.corpus.reader import Corpus
from crawlrank.corpus.tables.graph import PAGE_RANKS
from crawlrank.corpus.tables.ingest import LINKS, PAGES
from crawlrank.corpus.tables.table import Table
from crawlrank.search.hits import page_ref, page_refs
from crawlrank.search.results import Link, PageView, Ranks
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
    others = np.flatnonzero((signals.canonical_ids == canonical_id) & (collection.page_ids != page_id))
    is_canonical = collection.page_ids[others] == canonical_id
    duplicates = page_refs(collection, others[is_canonical], 1) + page_refs(
        collection, others[~is_canonical], MAX_LISTED
    )
    return PageView(
        **dict(page_ref(collection, page)),
        **rows[0],
        text=shard.text(ordinal),
        links_in=_listed(links_in),
        links_in_total=len(links_in),
        links_out=_listed(links_out),
        links_out_total=len(links_out),
        ranks=_ranks(corpus, page_id),
        duplicates=duplicates[:MAX_LISTED],
        duplicates_total=len(others),
        canonical_id=canonical_id if len(others) or canonical_id != page_id else None,
        warnings=() if corpus.has("terms") else (_TWO_BUILDS,),
    )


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

"""Ranking signals from the later stages: duplicates, link ranks, neighbours and communities. Search can do without."""

from functools import cached_property
from math import fsum

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from crawlrank.arrays import Floats, Ints, find
from crawlrank.corpus.reader import Corpus
from crawlrank.corpus.tables.communities import COMMUNITY_PAGES
from crawlrank.corpus.tables.duplicates import DUPLICATES
from crawlrank.corpus.tables.graph import GRAPH, PAGE_RANKS
from crawlrank.corpus.tables.table import Table
from crawlrank.graph.adjacency import Adjacency
from crawlrank.index.shard import CodedColumn
from crawlrank.page.urls import domain_of
from crawlrank.search.collection.pages import Collection

NEIGHBOUR_PAGES = 20
NEIGHBOUR_SHARE = 0.3

_HOST = r"://(?:[^/@]*@)?(?P<host>\[[^/]*\]|[^/:]*)"
_YEAR = 365.25 * 86_400


class Signals:
    """A stage that is missing or out of date is treated as empty. All versions of a URL have the same signals."""

    def __init__(self, corpus: Corpus, collection: Collection) -> None:
        self.collection = collection
        self._corpus = corpus
        self._adjacency = Adjacency([part.map_table() for part in corpus.parts(GRAPH) if corpus.has("graph")])
        self.canonical_ids = collection.page_ids.copy()
        """For each page, the id of its group's canonical page, or its own id."""
        if corpus.has("duplicates"):
            duplicates = corpus.read(DUPLICATES, ["page_id", "canonical_id"])
            pages, rows = collection.locate_all(duplicates["page_id"].to_numpy())
            self.canonical_ids[pages] = duplicates["canonical_id"].to_numpy()[rows]
        self.communities = self._read_communities()

    def canonical_id_of(self, page_id: int) -> int:
        """Give the canonical page of any page of the corpus, whichever shard has it."""
        return _value_at(page_id, *self._all_duplicates, default=page_id)

    def community_of(self, page_id: int) -> str:
        """Give the community of any page of the corpus, as `communities` names it."""
        number = _value_at(self.canonical_id_of(page_id), *self._all_members, default=-1)
        return str(number) if number >= 0 else ""

    @cached_property
    def _all_duplicates(self) -> tuple[Ints, Ints]:
        return self._by_id("duplicates", DUPLICATES, "canonical_id")

    @cached_property
    def _all_members(self) -> tuple[Ints, Ints]:
        return self._by_id("communities", COMMUNITY_PAGES, "community")

    def _by_id(self, stage: str, table: Table, column: str) -> tuple[Ints, Ints]:
        rows = self._corpus.read(table, ["page_id", column]) if self._corpus.has(stage) else table.schema.empty_table()
        rows = rows.sort_by("page_id")
        return rows["page_id"].to_numpy(), rows[column].to_numpy()

    def _read_communities(self) -> CodedColumn:
        """Give each page's community as text, or "". A near-duplicate is in that of its canonical page."""
        if not self._corpus.has("communities"):
            return CodedColumn(np.zeros(len(self.collection), dtype=np.intp), [""])
        members, communities = self._by_id("communities", COMMUNITY_PAGES, "community")
        numbers, codes = np.unique(communities, return_inverse=True)
        rows, found = find(self.canonical_ids, members)
        by_page = np.zeros(len(self.collection), dtype=np.intp)
        by_page[found] = codes[rows[found]] + 1
        return CodedColumn(by_page, ["", *map(str, numbers.tolist())])

    @cached_property
    def sites(self) -> CodedColumn:
        """Each page's site. A near-duplicate counts for the site of its canonical page, whichever copy a hit shows."""
        sites = self.collection.sites
        if not self._corpus.has("duplicates"):
            return sites
        copies = self._corpus.read(DUPLICATES, ["page_id", "url", "canonical_url"])
        own, canonical = (pc.extract_regex(copies[name], _HOST) for name in ("url", "canonical_url"))
        hosts = pc.struct_field(canonical, "host")
        elsewhere = pc.not_equal(pc.struct_field(own, "host"), hosts)
        names = list(map(domain_of, hosts.filter(elsewhere).to_pylist()))
        pages, rows = self.collection.locate_all(copies["page_id"].filter(elsewhere).to_numpy())
        numbers = {name: code for code, name in enumerate(sorted({*sites.names, *names}))}
        codes = np.array([numbers[name] for name in sites.names], np.intp)[sites.codes]
        codes[pages] = np.array([numbers[name] for name in names], np.intp)[rows]
        return CodedColumn(codes, list(numbers))

    @cached_property
    def site_names(self) -> NDArray[np.object_]:
        return np.array(self.sites.names, dtype=object)[self.sites.codes]

    def authority(self) -> Floats:
        """Give r / (r + 1), where r is PageRank divided by its mean.

        Craswell and others (2005) advise saturating it.
        """
        relative = self._ranks["pagerank"]
        return relative / (relative + 1)

    def link_rank(self) -> Floats:
        """Give the authority of the pages that something links to, and 0 for the others."""
        return np.where(self._ranks["in_links"] > 0, self.authority(), 0)

    def backlinks_per_outlink(self) -> Floats:
        return self._ranks["in_links"] / np.maximum(self._ranks["out_links"], 1)

    def freshness(self, newest: int) -> Floats:
        """Give exp(-age in years). Age is counted from the newest capture, so scores do not drift with the clock."""
        # An undated page is NaT, the least integer: as a float it is simply very old.
        seconds = self.collection.written_at.astype("datetime64[s]").astype(np.int64).astype(np.float64)
        return np.exp((seconds - newest) / _YEAR)

    def neighbour_scores(self, best_ids: Ints, scores: Floats) -> Floats:
        """Give each page a share of the scores of the best pages that link to or from it, divided by √degree."""
        ways = [self._adjacency.neighbours(best_ids, way) for way in ("in", "out")]
        links = np.unique(np.hstack([np.stack([way.ids, way.rows])[:, ~way.navigation] for way in ways]), axis=1)
        ids, owners = np.unique(links[0], return_inverse=True)
        degrees = self._adjacency.degrees(ids, "in") + self._adjacency.degrees(ids, "out")
        gains = NEIGHBOUR_SHARE * np.bincount(owners, scores[links[1]], len(ids)) / np.sqrt(degrees)
        pages, rows = self.collection.locate_all(ids)
        by_page = np.zeros(len(self.collection))
        by_page[pages] = gains[rows]
        return by_page

    @cached_property
    def _ranks(self) -> dict[str, Floats]:
        columns: dict[str, Floats] = {
            name: np.zeros(len(self.collection)) for name in ("pagerank", "in_links", "out_links")
        }
        if self._corpus.has("graph"):
            table = self._corpus.read(PAGE_RANKS, ["page_id", "captured", *columns])
            table = table.filter(table["captured"])
            pages, rows = self.collection.locate_all(table["page_id"].to_numpy())
            for name, column in columns.items():
                column[pages] = table[name].to_numpy()[rows]
            columns["pagerank"] *= len(table) / (fsum(table["pagerank"].to_numpy()) or 1)
        return columns


def _value_at(page_id: int, page_ids: Ints, values: Ints, *, default: int) -> int:
    [row], [found] = find(np.array([page_id]), page_ids)
    return int(values[row]) if found else default

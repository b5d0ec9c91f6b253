"""Reading one shard of the index. Opening it loads nothing: every array is a view of the mapped file."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from crawlrank.arrays import Bools, Ints, find
from crawlrank.errors import CrawlrankError
from crawlrank.index.layout import TEXT_CODEC, VERSION, Field, unpack
from crawlrank.text.stems import Stemming


@dataclass(frozen=True)
class Coded:
    """A column of few values: page i has `names[codes[i]]`. Names are sorted, and a missing value is ""."""

    codes: Ints
    names: list[str]


class Shard:
    """Pages are known by their ordinal, which follows `page_ids`; postings by their row, which a term gives."""

    def __init__(self, packed: pa.Table) -> None:
        about = {key.decode(): value.decode() for key, value in packed.schema.metadata.items()}
        if about["version"] != str(VERSION):
            raise CrawlrankError("The index was written by another version of crawlrank: run `crawlrank terms` again.")
        self.number = int(about["shard"])
        self.stemming = Stemming(about["english"], about["russian"])

        self.pages = unpack(packed, "pages")
        self.page_ids: Ints = self.pages["page_id"].to_numpy()
        self.lengths: Ints = self.pages["lengths"].values.to_numpy().reshape(-1, len(Field))

        # Every query reads these for some pages, and Arrow's scalars take several times as long as a memoryview.
        _, url_starts, url_bytes = self.pages["url"].buffers()
        self._url_starts, self._url_bytes = np.frombuffer(url_starts, np.int32).data, memoryview(url_bytes)
        marks = self.pages["marks"]
        self._mark_starts, self._marks = marks.offsets.to_numpy().data, marks.values.to_numpy().data
        self._columns = dict(zip(self.pages.schema.names, self.pages.columns, strict=True))

        terms, hashes = unpack(packed, "terms"), unpack(packed, "hashes")
        self.terms: pa.StringArray = terms["term"]
        self.term_starts: Ints = terms["start"].to_numpy()
        self.term_stops: Ints = terms["stop"].to_numpy()
        self.hashes: Ints = hashes["hash"].to_numpy()
        self.hash_rows: Ints = hashes["term_row"].to_numpy()
        self.spellings = unpack(packed, "spellings")

        postings = unpack(packed, "postings")
        self.ordinals: Ints = postings["page"].to_numpy()
        self.tf: Ints = postings["tf"].values.to_numpy().reshape(-1, len(Field))
        self.position_starts: Ints = postings["positions"].offsets.to_numpy()
        self.positions: Ints = postings["positions"].values.to_numpy()

    def postings_of(self, term_hash: int) -> tuple[int, int]:
        """Give the first row and the end of a term's postings, or (0, 0)."""
        at = bisect_left(self.hashes.data, term_hash)
        if at == len(self.hashes) or self.hashes.item(at) != term_hash:
            return 0, 0
        row = self.hash_rows.item(at)
        return self.term_starts.item(row), self.term_stops.item(row)

    def term_rows(self, term_hashes: Ints) -> tuple[Ints, Bools]:
        """Give each term's row in `terms`, and whether the shard has it at all."""
        at, found = find(term_hashes, self.hashes)
        at[found] = self.hash_rows[at[found]]
        return at, found

    def df(self, term_hashes: Ints) -> Ints:
        """Give the number of this shard's pages that hold each term."""
        rows, found = self.term_rows(term_hashes)
        df = np.zeros(len(term_hashes), dtype=np.int64)
        df[found] = self.term_stops[rows[found]] - self.term_starts[rows[found]]
        return df

    def value(self, column: str, ordinal: int) -> Any:
        """Give one page's title, description, date or the like."""
        return self._columns[column][ordinal].as_py()

    def url(self, ordinal: int) -> str:
        return str(self._url_bytes[self._url_starts[ordinal] : self._url_starts[ordinal + 1]], "utf-8")

    def text(self, ordinal: int) -> str:
        """Give a page's whole text."""
        return self._utf8(ordinal).decode()

    def passage(self, ordinal: int, first_place: int, last_place: int) -> tuple[str, int]:
        """Give a stretch of a page's text that holds these places and little more, and the place of its first word."""
        marks = self._marks[self._mark_starts[ordinal] : self._mark_starts[ordinal + 1]]
        places, first_bytes = marks[0::2], marks[1::2]
        start = max(bisect_left(places, first_place + 1) - 1, 0)
        stop = bisect_left(places, last_place + 1)
        end = first_bytes[stop] if stop < len(places) else None
        return self._utf8(ordinal)[first_bytes[start] : end].decode(), places[start]

    @cached_property
    def hosts(self) -> Coded:
        return self._coded("host")

    @cached_property
    def domains(self) -> Coded:
        return self._coded("domain")

    @cached_property
    def langs(self) -> Coded:
        return self._coded("lang")

    @cached_property
    def stemmers(self) -> Coded:
        return self._coded("stemmer")

    def _utf8(self, ordinal: int) -> bytes:
        size = self.value("text_bytes", ordinal)
        text: bytes = TEXT_CODEC.decompress(self._columns["text"][ordinal].as_buffer(), size, asbytes=True)
        return text

    def _coded(self, column: str) -> Coded:
        return Coded(self.pages[column].indices.to_numpy(), self.pages[column].dictionary.to_pylist())

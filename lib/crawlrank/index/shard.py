"""Reading one shard of the index. Opening it loads next to nothing: every array is a view of the mapped file."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from crawlrank._native import ShardReader
from crawlrank.arrays import Ints
from crawlrank.errors import CrawlrankError
from crawlrank.index.layout import Field, is_current, term_hashes, unpack
from crawlrank.index.vocabulary import unpack_spellings
from crawlrank.text.stems import Stemming

_WHOLE_TEXT = 1 << 40


@dataclass(frozen=True)
class Coded:
    """A column of few values: page i has `names[codes[i]]`. Names are sorted, and a missing value is ""."""

    codes: Ints
    names: list[str]


class Shard:
    """Pages are known by their ordinal, which follows `page_ids`, and terms by their row in `terms`."""

    def __init__(self, packed: pa.Table) -> None:
        if not is_current(packed.schema):
            raise CrawlrankError("The index was written by another version of crawlrank: run `crawlrank terms` again.")
        about = {key.decode(): value.decode() for key, value in packed.schema.metadata.items()}
        self.number = int(about["shard"])
        self.stemming = Stemming(about["english"], about["russian"])

        arrays = unpack(packed)
        self.pages = pa.RecordBatch.from_struct_array(arrays.pop("pages"))
        self._columns = dict(zip(self.pages.schema.names, self.pages.columns, strict=True))
        self._spellings = arrays.pop("spellings")
        self.reader = ShardReader(arrays | {name: self._columns[name] for name in ("page_id", "url", "description")})
        """What reads the postings, the positions and the text."""

        self.page_ids: Ints = self.pages["page_id"].to_numpy()
        self.lengths: Ints = arrays["lengths"].to_numpy().reshape(len(Field), -1).T
        """Words by page and field."""
        self.terms: pa.StringArray = arrays["terms"]
        self.df: Ints = arrays["df"].to_numpy()
        """By term, the pages that hold it. Whatever lists all postings has them in the order of the terms."""

        # Every query reads some URLs, and Arrow's scalars take several times as long as a memoryview.
        _, url_starts, url_bytes = self.pages["url"].buffers()
        self._url_starts, self._url_bytes = np.frombuffer(url_starts, np.int32).data, memoryview(url_bytes)

    def value(self, column: str, ordinal: int) -> Any:
        """Give one page's title, description, date or the like."""
        return self._columns[column][ordinal].as_py()

    def url(self, ordinal: int) -> str:
        return str(self._url_bytes[self._url_starts[ordinal] : self._url_starts[ordinal + 1]], "utf-8")

    def text(self, ordinal: int, characters: int = _WHOLE_TEXT) -> str:
        """Give a page's main text, or so many of its first characters."""
        return self.reader.text(ordinal, 4 * characters)[:characters]

    @property
    def spellings(self) -> pa.RecordBatch:
        """Each word with its `term_row` and `count`. They are decompressed each time that they are asked for."""
        return unpack_spellings(self._spellings)

    @cached_property
    def hashes(self) -> Ints:
        """By term."""
        return term_hashes(self.terms.to_pylist())

    @cached_property
    def hosts(self) -> Coded:
        return self._coded("host")

    @cached_property
    def langs(self) -> Coded:
        return self._coded("lang")

    @cached_property
    def stemmers(self) -> Coded:
        return self._coded("stemmer")

    def _coded(self, column: str) -> Coded:
        return Coded(self.pages[column].indices.to_numpy(), self.pages[column].dictionary.to_pylist())

"""Arrays that grow with the crawl, and a schedule for going over all of them."""

from array import array
from collections.abc import Iterable

import numpy as np

from crawlrank.arrays import Floats, Ints

_GROWTH = 1.07


class Schedule:
    """Due whenever the pages have grown by 7%. Work on all of them then costs the same for each, however many."""

    def __init__(self) -> None:
        self._pages = self._next = 0

    def is_due_after_page(self) -> bool:
        self._pages += 1
        if self._pages < self._next:
            return False
        self._next = int(self._pages * _GROWTH)
        return True


class Cells:
    """A sparse matrix as a list of cells, in any order."""

    def __init__(self) -> None:
        self._rows, self._columns, self._values = array("i"), array("i"), array("f")

    def __len__(self) -> int:
        return len(self._rows)

    def add(self, rows: Iterable[int], columns: Iterable[int], values: Iterable[float]) -> None:
        self._rows.extend(rows)
        self._columns.extend(columns)
        self._values.extend(values)

    def add_row(self, row: int, columns: list[int]) -> None:
        """Add equal values that have length 1 together."""
        if count := len(columns):
            self._rows.fromlist([row] * count)
            self._columns.fromlist(columns)
            self._values.fromlist([count**-0.5] * count)

    def since(self, start: int = 0) -> tuple[Ints, Ints, Floats]:
        """Give views of the rows, columns and values, which must be let go before the next cell is added."""
        return (
            np.frombuffer(self._rows, np.int32)[start:],
            np.frombuffer(self._columns, np.int32)[start:],
            np.frombuffer(self._values, np.float32)[start:],
        )

    def column_sums(self, row_weights: Floats, size: int) -> Floats:
        rows, columns, values = self.since()
        return sums(columns, values * row_weights[rows], size)


def sums(keys: Ints, values: Floats, size: int) -> Floats:
    return np.bincount(keys, values, size).astype(np.float64, copy=False)


def known(weights: Floats, keys: Ints) -> Floats:
    """Look up weights. Keys that have come up since the weights were made get 0."""
    found: Floats = weights.take(keys, mode="clip") * (keys < len(weights)) if len(weights) else np.zeros(len(keys))
    return found


def unit(vector: Floats) -> Floats:
    scaled: Floats = vector / (np.sqrt(np.square(vector).sum()) or 1)
    return scaled

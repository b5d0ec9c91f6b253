"""Arrays that grow with the crawl, and a schedule for going over all of them."""

from array import array
from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import coo_array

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

    def add(self, rows: ArrayLike, columns: ArrayLike, values: ArrayLike) -> None:
        """A single number stands for all cells."""
        all_rows, all_columns, all_values = np.broadcast_arrays(rows, columns, values)
        self._rows.frombytes(all_rows.astype(np.int32).tobytes())
        self._columns.frombytes(all_columns.astype(np.int32).tobytes())
        self._values.frombytes(all_values.astype(np.float32).tobytes())

    def add_rows(self, rows: list[int], columns: Sequence[Sequence[int]]) -> None:
        """Give each row equal values that have length 1 together."""
        counts = np.fromiter(map(len, columns), np.int64, len(columns))
        self._rows.frombytes(np.array(rows, np.int32).repeat(counts).tobytes())
        self._columns.fromlist(list(chain.from_iterable(columns)))
        self._values.frombytes((counts.repeat(counts).astype(np.float32) ** -0.5).tobytes())

    def since(self, start: int = 0) -> tuple[Ints, Ints, Floats]:
        """Give views of the rows, columns and values, which must be let go before the next cell is added."""
        return (
            np.frombuffer(self._rows, np.int32)[start:],
            np.frombuffer(self._columns, np.int32)[start:],
            np.frombuffer(self._values, np.float32)[start:],
        )

    def matrix(self, height: int, width: int) -> coo_array:
        rows, columns, values = self.since()
        return coo_array((values, (rows, columns)), (height, width))


def sums(keys: Ints, values: Floats, size: int) -> Floats:
    return np.bincount(keys, values, size).astype(np.float64, copy=False)


def known(weights: Floats, keys: Ints) -> Floats:
    """Look up weights. Keys that have come up since the weights were made get 0."""
    found: Floats = weights.take(keys, mode="clip") * (keys < len(weights)) if len(weights) else np.zeros(len(keys))
    return found


def unit(vector: Floats) -> Floats:
    scaled: Floats = vector / (np.sqrt(np.square(vector).sum()) or 1)
    return scaled

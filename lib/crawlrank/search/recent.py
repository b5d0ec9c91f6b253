"""A bounded memory of the postings that queries used lately: a few common words make up most of their cost."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sized
from typing import Generic, TypeVar

Value = TypeVar("Value", bound=Sized)

_MIN_POSTINGS = 1_500_000
_POSTINGS_A_PAGE = 40
_ENTRY_COST = 50
"""What an entry's own objects weigh, in postings."""


def postings_kept(pages: int) -> int:
    """Common words have postings in proportion to the pages, so the room for them grows likewise."""
    return max(_MIN_POSTINGS, _POSTINGS_A_PAGE * pages)


class Recent(Generic[Value]):
    """Least recently used goes first. Values must not be changed, since threads share them."""

    def __init__(self, capacity: int) -> None:
        self._room = capacity
        self._values: OrderedDict[Hashable, Value] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, make: Callable[[], Value]) -> Value:
        with self._lock:
            if key in self._values:
                self._values.move_to_end(key)
                return self._values[key]
        value = make()
        with self._lock:
            if self._values.setdefault(key, value) is value:
                self._room -= len(value) + _ENTRY_COST
            while self._room < 0:
                self._room += len(self._values.popitem(last=False)[1]) + _ENTRY_COST
        return value

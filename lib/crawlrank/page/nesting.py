"""Estimates of what the HTML parser would hold open, made from the tags alone."""

from collections import Counter
from itertools import islice

from crawlrank.page.tree import BLOCK_TAGS

_ELEMENT_BYTES = 200
FORMATTING = frozenset(b"a b big code em font i nobr s small strike strong tt u".split())
BLOCKS = frozenset(tag.encode() for tag in BLOCK_TAGS)
_NEVER_NESTED = frozenset(
    b"area base body br col embed frame head hr html img input link meta p param source wbr".split()
)
_CLOSED_BY_NEXT = {b"dd": b"dt", b"dt": b"dd", b"td": b"th", b"th": b"td"} | {
    name: name for name in (b"a", b"li", b"option", b"tr")
}
_TABLE_PARTS = frozenset(b"table tbody td tfoot th thead tr".split())
_SCOPES = frozenset(b"applet caption foreignobject marquee object table td template th".split())


class Nesting:
    """The open elements, by a rough form of HTML's rules that rather leaves one open than closes it wrongly."""

    _REACH = 16

    def __init__(self) -> None:
        self._open: list[bytes] = []

    def open(self, name: bytes, rest: bytes) -> int:
        if name in _CLOSED_BY_NEXT:
            self.close(name, _CLOSED_BY_NEXT[name], stop_at_lists=True)
        drawn_and_closed = rest.endswith(b"/") and name not in BLOCKS and b"svg" in self._open[-self._REACH :]
        if name not in _NEVER_NESTED and not drawn_and_closed:
            self._open.append(name)
        return len(self._open)

    def close(self, name: bytes, twin: bytes = b"", *, stop_at_lists: bool = False) -> None:
        if self._open and self._open[-1] == name:
            self._open.pop()
            return
        for depth, inner in enumerate(islice(reversed(self._open), self._REACH), 1):
            if inner in (name, twin):
                del self._open[-depth:]
                return
            if name in _TABLE_PARTS:
                shielded = inner == b"table"
            else:
                shielded = inner in _SCOPES or (inner in BLOCKS and (stop_at_lists or name not in BLOCKS))
            if shielded:
                return


class Formatting:
    """The size of the unclosed formatting elements. The parser remembers three of a kind at most, and one link."""

    def __init__(self) -> None:
        self._size = 0
        self._open: dict[bytes, list[bytes]] = {name: [] for name in FORMATTING}
        self._alike: Counter[tuple[bytes, bytes]] = Counter()

    def note(self, name: bytes, attributes: bytes | None) -> int:
        """Take in a start tag, or an end tag if `attributes` is None, and give the new size."""
        if (attributes is None or name == b"a") and self._open[name]:
            closed = self._open[name].pop()
            self._alike[name, closed] -= 1
            self._size -= 1 + len(closed) // _ELEMENT_BYTES
        if attributes is not None and self._alike[name, attributes] < 3:
            self._open[name].append(attributes)
            self._alike[name, attributes] += 1
            self._size += 1 + len(attributes) // _ELEMENT_BYTES
        return self._size

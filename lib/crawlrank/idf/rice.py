"""Rice codes, which are close to the shortest for numbers that fall off geometrically.

The low bits of all numbers come first, then the high parts in unary, so that both halves are array operations.
"""

import numpy as np

from crawlrank.arrays import Ints

_MAX_WIDTH = 40


def encode(numbers: Ints) -> bytes:
    """Pack numbers from 0 up. The first byte is the number of low bits."""
    width = min(range(_MAX_WIDTH), key=lambda width: width * len(numbers) + int((numbers >> width).sum()))
    low = (numbers[:, None] >> np.arange(width)) & 1
    ends = np.cumsum((numbers >> width) + 1)
    high = np.zeros(ends[-1] if len(ends) else 0, dtype=np.uint8)
    high[ends - 1] = 1
    return bytes([width]) + np.packbits(np.concatenate([low.ravel().astype(np.uint8), high])).tobytes()


def decode(data: bytes, count: int) -> Ints:
    """Unpack `count` numbers, or raise ValueError if the bytes hold more or fewer."""
    if not data or data[0] >= _MAX_WIDTH:
        raise ValueError("not a Rice code")
    width, bits = data[0], np.unpackbits(np.frombuffer(data, np.uint8, offset=1))
    ends = np.flatnonzero(bits[count * width :])
    if len(ends) != count:
        raise ValueError("not as many numbers as declared")
    low = bits[: count * width].reshape(count, width) @ (1 << np.arange(width))
    numbers: Ints = (np.diff(ends, prepend=-1) - 1) << width | low
    return numbers

"""How much of each block is in the true text."""

from collections import defaultdict
from collections.abc import Sequence

from training.pages import words

_RUN = 3
_LONG_BLOCK = 8
_MAX_PLACES = 20


def label_blocks(blocks: Sequence[str], truth: str) -> tuple[list[float], list[int]]:
    """Give the share of each block's words that are in `truth`, and their number.

    Each true word is given to one block only: to long blocks first, then to short ones that stand near them. So a
    menu's "Home" is not found in a sentence, nor a table of contents in the headings.
    """
    true_words, split = words(truth), [words(block) for block in blocks]
    places: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for length in range(1, _RUN + 1):
        for start, run in enumerate(zip(*(true_words[skip:] for skip in range(length)), strict=False)):
            places[run].append(start)
    taken = bytearray(len(true_words))
    shares = [0.0] * len(blocks)
    long = [number for number, block in enumerate(split) if len(block) >= _LONG_BLOCK]
    for number in long:
        shares[number] = _take(split[number], true_words, places, taken)
    distances = _distances([share > 0.5 for share in shares])
    for number in sorted(set(range(len(blocks))).difference(long), key=lambda number: (distances[number], number)):
        shares[number] = _take(split[number], true_words, places, taken)
    return shares, [len(block) for block in split]


def _take(block: list[str], truth: list[str], places: dict[tuple[str, ...], list[int]], taken: bytearray) -> float:
    """Match a block by its longest runs of free words, and take those if they are much of it."""
    matches, start, least = [], 0, min(_RUN, len(block))
    while block and start + least <= len(block):
        length, place = 0, 0
        free = [at for at in places.get(tuple(block[start : start + least]), ()) if not taken[at]]
        for at in free[:_MAX_PLACES]:
            reach, limit = 0, min(len(block) - start, len(truth) - at)
            while reach < limit and not taken[at + reach] and truth[at + reach] == block[start + reach]:
                reach += 1
            if reach >= least and reach > length:
                length, place = reach, at
        if length:
            matches.append((place, length))
        start += length or 1
    share = sum(length for _, length in matches) / max(len(block), 1)
    if share < 0.3:
        return 0.0
    for place, length in matches:
        taken[place : place + length] = b"\1" * length
    return share


def _distances(is_main: list[bool]) -> list[int]:
    """Count the blocks from each one to the nearest that is main text."""
    distances = [0 if main else len(is_main) for main in is_main]
    for number in range(1, len(distances)):
        distances[number] = min(distances[number], distances[number - 1] + 1)
    for number in reversed(range(len(distances) - 1)):
        distances[number] = min(distances[number], distances[number + 1] + 1)
    return distances

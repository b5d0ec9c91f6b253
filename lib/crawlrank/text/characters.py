"""The classes of characters that words are made of."""

import unicodedata
from enum import IntEnum
from functools import cache

import numpy as np
import regex

from crawlrank.arrays import Ints

UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]&&[\p{L}\p{M}\p{Nl}]]"
INVISIBLE = r"[\p{Default_Ignorable_Code_Point}--\u200b]"
LETTER = rf"[[\p{{L}}\p{{N}}]--{UNSPACED}]"
MARK = rf"[\p{{M}}--{UNSPACED}]"
SIGN = r"[+#＋＃]"


class Class(IntEnum):
    INVISIBLE = 1
    UNSPACED = 2
    LETTER = 3
    MARK = 4
    SIGN = 5
    SEPARATOR = 6


_classes = regex.compile(f"({INVISIBLE})|({UNSPACED})|({LETTER})|({MARK})|({SIGN})|((?s:.))", regex.V1)


def normalise(run: str) -> str:
    """Give NFKC without case. Folding case can undo NFKC, hence the second pass."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", run).casefold())


def classes_of(code_points: Ints) -> Ints:
    """Give the class of every code point, asking the pattern once for each distinct one."""
    table = np.zeros(int(code_points.max(initial=0)) + 1, dtype=np.uint8)
    table[code_points] = 1
    present = np.flatnonzero(table)
    table[present] = list(map(_class_of, present.tolist()))
    return table[code_points]


@cache
def _class_of(code_point: int) -> int:
    return int(_classes.match(chr(code_point)).lastindex)

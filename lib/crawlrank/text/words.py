"""What a word is, for one text at a time and for whole columns of them.

A word is a run of letters, marks and digits, in NFKC and case-folded; a single letter keeps an ending as in C++ or C#.
Scripts that are written without spaces give overlapping pairs of characters instead.
"""

import string
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from crawlrank.arrays import Ints, ranges
from crawlrank.text.characters import INVISIBLE, LETTER, MARK, SIGN, UNSPACED, Class, classes_of, normalise

MAX_WORD_CHARS = 255
"""A longer word is cut to this length, in pages and queries alike, so it is still found."""

_WITH_ENDING = rf"[a-z](?:\+\+|#(?!{LETTER}))"
# What is kept differs from what is passed over: a long word loses its tail, and pairs overlap.
_KEPT = rf"{_WITH_ENDING}|{LETTER}[{LETTER}{MARK}]{{0,{MAX_WORD_CHARS - 1}}}|{UNSPACED}{{1,2}}"
_PASSED = rf"{_WITH_ENDING}|{LETTER}[{LETTER}{MARK}]*|.(?:{UNSPACED}(?!{UNSPACED}))?"
_words = regex.compile(rf"(?=({_KEPT}))(?:{_PASSED})", regex.V1)
# Runs are found in the text as written, so that a symbol such as ™ ends a word before NFKC turns it into letters.
_runs = regex.compile(rf"[\p{{L}}\p{{N}}\p{{M}}{INVISIBLE}{SIGN}]+", regex.V1)
_invisible = regex.compile(INVISIBLE, regex.V1)
_unspaced = regex.compile(UNSPACED, regex.V1)

_IN_CHUNK = (string.ascii_letters + string.digits + "+#").encode()
_CHUNK_BYTES = bytes(byte if byte > 127 or byte in _IN_CHUNK else ord(" ") for byte in range(256)).lower()


class Span(NamedTuple):
    """A word, and the characters `text[start:end]` that it was read from."""

    word: str
    start: int
    end: int


@dataclass(frozen=True)
class Words:
    """Texts as numbers: text i is `vocabulary[ids[offsets[i]:offsets[i + 1]]]`."""

    vocabulary: pa.StringArray
    ids: Ints
    offsets: Ints


def is_unspaced(word: str) -> bool:
    """Tell whether a word is of a script that is indexed as pairs of characters."""
    return _unspaced.match(word) is not None


def words_of(text: str) -> list[str]:
    """Give the words of one text."""
    words: list[str] = _words.findall(normalise(_invisible.sub("", " ".join(_runs.findall(text)))))
    return words


def word_spans(text: str) -> list[Span]:
    """Give the words of one text with their places in it, for highlighting."""
    spans = []
    for run in _runs.finditer(text):
        written, (start, end) = run[0], run.span()
        if written.isascii() and written.isalnum():
            spans.append(Span(written[:MAX_WORD_CHARS].lower(), start, end))
            continue
        normal = normalise(_invisible.sub("", written))
        for word in _words.finditer(normal):
            # Where normalising changed the length, a word's place is known no better than its run's.
            place = (start + word.start(1), start + word.end(1)) if len(normal) == len(written) else (start, end)
            spans.append(Span(word[1], *place))
    return spans


def split_words(texts: pa.Array | pa.ChunkedArray) -> Words:
    """Give the words of many texts, at most 2 GB in all. A null has none.

    Arrow cuts at ASCII spaces and punctuation; only the distinct chunks that remain are looked at any closer.
    """
    chunks = _chunks(texts)
    encoded = pc.dictionary_encode(chunks.values)
    words, starts, counts = _words_of_chunks(encoded.dictionary)
    chunk_ids = encoded.indices.to_numpy()
    counts = counts[chunk_ids]
    ends = np.concatenate([[0], np.cumsum(counts)])
    ids = words.indices.to_numpy()[ranges(starts[chunk_ids], counts)]
    return Words(words.dictionary, ids, ends[chunks.offsets.to_numpy()])


def _chunks(texts: pa.Array | pa.ChunkedArray) -> pa.ListArray:
    texts = pc.fill_null(texts.cast(pa.string()), "")
    if isinstance(texts, pa.ChunkedArray):
        texts = texts.combine_chunks()
    if not len(texts):
        return pa.array([], pa.list_(pa.string()))
    _, offsets_buffer, data = texts.buffers()
    offsets = np.frombuffer(offsets_buffer, np.int32)[texts.offset : texts.offset + len(texts) + 1]
    spaced = data[int(offsets[0]) : int(offsets[-1])].to_pybytes().translate(_CHUNK_BYTES)
    return pc.ascii_split_whitespace(
        pa.StringArray.from_buffers(len(texts), pa.py_buffer(offsets - offsets[0]), pa.py_buffer(spaced))
    )


def _words_of_chunks(chunks: pa.StringArray) -> tuple[pa.DictionaryArray, Ints, Ints]:
    """Give all the chunks' words, and each chunk's first row and number of rows among them."""
    is_word = pc.and_(pc.ascii_is_alnum(chunks), pc.less_equal(pc.binary_length(chunks), MAX_WORD_CHARS))
    whole = is_word.to_numpy(zero_copy_only=False)
    found, bounds = _words_of_lines(_normal_lines(chunks.filter(pc.invert(is_word)).to_pylist()))
    counts = np.ones(len(chunks), dtype=np.int32)
    counts[~whole] = np.diff(bounds)
    starts = np.cumsum(whole) - 1
    starts[~whole] = whole.sum() + bounds[:-1]
    return pc.dictionary_encode(pa.concat_arrays([chunks.filter(is_word), found])), starts, counts


def _normal_lines(chunks: list[str]) -> str:
    """Give a line for each chunk, with its runs normalised and spaces between them."""
    points = _code_points("\n".join([*chunks, ""]))
    classes = classes_of(points)
    runs = np.where((classes == Class.SEPARATOR) & (points != ord("\n")), ord(" "), points)[classes != Class.INVISIBLE]
    # Line by line, since most lines pass Python's quick check for NFKC and the whole would not.
    return "\n".join(map(normalise, runs.tobytes().decode("utf-32-le").split("\n")))


def _words_of_lines(lines: str) -> tuple[pa.StringArray, Ints]:
    """Give the words of normalised lines, and the row at which each line's words begin and end."""
    text = f" {lines}  "
    points = _code_points(text)
    widths = _word_widths(points)
    starts = np.flatnonzero(widths)
    data = np.frombuffer(text.encode(), np.uint8)
    first_bytes = np.flatnonzero(data & 0xC0 != 0x80)
    sizes = first_bytes[starts + widths[starts]] - first_bytes[starts]
    offsets = np.concatenate([[0], np.cumsum(sizes)])
    words = pa.LargeStringArray.from_buffers(
        len(starts), pa.py_buffer(offsets), pa.py_buffer(data[ranges(first_bytes[starts], sizes)])
    )
    return words.cast(pa.string()), np.searchsorted(starts, np.append(0, np.flatnonzero(points == ord("\n"))))


def _word_widths(points: Ints) -> Ints:
    """Do what `_words` does, on arrays: give the length of the word that starts at each character, or 0."""
    classes = classes_of(points)
    letter, unspaced = classes == Class.LETTER, classes == Class.UNSPACED
    widths = np.zeros(len(points), dtype=np.uint8)
    widths[1:-1] = unspaced[1:-1] * np.where(unspaced[2:], np.uint8(2), ~unspaced[:-2])

    in_word = letter.copy()
    marks = np.flatnonzero(classes == Class.MARK)
    bases = np.maximum.accumulate(np.where(classes[marks - 1] == Class.MARK, 0, marks - 1))
    in_word[marks] = letter[bases]
    starts, ends = (np.flatnonzero(in_word[1:] != in_word[:-1]) + 1).reshape(-1, 2).T
    widths[starts] = np.minimum(ends - starts, MAX_WORD_CHARS)

    single = starts[(ends - starts == 1) & (points[starts] >= ord("a")) & (points[starts] <= ord("z"))]
    widths[single[(points[single + 1] == ord("+")) & (points[single + 2] == ord("+"))]] = 3
    widths[single[(points[single + 1] == ord("#")) & ~letter[single + 2]]] = 2
    return widths


def _code_points(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)

"""What a word is, for one text at a time and for whole columns of them.

A word is a run of letters, marks and digits, in NFKC and case-folded; a single letter keeps an ending as in C++ or C#.
Scripts that are written without spaces give overlapping pairs of characters instead.
"""

import string
import unicodedata
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from crawlrank.arrays import Ints, ranges

MAX_WORD_CHARS = 64
"""A longer word is cut to this length, in pages and queries alike, so it is still found."""

_LETTER = r"[\p{L}\p{N}]"
_UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]&&[\p{L}\p{M}\p{Nl}]]"
_INVISIBLE = r"[\p{Default_Ignorable_Code_Point}--\u200b]"
_RUN = rf"{_LETTER}[{_LETTER}\p{{M}}{_INVISIBLE}+#＋＃]*"
_FIRST = rf"[{_LETTER}--{_UNSPACED}]"
_NEXT = rf"[[{_LETTER}\p{{M}}]--{_UNSPACED}]"
_WITH_ENDING = rf"[a-z](?:\+\+|#(?!{_FIRST}))"
# What is kept differs from what is passed over: a long word loses its tail, and pairs overlap.
_KEPT = rf"\n|{_WITH_ENDING}|{_FIRST}{_NEXT}{{0,{MAX_WORD_CHARS - 1}}}|{_UNSPACED}{{1,2}}"
_PASSED = rf"\n|{_WITH_ENDING}|{_FIRST}{_NEXT}*|.(?:{_UNSPACED}(?!{_UNSPACED}))?"
# Runs are found in the text as written, so that a symbol such as ™ ends a word before NFKC turns it into letters.
_runs = regex.compile(rf"{_RUN}|\n", regex.V1)
_words = regex.compile(rf"(?=({_KEPT}))(?:{_PASSED})", regex.V1)
_invisible = regex.compile(_INVISIBLE, regex.V1)
_unspaced = regex.compile(_UNSPACED, regex.V1)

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
    return _words_and_line_ends(text.replace("\n", " "))


def word_spans(text: str) -> list[Span]:
    """Give the words of one text with their places in it, for highlighting."""
    spans = []
    for run in _runs.finditer(text.replace("\n", " ")):
        written, (start, end) = run[0], run.span()
        if written.isascii() and written.isalnum():
            spans.append(Span(written[:MAX_WORD_CHARS].lower(), start, end))
            continue
        normal = _normalise(written)
        for word in _words.finditer(normal):
            # Where normalising changed the length, a word's place is known no better than its run's.
            place = (start + word.start(1), start + word.end(1)) if len(normal) == len(written) else (start, end)
            spans.append(Span(word[1], *place))
    return spans


def split_words(texts: pa.Array | pa.ChunkedArray) -> Words:
    """Give the words of many texts, at most 2 GB in all. A null has none.

    Arrow cuts at ASCII spaces and punctuation; only the distinct chunks that remain meet the word pattern.
    """
    chunks = _chunks(texts)
    encoded = pc.dictionary_encode(chunks.values)
    words, starts, counts = _words_of_chunks(encoded.dictionary)
    chunk_ids = encoded.indices.to_numpy()
    counts = counts[chunk_ids]
    ends = np.concatenate([[0], np.cumsum(counts)])
    ids = words.indices.to_numpy()[ranges(starts[chunk_ids], counts)]
    return Words(words.dictionary, ids, ends[chunks.offsets.to_numpy()])


def _normalise(text: str) -> str:
    folded = unicodedata.normalize("NFKC", _invisible.sub("", text)).casefold()
    return unicodedata.normalize("NFKC", folded)


def _words_and_line_ends(text: str) -> list[str]:
    words: list[str] = _words.findall(_normalise(" ".join(_runs.findall(text))))
    return words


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
    others = chunks.filter(pc.invert(is_word)).to_pylist()
    found = pa.array(_words_and_line_ends("\n".join([*others, ""])), pa.string())
    is_end = pc.equal(found, "\n")
    ends = np.flatnonzero(is_end.to_numpy(zero_copy_only=False)) - np.arange(len(others))
    whole = is_word.to_numpy(zero_copy_only=False)
    counts = np.ones(len(chunks), dtype=np.int32)
    counts[~whole] = np.diff(ends, prepend=0)
    starts = np.cumsum(whole) - 1
    starts[~whole] = whole.sum() + ends - counts[~whole]
    words = pa.concat_arrays([chunks.filter(is_word), found.filter(pc.invert(is_end))])
    return pc.dictionary_encode(words), starts, counts

"""Text as it is stored: single spaces, and no control or invisible characters."""

import re

# Ends a line. The HTML parser never leaves a NUL in text, so no page can hold one of its own.
BREAK = "\0"

# A list of words takes twenty times the memory of their text, so a longer line is tidied in halves.
_PIECE_LENGTH = 1 << 20
_SPACES = re.compile("  +")
# Control codes that are not white space, soft hyphens, zero-width and direction marks, and non-characters.
_UNWANTED = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069"
    "\ud800-\udfff\ufdd0-\ufdef\ufeff\ufffe\uffff]"
)


def tidy(text: str) -> str:
    """Make one clean line of `text`."""
    if len(text) > _PIECE_LENGTH and (cut := text.find(" ", len(text) // 2, len(text) * 3 // 4)) > 0:
        return f"{tidy(text[:cut])} {tidy(text[cut:])}".strip()
    line = " ".join(text.split())
    return line if line.isprintable() else " ".join(_UNWANTED.sub("", line).split())


def tidy_lines(text: str) -> list[str]:
    """Cut `text` at each `BREAK` into clean lines, none of them empty."""
    text = BREAK.join(filter(None, map(str.strip, text.split(BREAK))))
    text = _SPACES.sub(" ", text.replace("\n", " ").replace("\t", " ").replace("\xa0", " "))
    lines = text.split(BREAK) if text else []
    if all(map(str.isprintable, lines)):
        return lines
    return list(filter(None, [line if line.isprintable() else tidy(line) for line in lines]))


def shorten(line: str, limit: int) -> str:
    """Cut `line` to `limit` characters, between words if it has any."""
    return line if len(line) <= limit else line[: limit + 1].rsplit(" ", 1)[0][:limit]

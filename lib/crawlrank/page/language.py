"""The language of a page."""

import re

import pycld2

_SAMPLE_LENGTH = 900
# A declaration is overruled only by this many bytes of letters, with less than this share in the declared language.
_MIN_EVIDENCE = 100
_MIN_PERCENT = 20
_MIN_MIXED_PERCENT = 35

# Withdrawn codes, which pages still declare and the detector still gives. Bokmål is what "no" nearly always means.
_CURRENT_CODE = {"iw": "he", "jw": "jv", "in": "id", "ji": "yi", "mo": "ro", "nb": "no"}
_TAG = re.compile(r"\s*+([a-z]{2})(?:[-_][\w-]*+)?\s*+", re.ASCII)
_DETECTABLE = frozenset(
    _CURRENT_CODE.get(code, code) for name, code in pycld2.LANGUAGES if name in pycld2.DETECTED_LANGUAGES
)
# The detector's table lacks these codes of ISO 639-1.
_OTHER_CODES = "ae an av bm ce ch cr cu cv ff ho hz ii io ki kj kr kv li lu mh nd ng nv oj pi sc se ty wa"
_KNOWN = frozenset([*(code for _, code in pycld2.LANGUAGES), *_CURRENT_CODE.values(), *_OTHER_CODES.split()])


def language_of(text: str, *declarations: str | None) -> str | None:
    """Give an ISO 639-1 code: the first valid declaration, unless the text is plainly in another language."""
    declared = next(filter(None, map(_code, declarations)), None)
    if declared and declared not in _DETECTABLE:
        return declared
    try:
        reliable, letters, found = pycld2.detect(_sample(text), isPlainText=True, hintLanguage=declared)
    except pycld2.error:
        return declared
    shares = {_code(code): percent for _, code, percent, _ in found if percent}
    if declared and (not reliable or letters < _MIN_EVIDENCE or shares.get(declared, 0) >= _MIN_PERCENT):
        return declared
    # Where languages mix, English is mostly there as commands, names and quotations.
    present = [code for code, percent in shares.items() if code and percent >= _MIN_MIXED_PERCENT]
    return min(present, key=lambda code: code == "en") if present else declared


def _sample(text: str) -> str:
    """Take the start, the middle and a late part, since any one of them may be code, a table or a quotation."""
    if len(text) <= _SAMPLE_LENGTH:
        return text
    step, piece = len(text) // 3, _SAMPLE_LENGTH // 3
    return " ".join(text[start : start + piece] for start in (0, step, 2 * step))


def _code(tag: str | None) -> str | None:
    found = _TAG.fullmatch(tag.lower()) if tag else None
    code = _CURRENT_CODE.get(found[1], found[1]) if found else None
    return code if code in _KNOWN else None

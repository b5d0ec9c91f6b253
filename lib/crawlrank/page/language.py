"""The language of a page."""

import re

import pycld2

_SAMPLE_LENGTH = 1200
# The detector's own codes, and withdrawn ones that pages still declare.
_CURRENT_CODE = {"iw": "he", "jw": "jv", "in": "id", "ji": "yi", "mo": "ro", "nb": "no"}
_KNOWN = frozenset(_CURRENT_CODE.get(code, code) for _, code in pycld2.LANGUAGES if len(code) == 2)
_TAG = re.compile(r"\s*([a-z]{2})(?:[-_][\w-]*)?\s*", re.ASCII)


def language_of(text: str, *declarations: str | None) -> str | None:
    """Give an ISO 639-1 code: the first valid declaration, unless the text is plainly in another language."""
    declared = next(filter(None, map(_code, declarations)), None)
    try:
        reliable, _, found = pycld2.detect(text[:_SAMPLE_LENGTH], isPlainText=True)
    except pycld2.error:
        return declared
    return (_code(found[0][1]) if reliable else None) or declared


def _code(tag: str | None) -> str | None:
    found = _TAG.fullmatch((tag or "").lower())
    code = _CURRENT_CODE.get(found[1], found[1]) if found else None
    return code if code in _KNOWN else None

"""Bounds on markup that would cost the HTML parser minutes or gigabytes.

The parser's time grows with tags times depth and with the square of a tag's attributes, and it copies every
unclosed formatting element into each later paragraph. A few byte counts clear nearly all pages. The rest are
inspected tag by tag, and one that is past a limit loses its structure but keeps its text and links.
"""

import re
from itertools import islice

from crawlrank.page.nesting import BLOCKS, FORMATTING, Formatting, Nesting

Trimmed = list[tuple[str, str]]

MAX_TAGS = 500_000
MAX_LINES = 1_000_000
MAX_DEPTH = 2_000
MAX_TAG_ATTRIBUTES = 1_000
MAX_PAGE_ATTRIBUTES = 1_000_000
MAX_NAMES = 20_000
MAX_COPIES = 3_000_000

_HARMLESS_TAGS = 20_000
_HARMLESS_BYTES = 512_000
_HARMLESS_TAG_BYTES = 8_000
_MERGED_WEIGHT = 100

_ATTRIBUTE = re.compile(rb"""[^\s/>][^\s/>=]*+(?:\s*+=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))?+""")
_NAME_AND_ATTRIBUTES = rb"([a-zA-Z][^\s/>]*+)((?:[\s/]++|" + _ATTRIBUTE.pattern + rb")*+)>?"
_TAG = re.compile(b"</?" + _NAME_AND_ATTRIBUTES)
_TOKEN = re.compile(
    rb"<(?:!--(?:-?>|.*?(?:--!?>|\Z))|(script|style)[\s>].*?(?:</\1[^>]*+>?|\Z)|[!?][^>]*+>?"
    rb"|(/?)" + _NAME_AND_ATTRIBUTES + b"|)",
    re.IGNORECASE | re.DOTALL,
)
# An element that holds only text and has few attributes costs nothing. Two passes leave a fraction to inspect.
_LEAF = re.compile(
    rb"<(a|span|td|li|p|code|b|i|em|strong|font|div|option|th|dt|dd)"
    rb"""(?:\s(?:class|href|id|style|title|align|value|size)=(?:"[^"<]{0,999}+"|'[^'<]{0,999}+'|\w++)){0,4}+>[^<]*+</\1>"""
)
_STYLED = re.compile(rb"<(?:b|big|body|code|em|font|html|i|nobr|s|small|strike|strong|tt|u)[\s/][^<>]*", re.IGNORECASE)
_KEPT_TAGS = frozenset(b"a area base frame meta title".split())
_KEPT_ATTRIBUTE = re.compile(rb"(?:href|src|rel|alt|name|content|http-equiv)\s*=", re.IGNORECASE)


def bounded_text(text: str, trimmed: Trimmed) -> str:
    """Cut text that has too many lines."""
    if len(text) <= MAX_LINES:
        return text
    last_end = next(islice(re.finditer(r"\r\n?|\n", text), MAX_LINES - 1, None), None)
    if last_end and last_end.end() < len(text):
        trimmed.append(("too_many_lines", f"Only the first {MAX_LINES:,} lines were read."))
        return text[: last_end.start()]
    return text


def bounded_markup(html: bytes, trimmed: Trimmed) -> bytes:
    """Give markup that is safe to parse: `html` itself, unless it is past a limit."""
    tags = html.count(b"<")
    if tags > MAX_TAGS:
        trimmed.append(("too_many_tags", f"Only the first {MAX_TAGS:,} of {tags:,} tags were read."))
        html = html[: next(islice(re.finditer(b"<", html), MAX_TAGS, None)).start()]
    if _is_harmless(html, tags) or (excess := _first_excess(html, min(tags, MAX_TAGS))) is None:
        return html
    trimmed.append((excess[0], f"{excess[1]}, so the page was read without its structure."))
    return _TOKEN.sub(_flattened, html)


def _is_harmless(html: bytes, tags: int) -> bool:
    if tags > _HARMLESS_TAGS or len(html) > _HARMLESS_BYTES:
        return False
    for offset in range(_HARMLESS_TAG_BYTES, len(html), _HARMLESS_TAG_BYTES):
        tag = _TAG.match(html, max(html.rfind(b"<", 0, offset), 0))
        name, rest = tag.groups() if tag else (b"", b"")
        if len(rest) > _HARMLESS_TAG_BYTES and (
            name.lower() in FORMATTING or _attribute_names(rest)[MAX_TAG_ATTRIBUTES:]
        ):
            return False
    return tags * tags < 2 * MAX_COPIES or len(set(_STYLED.findall(html))) * tags < MAX_COPIES


def _first_excess(html: bytes, tags: int) -> tuple[str, str] | None:
    nesting, formatting = Nesting(), Formatting()
    names: set[bytes] = set()
    attributes = 0
    for token in _TOKEN.finditer(_LEAF.sub(b"", _LEAF.sub(b"", html))):
        _, closing, name, rest = token.groups()
        if not name:
            continue
        names.add(name := name.lower())
        if rest:
            names.update(found := _attribute_names(rest))
            # Every <html> and <body> adds its attributes to the same element, so theirs weigh more.
            attributes += len(found) * (_MERGED_WEIGHT if name in (b"html", b"body") else 1)
            if len(found) > MAX_TAG_ATTRIBUTES or attributes > MAX_PAGE_ATTRIBUTES:
                return "too_many_attributes", "A tag or the page has too many attributes"
        if len(names) > MAX_NAMES:
            return "too_many_tags", f"Tags and attributes have over {MAX_NAMES:,} different names"
        if closing:
            nesting.close(name)
        elif nesting.open(name, rest) > MAX_DEPTH:
            return "too_deep", f"Elements nest more than {MAX_DEPTH:,} deep"
        if name in FORMATTING and formatting.note(name, None if closing else rest) * tags > MAX_COPIES:
            return "too_deep", "Too many formatting elements are never closed"
    return None


def _attribute_names(attributes: bytes) -> list[bytes]:
    """List a tag's attributes, up to the first one past the limit."""
    return [found[0].partition(b"=")[0] for found in islice(_ATTRIBUTE.finditer(attributes), MAX_TAG_ATTRIBUTES + 1)]


def _flattened(token: re.Match[bytes]) -> bytes:
    _, closing, name, rest = token.groups()
    if not name:
        return b"&lt;" if token[0] == b"<" else b""
    if name.lower() not in _KEPT_TAGS:
        return b"<br>" if name.lower() in BLOCKS else b""
    attributes = islice(_ATTRIBUTE.finditer(rest), MAX_TAG_ATTRIBUTES)
    return b"<%b%b %b>" % (
        closing,
        name,
        b" ".join(found[0] for found in attributes if _KEPT_ATTRIBUTE.match(found[0])),
    )

"""What a page's JSON-LD says about the page itself, as opposed to its comments, its author or a thing it reviews."""

import html
import json
import re
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

_PROPERTIES = ("datePublished", "dateCreated", "uploadDate", "dateModified", "articleBody")
_ANY_PROPERTY = re.compile("|".join(_PROPERTIES))
_DATE_IN_BROKEN_JSON = re.compile(r'"(datePublished|dateModified)"\s*:\s*"([^"]{8,40})"')
# Only these keys lead from a description of the page to a further one.
_WAYS_IN = ("@graph", "mainEntity", "mainEntityOfPage")
_ARTICLE = re.compile("Article|Posting|Review|Recipe|Question|Report|HowTo|Episode", re.IGNORECASE)
_PAGE = re.compile("Page|Blog|CreativeWork|Guide|Dataset|^None$", re.IGNORECASE)


def read_linked_data(scripts: Sequence[str]) -> dict[str, str]:
    """Give the dates and the body, by their names in schema.org: an article's before those of the page around it."""
    found: list[tuple[int, str, str]] = []
    for script in filter(_ANY_PROPERTY.search, scripts):
        try:
            data = json.loads(script, strict=False)
        except (ValueError, RecursionError):
            found += [(2, name, value) for name, value in _DATE_IN_BROKEN_JSON.findall(html.unescape(script))]
            continue
        for thing in _things(data):
            kind = str(thing.get("@type"))
            if _ARTICLE.search(kind) or _PAGE.search(kind):
                rank = 0 if _ARTICLE.search(kind) else 1
                found += [(rank, name, thing[name]) for name in _PROPERTIES if isinstance(thing.get(name), str)]
    properties: dict[str, str] = {}
    for _, name, value in sorted(found, key=lambda each: each[0]):
        if value:
            # Templates escape these strings as if they were HTML.
            properties.setdefault(name, html.unescape(value))
    return properties


def _things(data: Any) -> Iterator[dict[str, Any]]:
    waiting = deque([data])
    while waiting:
        thing = waiting.popleft()
        if isinstance(thing, list):
            waiting.extend(thing)
        elif isinstance(thing, dict):
            yield thing
            waiting.extend(thing[key] for key in _WAYS_IN if key in thing)

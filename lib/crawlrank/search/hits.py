"""From ranked pages to what a user sees of them."""

from collections.abc import Mapping

import numpy as np

from crawlrank.arrays import Floats, Ints
from crawlrank.search.collection import Collection
from crawlrank.search.results import Hit, PageRef, ScorePart
from crawlrank.search.snippets import Snippet

MAX_SIMILAR = 100


def page_ref(collection: Collection, page: int) -> PageRef:
    shard, ordinal = collection.home(page)
    title = shard.value("title", ordinal) or ""
    return PageRef(page_id=shard.page_ids.item(ordinal), url=shard.url(ordinal), title=title)


def page_refs(collection: Collection, pages: Ints, limit: int) -> tuple[PageRef, ...]:
    """Name up to `limit` pages, the same ones for any sharding, in the order of their URLs."""
    if not len(pages):
        return ()
    chosen = pages[np.argsort(collection.page_ids[pages])[:limit]]
    return tuple(sorted((page_ref(collection, page) for page in chosen.tolist()), key=lambda ref: ref.url))


def make_hit(
    collection: Collection, page: int, score: float, snippet: Snippet, similar: Ints, parts: Mapping[str, float]
) -> Hit:
    return Hit(
        **vars(page_ref(collection, page)),
        score=score,
        captured_at=collection.value("captured_at", page),
        snippet=snippet.text,
        highlights=snippet.highlights,
        similar=page_refs(collection, similar, MAX_SIMILAR),
        similar_total=len(similar),
        explanation=tuple(ScorePart(name=name, score=value) for name, value in parts.items() if value),
    )


def parts_of(explained: Mapping[str, Floats], row: int) -> dict[str, float]:
    """Give one page's parts, the largest first."""
    return dict(sorted(((name, values.item(row)) for name, values in explained.items()), key=lambda part: -part[1]))

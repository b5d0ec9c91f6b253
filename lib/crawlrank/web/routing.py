"""What the routes of the API and of the pages share."""

from collections.abc import AsyncIterator
from typing import Annotated, TypeVar

import pyarrow as pa
from fastapi import Depends, HTTPException, Request

from crawlrank.search.topics import TopicCommunity
from crawlrank.web.answers import CommunityView, Page
from crawlrank.web.backend import Backend
from crawlrank.web.parameters import TopicParameters

T = TypeVar("T")


async def _backend(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    return backend


async def _backend_in_turn(request: Request) -> AsyncIterator[Backend]:
    async with request.app.state.scans:
        yield request.app.state.backend
        pa.default_memory_pool().release_unused()


AtOnce = Annotated[Backend, Depends(_backend)]
InTurn = Annotated[Backend, Depends(_backend_in_turn, scope="function")]
"""For routes that scan tables. They queue without holding a thread, so they neither pile up memory nor stall search."""


def page_of(backend: Backend, page_id: int) -> Page:
    return _found(backend.page(page_id), "The corpus has no page with this id.")


def community_of(backend: Backend, number: int, limit: int) -> CommunityView:
    return _found(backend.community(number, limit), "There is no such community. Numbers hold for one build only.")


def topic_of(backend: Backend, asked: TopicParameters) -> TopicCommunity:
    if asked.id is None:
        return backend.find_topic(asked.q, asked.limit)
    return _found(backend.given_topic(asked.id, asked.limit), "The corpus was built with no topic of this id.")


def _found(answer: T | None, otherwise: str) -> T:
    if answer is None:
        raise HTTPException(404, otherwise)
    return answer

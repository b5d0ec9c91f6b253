"""Calls to shard servers, each within a deadline and a size."""

import asyncio
import threading
from collections.abc import Callable, Coroutine, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, TypeVar
from urllib.parse import urlsplit

import aiohttp
from pydantic import BaseModel, ValidationError

from crawlrank.errors import CrawlrankError
from crawlrank.remote.access import VARIABLE, authorization
from crawlrank.remote.messages import MAX_CALL_BYTES, MAX_REPLY_BYTES, OTHER_BUILD, PREFIX
from crawlrank.remote.shard_server import OtherBuildError

T = TypeVar("T")

MAX_JOBS = 256
"""For each request. With more, replies would queue in the front end until their servers seemed too slow."""

_IDLE_SECONDS = 3
"""Less than a server keeps a connection open, so that no call is sent into one that is being closed."""


class NoAnswerError(Exception):
    """A server gave no usable answer. The message follows its address in a sentence."""


class MismatchError(NoAnswerError):
    """Waiting will not help: the server or the front end is set up wrongly."""


class _Refusal(BaseModel):
    detail: str


def server_address(url: str) -> str:
    """Check an address as the user gave it. It is shown to searchers, so it must hold no secret."""
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or any(mark in url for mark in "@?# "):
        raise CrawlrankError(
            f"--shard-server takes an address such as http://10.0.0.5:8100, and a token goes in {VARIABLE}."
        )
    return url.rstrip("/")


class Client:
    """Threads may share a client. It takes no proxy from the environment, and follows no redirect."""

    def __init__(self, loop: asyncio.AbstractEventLoop, session: aiohttp.ClientSession) -> None:
        self._loop, self._session = loop, session

    @contextmanager
    def started(self, jobs: Iterable[Callable[[], Coroutine[Any, Any, T]]]) -> Iterator[list[Future[T]]]:
        """Run jobs side by side in the client's one thread, and cancel those that are not done on leaving."""
        room = asyncio.Semaphore(MAX_JOBS)

        async def in_turn(job: Callable[[], Coroutine[Any, Any, T]]) -> T:
            async with room:
                return await job()

        futures = [asyncio.run_coroutine_threadsafe(in_turn(job), self._loop) for job in jobs]
        try:
            yield futures
        finally:
            for future in futures:
                future.cancel()

    def results(self, jobs: Iterable[Callable[[], Coroutine[Any, Any, T]]]) -> list[T]:
        with self.started(jobs) as futures:
            return [future.result() for future in futures]

    async def call(self, server: str, name: str, body: bytes, read: Callable[[bytes], T], seconds: float) -> T:
        """For use in a job. The seconds cover all from connecting to the reply's last byte."""
        if len(body) > MAX_CALL_BYTES:
            raise MismatchError(f"cannot be sent a call of more than {MAX_CALL_BYTES:,} bytes")
        try:
            status, reply = await self._post(server + PREFIX + name, body, seconds)
            if status == 200:
                return read(reply)
            raise _error_for(status, reply)
        except TimeoutError:
            raise NoAnswerError("did not answer in time") from None
        except (aiohttp.ClientError, OSError):
            raise NoAnswerError("cannot be reached") from None
        except ValidationError:
            raise MismatchError("is not a shard server of this version of crawlrank") from None

    async def _post(self, url: str, body: bytes, seconds: float) -> tuple[int, bytes]:
        reply = bytearray()
        async with (
            asyncio.timeout(seconds),
            self._session.post(url, data=body, allow_redirects=False) as response,
        ):
            async for chunk in response.content.iter_any():
                reply += chunk
                if len(reply) > MAX_REPLY_BYTES:
                    raise NoAnswerError(f"sent more than {MAX_REPLY_BYTES:,} bytes")
        return response.status, bytes(reply)


@contextmanager
def open_client(token: str | None) -> Iterator[Client]:
    async def open_session() -> aiohttp.ClientSession:
        headers = {"Content-Type": "application/json", "Accept-Encoding": "identity"}
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=_IDLE_SECONDS),
            headers=headers | ({"Authorization": authorization(token)} if token else {}),
            timeout=aiohttp.ClientTimeout(),
            auto_decompress=False,
        )

    async def close(session: aiohttp.ClientSession) -> None:
        """End the calls that are still out, or their threads would wait for ever."""
        await session.close()
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()}, return_exceptions=True)

    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    session = _run(open_session(), loop)
    try:
        yield Client(loop, session)
    finally:
        _run(close(session), loop)
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


def _run(work: Coroutine[Any, Any, T], loop: asyncio.AbstractEventLoop) -> T:
    return asyncio.run_coroutine_threadsafe(work, loop).result()


def _error_for(status: int, reply: bytes) -> Exception:
    if status == 400:
        return CrawlrankError(_Refusal.model_validate_json(reply).detail)
    if status == 401:
        return MismatchError(f"needs its token: set {VARIABLE} here as it is set there")
    if status in (404, 405, 422):
        return MismatchError("is not a shard server of this version of crawlrank")
    return OtherBuildError() if status == OTHER_BUILD else NoAnswerError(f"answered with status {status}")

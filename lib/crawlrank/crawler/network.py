"""Fetching over HTTP."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version

import aiohttp
from yarl import URL

from crawlrank.crawler.addresses import PrivateAddressError, public_socket
from crawlrank.crawler.outcomes import Outcome, UnfetchedError
from crawlrank.crawler.response import Response, kind_of
from crawlrank.settings.crawl import CrawlSettings

_GLANCE_BYTES = 1 << 16
"""How much is kept of a body that is no page."""
_MAX_HEADER_BYTES = 1 << 15
_KEEP_ALIVE_SECONDS = 3


@cache
def software() -> str:
    return f"crawlrank/{version('crawlrank')}"


def user_agent(contact: str | None) -> str:
    return f"{software()} (+{contact})" if contact else software()


@dataclass(frozen=True)
class Network:
    session: aiohttp.ClientSession
    timeout: float
    is_live = True

    async def fetch(self, url: str, headers: Mapping[str, str], max_bytes: int) -> Response:
        try:
            async with asyncio.timeout(self.timeout):
                return await self._exchange(url, headers, max_bytes)
        except TimeoutError:
            raise UnfetchedError(Outcome.TIMEOUT, f"no whole response in {self.timeout:g} s") from None
        except (aiohttp.ClientError, OSError, ValueError) as error:
            if isinstance(getattr(error, "os_error", None), PrivateAddressError):
                raise UnfetchedError(
                    Outcome.PRIVATE, "its address is not public, which needs --allow-private"
                ) from None
            raise UnfetchedError(Outcome.FAILED, " ".join(str(error).split())[:300] or type(error).__name__) from None

    async def _exchange(self, url: str, headers: Mapping[str, str], max_bytes: int) -> Response:
        time = datetime.now(UTC)
        async with self.session.get(URL(url, encoded=True), headers=headers, allow_redirects=False) as answer:
            head, payload, glanced = _head_of(answer), bytearray(), False
            async for piece in answer.content.iter_any():
                payload += piece
                if len(payload) > _GLANCE_BYTES and not glanced:
                    glanced = True
                    if answer.url.path != "/robots.txt" and not kind_of(
                        Response(url, time, head, bytes(payload)).record
                    ):
                        max_bytes = min(max_bytes, _GLANCE_BYTES)
                if len(payload) > max_bytes:
                    break
            truncated = len(payload) > max_bytes
            return Response(url, time, head, bytes(payload[:max_bytes]), truncated, _request_of(answer))


@asynccontextmanager
async def open_network(settings: CrawlSettings, allow_private: bool) -> AsyncIterator[Network]:
    # Names are looked up in threads, and a few dead name servers would hold up all of the default ones.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(settings.connections))
    connector = aiohttp.TCPConnector(
        limit=0, keepalive_timeout=_KEEP_ALIVE_SECONDS, socket_factory=None if allow_private else public_socket
    )
    headers = {
        "User-Agent": user_agent(settings.contact),
        "Accept": "text/html, application/xhtml+xml, text/plain;q=0.8, */*;q=0.1",
        "Accept-Encoding": "gzip, br",
    }
    async with aiohttp.ClientSession(
        connector=connector,
        headers=headers,
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(),
        auto_decompress=False,
        max_field_size=_MAX_HEADER_BYTES,
    ) as session:
        yield Network(session, settings.timeout)


def _head_of(answer: aiohttp.ClientResponse) -> bytes:
    major, minor = answer.version or aiohttp.HttpVersion11
    lines = [f"HTTP/{major}.{minor} {answer.status} {answer.reason or ''}".encode(errors="surrogateescape")]
    for name, value in answer.raw_headers:
        # aiohttp has joined the chunks, and a reader that believed this header would look for them.
        lines.append(b"%b%b: %b" % (b"X-Crawler-" * (name.lower() == b"transfer-encoding"), name, value))
    return b"\r\n".join([*lines, b"", b""])


def _request_of(answer: aiohttp.ClientResponse) -> bytes:
    sent = answer.request_info
    lines = [f"GET {sent.url.raw_path_qs} HTTP/1.1", *(f"{name}: {value}" for name, value in sent.headers.items())]
    return "\r\n".join([*lines, "", ""]).encode(errors="surrogateescape")

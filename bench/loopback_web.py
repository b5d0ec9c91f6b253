"""A made-up web of 50 hosts on loopback addresses, which notes when each page was asked for."""

import asyncio
import random
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate
from typing import cast

HOSTS = 50

_PAGES_PER_HOST = 4_000
_PARAGRAPHS, _WORDS_PER_PARAGRAPH, _LINKS_PER_PARAGRAPH = 10, 80, 3
_LOCAL_SHARE = 0.7
_VOCABULARY = 30_000
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


class Web:
    """Each page has 800 words, drawn by Zipf's law, and 30 links within its sentences."""

    def __init__(self, origins: list[str]) -> None:
        self.origins = origins
        self.asked_at: list[float] = []
        draw = random.Random(0)
        self.words = ["".join(draw.choices(_SYLLABLES, k=draw.randint(2, 4))) for _ in range(_VOCABULARY)]
        weights = list(accumulate(1 / rank for rank in range(1, _VOCABULARY + 1)))
        length = _WORDS_PER_PARAGRAPH // _LINKS_PER_PARAGRAPH
        self._sentences = [" ".join(draw.choices(self.words, cum_weights=weights, k=length)) for _ in range(50_000)]

    def answer(self, origin: str, path: str) -> bytes:
        if path == "/robots.txt":
            mime, body = "text/plain", "User-agent: *\nDisallow: /private/\n"
        else:
            self.asked_at.append(time.perf_counter())
            mime, body = "text/html; charset=utf-8", self._page(origin, path)
        return f"HTTP/1.1 200 OK\r\nContent-Type: {mime}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()

    def _page(self, origin: str, path: str) -> str:
        draw = random.Random(origin.rpartition(":")[0] + path)

        def sentence() -> str:
            host = "" if draw.random() < _LOCAL_SHARE else draw.choice(self.origins)
            name = self.words[number := draw.randrange(_PAGES_PER_HOST)]
            return f'{draw.choice(self._sentences)} <a href="{host}/pages/{number}-{name}">{name}</a>.'

        body = "".join(
            f"<p>{' '.join(sentence() for _ in range(_LINKS_PER_PARAGRAPH))}</p>" for _ in range(_PARAGRAPHS)
        )
        return f"<!doctype html><html><head><title>{draw.choice(self.words)}</title></head><body>{body}</body></html>"


class _Connection(asyncio.Protocol):
    """As little of HTTP as will do, so that the server takes little of the machine."""

    def __init__(self, web: Web) -> None:
        self._web, self._unread = web, b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._origin = "http://{}:{}".format(*transport.get_extra_info("sockname"))

    def data_received(self, data: bytes) -> None:
        *requests, self._unread = (self._unread + data).split(b"\r\n\r\n")
        for request in requests:
            self._transport.write(self._web.answer(self._origin, request.split(b" ", 2)[1].decode()))


@contextmanager
def serve_web() -> Iterator[Web]:
    listeners = [socket.create_server((f"127.0.1.{number}", 0)) for number in range(1, HOSTS + 1)]
    web = Web(["http://{}:{}".format(*listener.getsockname()) for listener in listeners])
    loop = asyncio.new_event_loop()
    servers = [loop.run_until_complete(loop.create_server(lambda: _Connection(web), sock=each)) for each in listeners]
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    try:
        yield web
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        for server in servers:
            server.close()
        loop.close()

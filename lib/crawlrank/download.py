"""A file on a web server, read like a local one: one streamed range request for each stretch that is read."""

import errno
import io
import logging
import re
from functools import cache
from typing import TYPE_CHECKING, BinaryIO
from urllib.parse import unquote
from urllib.request import getproxies, proxy_bypass

import urllib3
from urllib3.exceptions import HTTPError, MaxRetryError

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

#: Waits of 0, 2, 4, 8, 16 and 32 seconds, or what Retry-After asks for, up to a minute.
RETRY = urllib3.Retry(
    total=6, backoff_factor=1, backoff_jitter=0.5, retry_after_max=60, status_forcelist=(408, 429, 500, 502, 503, 504)
).new(connect=3, other=0)
_TIMEOUT = urllib3.Timeout(connect=15, read=60)
# Reading on is cheaper than a new request for a gap this small.
_SKIP_BYTES = 1 << 20
_CONTENT_RANGE = re.compile(r"bytes (\d+)-\d+/(\d+)")


class WebFile(io.RawIOBase):
    """Its errors are OSErrors that never quote the URL, whose query may be a signature."""

    size: int
    #: The server's name for this content: its ETag, or else its date.
    version: str
    #: Without ranges, every seek backwards starts the download again.
    has_ranges: bool

    def __init__(self, scheme: str, credentials: str, path: str, query: str) -> None:
        self._response: urllib3.BaseHTTPResponse | None = None
        self._url = f"{scheme}://{path}{'?' if query else ''}{query}"
        self._headers = urllib3.make_headers(user_agent="crawlrank", basic_auth=unquote(credentials) or None)
        self._pool = _pool(None if proxy_bypass(path.partition("/")[0]) else getproxies().get(scheme))
        self._position = self._streamed = 0
        self.size, self.version, self.has_ranges = self._request()

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(offset + (0, self._position, self.size)[whence], 0)
        return self._position

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view, retry = memoryview(buffer), RETRY
        while self._position < self.size and len(view):
            try:
                data = self._read(len(view))
            except HTTPError as error:
                self._hang_up()
                try:
                    retry = retry.increment("GET", error=urllib3.exceptions.ProtocolError(error))
                except MaxRetryError:
                    raise OSError("the server keeps breaking off the download") from None
                retry.sleep()
            else:
                view[: len(data)] = data
                self._position += len(data)
                return len(data)
        return 0

    def close(self) -> None:
        self._hang_up()
        super().close()

    def _read(self, count: int) -> bytes:
        while True:
            gap = self._position - self._streamed
            if self._response is None or gap < 0 or (gap > _SKIP_BYTES and self.has_ranges):
                if self._request()[:2] != (self.size, self.version):
                    raise OSError("it changed while it was being read")
                gap = self._position - self._streamed
            data = self._response.read(min(gap, _SKIP_BYTES) or count) if self._response else b""
            if not data:
                raise HTTPError("the response ended early")
            self._streamed += len(data)
            if not gap:
                return data

    def _request(self) -> tuple[int, str, bool]:
        """Start streaming from the position, or from as near before it as the server will."""
        self._hang_up()
        headers = self._headers | {"Range": f"bytes={self._position}-", "Accept-Encoding": "identity"}
        try:
            response = self._response = self._pool.request(
                "GET", self._url, headers=headers, retries=RETRY, preload_content=False, decode_content=False
            )
        except MaxRetryError as error:
            raise OSError(f"the server gives no answer ({_without_query(str(error.reason))})") from None
        except HTTPError:
            raise OSError("it is no valid address") from None
        version = response.headers.get("ETag") or response.headers.get("Last-Modified", "")
        ranged = _CONTENT_RANGE.fullmatch(response.headers.get("Content-Range", ""))
        if response.status == 206 and ranged and int(ranged[1]) <= self._position:
            self._streamed = int(ranged[1])
            return int(ranged[2]), version, True
        length = response.headers.get("Content-Length", "")
        if response.status == 200 and length.isdecimal():
            self._streamed = 0
            return int(length), version, False
        self._hang_up()
        if response.status == 416:  # Only an empty file has no byte 0.
            return 0, version, True
        if response.status in (404, 410):
            raise FileNotFoundError(errno.ENOENT, f"the server answers {response.status}")
        raise OSError(
            "the server does not say its size" if response.status == 200 else f"the server answers {response.status}"
        )

    def _hang_up(self) -> None:
        if self._response:
            self._response.close()
            self._response.release_conn()
            self._response = None


def open_url(scheme: str, credentials: str, path: str, query: str) -> BinaryIO:
    return io.BufferedReader(WebFile(scheme, credentials, path, query))


@cache
def _pool(proxy: str | None) -> urllib3.PoolManager:
    # urllib3 logs the URLs that it retries.
    for name in ("connectionpool", "poolmanager", "util.retry"):
        logging.getLogger(f"urllib3.{name}").addFilter(_hide_query)
    return urllib3.ProxyManager(proxy, timeout=_TIMEOUT) if proxy else urllib3.PoolManager(timeout=_TIMEOUT)


def _hide_query(record: logging.LogRecord) -> bool:
    record.msg, record.args = _without_query(record.getMessage()), None
    return True


def _without_query(text: str) -> str:
    return re.sub(r"\?\S+", "", text)

"""Absolute URLs with their page id, host and site."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from ada_url import join_url
from publicsuffixlist import PublicSuffixList
from xxhash import xxh3_64_intdigest

from crawlrank.page.normalise import page_key, without_www

MAX_URL_LENGTH = 8192

_CACHE_SIZE = 1 << 16
# Longer URLs seldom repeat, and would let a cache grow to hundreds of megabytes.
_MAX_CACHED_LENGTH = 300
_MAX_HOST_LENGTH = 253

_PARTS = re.compile(r"(https?://)(?:[^/@]*+@)?(\[[^/]*\]|[^/:]*+):?(\d*+)([^#]*+)")
# Most links are written just as the URL parser would write them, and need only be put after an origin or a folder.
_SEGMENT = r"[\w~+,=()-][\w.~+,=()-]*+"
_PLAIN = re.compile(
    r"(?:(https?://(?!.*xn--)(?:[a-z0-9-]++\.)++[a-z]++/)|(/)|((?:\.\./)*+)(?=[^?]))"
    rf"((?:{_SEGMENT}/?)*+(?:\?[\w.~+,=()&%/:;-]*+)?)",
    re.ASCII,
)
# A link depends on more than the page's folder only if it may have no path of its own, like "?page=2".
_PATHLESS = re.compile(r"[\0- ?#]|\Z|(?i:h[\t\n\r]*+t)[^/]*:(?!//)")


class Address(NamedTuple):
    """An absolute http or https URL, without fragment or credentials."""

    url: str
    page_id: int
    host: str

    @property
    def domain(self) -> str:
        return domain_of(self.host)


def address(url: str) -> Address | None:
    """Identify `url`, or give None unless it is a valid http or https URL within the length limit."""
    plain = _PLAIN.fullmatch(url)
    return _address_of(url) if plain and plain[1] else resolve("about:blank", url)


def resolve(base: str, href: str) -> Address | None:
    """Identify where `href` leads from a page at `base`."""
    href = href.partition("#")[0] + "#" if "#" in href else href
    try:
        return _address_of(join_url(base, href)) if len(href) <= MAX_URL_LENGTH else None
    except ValueError:
        return None


def resolve_all(base: Address, hrefs: Iterable[str]) -> Iterator[Address | None]:
    """Resolve a page's links as `resolve` does, sharing the work with the other pages in its folder."""
    path = base.url.partition("?")[0]
    folder = path[: path.rfind("/") + 1]
    room = _MAX_CACHED_LENGTH - len(folder)
    return ((len(href) < room and _resolve_in_folder(folder, href)) or resolve(base.url, href) for href in hrefs)


def normalise(url: str) -> str | None:
    """Give the text whose hash is the page id of `url`, or None where `address` does."""
    found = address(url)
    parts = found and _PARTS.match(found.url)
    return page_key(found.host, parts[3], parts[4]) if found and parts else None


@lru_cache(_CACHE_SIZE)
def domain_of(host: str) -> str:
    """Name the site of `host`: its registered domain, or the host itself if it is an IP address or has none."""
    if host.startswith("[") or host.rpartition(".")[2].isdigit():
        return host
    name = without_www(host)
    return str(_suffixes().privatesuffix(name) or name)


@lru_cache(_CACHE_SIZE)
def _resolve_in_folder(folder: str, href: str) -> Address | None:
    """Resolve `href`, or give None if the folder alone does not lead to an address."""
    if plain := _PLAIN.fullmatch(href):
        origin, root, parents, rest = plain.groups()
        if origin:
            return _cached_identify(href)
        depth = folder.count("/") - 3
        steps = depth if root else min(len(parents) // 3, depth)
        return _cached_identify(f"{folder.rsplit('/', steps + 1)[0]}/{rest}")
    return None if _PATHLESS.match(href) else resolve(folder, href)


def _address_of(absolute: str) -> Address | None:
    return _cached_identify(absolute) if len(absolute) < _MAX_CACHED_LENGTH else _identify(absolute)


def _identify(absolute: str) -> Address | None:
    parts = _PARTS.match(absolute)
    if not parts:
        return None
    scheme, written_host, port, rest = parts.groups()
    url = f"{scheme}{written_host}{port and ':'}{port}{rest}"
    host = written_host.rstrip(".")
    if not 0 < len(host) <= _MAX_HOST_LENGTH or len(url) > MAX_URL_LENGTH:
        return None
    unsigned = xxh3_64_intdigest(page_key(host, port, rest).encode())
    return Address(url, unsigned - (unsigned >> 63 << 64), host)


_cached_identify = lru_cache(_CACHE_SIZE)(_identify)


@cache
def _suffixes() -> PublicSuffixList:
    return PublicSuffixList()

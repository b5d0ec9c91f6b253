"""Absolute URLs with their page id, host and site."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

from ada_url import join_url
from publicsuffixlist import PublicSuffixList
from xxhash import xxh3_64_intdigest

from crawlrank.page.normalise import page_key, without_www

MAX_URL_LENGTH = 8192

_CACHE_SIZE = 1 << 15
# Longer URLs seldom repeat, and would let a cache grow to hundreds of megabytes.
_MAX_CACHED_LENGTH = 300
_MAX_HOST_LENGTH = 253

_PARTS = re.compile(r"(https?://)(?:[^/@]*@)?(\[[^/]*\]|[^/:]*):?(\d*)([^#]*)")
# Most links are a plain path below some parent folder, and need no URL parser.
_PLAIN_PATH = re.compile(r"((?:\.\./)*+)((?:[\w-][\w.-]*+/?)++)", re.ASCII)


class Address(NamedTuple):
    """An absolute http or https URL, without fragment or credentials."""

    url: str
    page_id: int
    host: str
    domain: str


def address(url: str) -> Address | None:
    """Identify `url`, or give None unless it is a valid http or https URL within the length limit."""
    return _address_of(_join("about:blank", url))


def resolve(base: str, href: str) -> Address | None:
    """Identify where `href` leads from a page at `base`."""
    return _address_of(_join(base, href))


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


def resolver(base: Address) -> Callable[[str], Address | None]:
    """Give a function that resolves as `resolve` does, and shares its work with other pages in the same folder."""
    path = base.url.partition("?")[0]
    folder = path[: path.rfind("/") + 1]
    room = _MAX_CACHED_LENGTH - len(folder)

    def resolve_here(href: str) -> Address | None:
        # Only a link with no path of its own depends on more than the folder: "", "?page=2", "http:?page=2".
        if (
            href
            and href[0] > " "
            and href[0] not in "?#"
            and len(href) < room
            and (":" not in href or "://" in href[:8])
        ):
            return _resolve_in_folder(folder, href)
        return resolve(base.url, href)

    return resolve_here


@lru_cache(_CACHE_SIZE)
def _resolve_in_folder(folder: str, href: str) -> Address | None:
    plain = _PLAIN_PATH.fullmatch(href)
    if plain:
        steps = len(plain[1]) // 3
        if steps <= folder.count("/") - 3:
            return _cached_identify(f"{folder.rsplit('/', steps + 1)[0]}/{plain[2]}")
    return resolve(folder, href)


def _join(base: str, href: str) -> str:
    href = href if len(href) <= MAX_URL_LENGTH else href.partition("#")[0]
    try:
        return join_url(base, href) if len(href) <= MAX_URL_LENGTH else ""
    except ValueError:
        return ""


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
    return Address(url, unsigned - (unsigned >> 63 << 64), host, domain_of(host))


_cached_identify = lru_cache(_CACHE_SIZE)(_identify)


@cache
def _suffixes() -> PublicSuffixList:
    return PublicSuffixList()

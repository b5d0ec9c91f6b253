"""The secret that shard servers and their front ends share."""

import hmac
import ipaddress
import os
import re

from crawlrank.errors import CrawlrankError

VARIABLE = "CRAWLRANK_SHARD_TOKEN"


def read_token() -> str | None:
    token = os.environ.get(VARIABLE, "").strip()
    if token and not re.fullmatch(r"[!-~]+", token):
        raise CrawlrankError(f"{VARIABLE} may hold only ASCII letters, digits and punctuation, and no space.")
    return token or None


def demand_token(host: str, token: str | None) -> None:
    """Refuse to listen without a token where another machine could call."""
    if token is None and not _is_loopback(host):
        raise CrawlrankError(
            f"A shard server on {host!r} needs a token: set {VARIABLE} to one secret here and on its front ends."
        )


def authorization(token: str) -> str:
    return f"Bearer {token}"


def admits(token: str | None, header: str) -> bool:
    return token is None or hmac.compare_digest(header.encode(), authorization(token).encode())


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"

"""Where bytes live: local paths, object stores and web servers, behind one kind of location string."""

import os
import re
from typing import BinaryIO
from urllib.parse import unquote, urlsplit, urlunsplit

from pyarrow import fs

from crawlrank.errors import CrawlrankError

_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+)://")


def scheme(location: str) -> str:
    """Return a location's scheme in lower case: `file` for a plain path."""
    match = _SCHEME.match(location)
    return match[1].lower() if match else "file"


def resolve(location: str) -> tuple[fs.FileSystem, str]:
    """Return the file system that holds `location`, and the absolute path within it."""
    if scheme(location) == "file":
        return fs.LocalFileSystem(), _local_path(location)
    try:
        filesystem, path = fs.FileSystem.from_uri(re.sub(r"(?i)^s3a://", "s3://", location))
    except (ValueError, OSError) as error:
        raise CrawlrankError(f"{public(location)} is not a place that crawlrank can reach.") from error
    return filesystem, path


def open_input(location: str) -> BinaryIO:
    """Open a file for reading at any offset."""
    if scheme(location) == "file":
        return open(_local_path(location), "rb")
    filesystem, path = resolve(location)
    file: BinaryIO = filesystem.open_input_file(path)
    return file


def public(location: str) -> str:
    """Return `location` without credentials or query, fit for manifests, tables and messages."""
    if scheme(location) == "file":
        return location
    parts = urlsplit(location)
    return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], parts.path, "", ""))


def _local_path(location: str) -> str:
    path = unquote(urlsplit(location).path) if _SCHEME.match(location) else os.path.expanduser(location)
    return os.path.abspath(path)

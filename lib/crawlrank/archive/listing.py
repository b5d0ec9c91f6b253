"""The files that a path, a folder or a glob stands for."""

import glob
import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass

from crawlrank.errors import CrawlrankError
from crawlrank.storage import resolve


@dataclass(frozen=True)
class Listed:
    location: str
    size: int
    version: str
    #: The same for every way to one file.
    identity: str
    #: The user named this very file.
    named: bool


def list_files(location: str) -> list[Listed]:
    """List the files at `location`. A name that exists is taken as it is, even if it looks like a glob."""
    return _list_local(resolve(location)[1])


def _list_local(path: str) -> list[Listed]:
    try:
        if os.path.isfile(path):
            return [_local_file(path, named=True)]
        if os.path.exists(path) and not os.path.isdir(path):
            raise CrawlrankError(f"{path} is a pipe or a device. Save the archive to a file first.")
        roots = [path] if os.path.isdir(path) else _glob(path)
        if not roots:
            raise CrawlrankError(f"No file matches {path}." if glob.has_magic(path) else f"{path} does not exist.")
        seen: set[str] = set()
        return [_local_file(file, named=False) for root in sorted(roots) for file in _walk(root, seen)]
    except OSError as error:
        raise CrawlrankError(f"Cannot read {error.filename}: {error.strerror}.") from error


def _glob(pattern: str) -> list[str]:
    # The folders that exist are no part of the pattern, whatever brackets their names hold.
    folder = os.path.dirname(pattern)
    while not os.path.isdir(folder):
        folder = os.path.dirname(folder)
    return glob.glob(glob.escape(folder) + pattern[len(folder) :], recursive=True)


def _walk(path: str, seen: set[str]) -> Iterator[str]:
    """Yield the regular files under `path`, following links, and entering each folder once."""
    mode = os.stat(path).st_mode
    if stat.S_ISREG(mode):
        yield path
    elif stat.S_ISDIR(mode) and (real := os.path.realpath(path)) not in seen:
        seen.add(real)
        for name in sorted(os.listdir(path)):
            yield from _walk(os.path.join(path, name), seen)


def _local_file(path: str, named: bool) -> Listed:
    status = os.stat(path)
    return Listed(path, status.st_size, f"{status.st_size}-{status.st_mtime_ns}", os.path.realpath(path), named)

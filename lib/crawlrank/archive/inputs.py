"""From what the user typed to the archives that it means."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

from xxhash import xxh3_64_hexdigest

from crawlrank.archive.formats import WAT, Part, as_ruined, identify
from crawlrank.archive.listing import Listed, list_files, unreadable
from crawlrank.errors import CrawlrankError
from crawlrank.lines import read_lines
from crawlrank.storage import open_input, public, scheme, split_url

HEAD_BYTES = 512

# Looking at a remote file is mostly waiting.
_THREADS = 16


@dataclass(frozen=True)
class ArchiveFile:
    #: Absolute, and free of credentials: the archive's name in manifests, tables and messages.
    location: str
    size: int
    #: Changes when the file does.
    version: str
    #: A hash of its first bytes, which stays as it is when the file only grows.
    head: str
    parts: tuple[Part, ...] = field(compare=False, repr=False)
    #: What to open. It may hold credentials, and must never be stored or shown.
    source: str = field(compare=False, repr=False)


@dataclass(frozen=True)
class SkippedFile:
    location: str
    #: What the file is, such as "a CDX index".
    reason: str


@dataclass(frozen=True)
class Inputs:
    archives: list[ArchiveFile]
    skipped: list[SkippedFile]


def find_archives(inputs: Sequence[str]) -> Inputs:
    """Find the archives among files, folders and globs, each once, sorted by location.

    A file that is named and is no archive is an error. In a folder or a glob it is skipped.
    """
    with ThreadPoolExecutor(_THREADS) as pool:
        listed = [file for files in pool.map(list_files, inputs) for file in files]
        # Of several ways to one file the same one counts whatever the order, and a named one before others.
        listed.sort(key=lambda file: (not file.named, file.source != file.identity, file.source), reverse=True)
        distinct = sorted({file.identity: file for file in listed}.values(), key=lambda file: file.location)
        found = list(pool.map(_inspect, distinct))
    return Inputs(
        [file for file in found if isinstance(file, ArchiveFile)],
        [file for file in found if isinstance(file, SkippedFile)],
    )


def read_paths(file: str, base: str | None) -> list[str]:
    """Read a list of inputs, one a line, and put `base` before those that are not URLs already."""
    paths = [line.text for line in read_lines(file)]
    if not paths:
        raise CrawlrankError(f"{public(file)} lists no paths. Give one archive a line.")
    if not base:
        return paths
    query = "" if scheme(base) == "file" else split_url(base).query
    suffix = f"?{query}" if query else ""
    folder = base.removesuffix(suffix).rstrip("/")
    return [path if "://" in path else f"{folder}/{path.lstrip('/')}{suffix}" for path in paths]


def _inspect(file: Listed) -> ArchiveFile | SkippedFile:
    location, found = file.location, "a pipe, a device or a broken link"
    if file.size is not None:
        try:
            with open_input(file.source) as opened:
                head = xxh3_64_hexdigest(opened.read(HEAD_BYTES))
                parts = identify(opened, file.size)
        except (OSError, EOFError) as error:
            raise unreadable(location, error) from None
        if isinstance(parts, str) and not file.named:
            parts = as_ruined(location, file.size, parts)
        if not isinstance(parts, str):
            parts = tuple(replace(part, splittable=part.splittable and file.has_ranges) for part in parts)
            return ArchiveFile(location, file.size, file.version, head, parts, file.source)
        found = parts
    # A WAT is a WARC, and a shell's `*.gz` names it along with the others.
    if file.named and found != WAT:
        raise CrawlrankError(f"{location} is {found}, not a web archive. crawlrank reads WARC, ARC, WET and WACZ.")
    return SkippedFile(location, found)

"""Saving the records of a damaged stream that their own digests vouch for."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO

from crawlrank.archive.codecs import Member
from crawlrank.archive.fields import canonical_digest
from crawlrank.archive.framing import Frame, read_frame
from crawlrank.archive.problem import CorruptError
from crawlrank.archive.syntax import Syntax
from crawlrank.archive.window import FileWindow

# The step in which decompression fails is lost.
_STEP_BYTES = 1 << 10


def salvage(member: Member, syntax: Syntax, limit: int) -> Iterator[Frame]:
    """Yield the leading records among a damaged member's first `limit` bytes that match their block digests.

    No digest covers a record's header, so a record counts only if the next one follows where it should. A member
    that holds a single record therefore gives none.
    """
    data = bytearray()
    with suppress(CorruptError):
        while not member.finished and len(data) < limit:
            data += member.read(_STEP_BYTES)
    window = FileWindow(BytesIO(data), 0, len(data))
    frame = read_frame(window, syntax, 0, limit)
    while frame and _matches_digest(frame):
        following = read_frame(window, syntax, frame.end, limit)
        if following and following.header:
            yield frame
        frame = following


def _matches_digest(frame: Frame) -> bool:
    if frame.header is None or frame.fault:
        return False
    stated = canonical_digest(frame.header.fields.get("warc-block-digest"))
    if stated is None:
        # These often have none, and are no captures.
        return frame.header.fields["warc-type"] in ("warcinfo", "request", "metadata")
    algorithm = stated.partition(":")[0]
    if algorithm not in hashlib.algorithms_guaranteed:
        return False
    return canonical_digest(f"{algorithm}:{hashlib.new(algorithm, frame.block).hexdigest()}") == stated

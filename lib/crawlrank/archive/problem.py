"""Places in an archive that could not be read as they should."""

from dataclasses import dataclass
from enum import StrEnum


class ProblemKind(StrEnum):
    CORRUPT_MEMBER = "corrupt_member"
    BROKEN_RECORD = "broken_record"
    CUT_OFF = "cut_off"
    WRONG_LENGTH = "wrong_length"
    BAD_DATE = "bad_date"
    CORRUPT_BODY = "corrupt_body"
    BODY_TOO_LARGE = "body_too_large"


@dataclass(frozen=True, slots=True)
class Problem:
    offset: int
    url: str | None
    kind: ProblemKind
    detail: str


class CorruptError(Exception):
    """Compressed bytes do not decompress, or fail their checksum."""

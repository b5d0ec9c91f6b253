"""Dates as pages state them."""

import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

# Outside these years a date is a placeholder, such as 0001-01-01, or beyond what pandas can hold.
_YEARS = range(1700, 2200)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)")
_IN_WORDS = ("%B %d, %Y", "%b %d, %Y", "%d %B %Y", "%d %b %Y")
_MAX_LENGTH = 64


def parse_date(text: str) -> datetime | None:
    """Read an ISO 8601, HTTP or English date as UTC. One like 03/04/2020 is ambiguous, and gives None."""
    text = text.strip()[:_MAX_LENGTH]
    for read in (datetime.fromisoformat, parsedate_to_datetime, _day):
        try:
            date = read(text)
            date = date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
        except (ValueError, OverflowError):
            continue
        return date if date.year in _YEARS and date != _EPOCH else None
    return None


def _day(text: str) -> datetime:
    if found := _YEAR_FIRST.match(text):
        return datetime(int(found[1]), int(found[2]), int(found[3]))
    for layout in _IN_WORDS:
        try:
            return datetime.strptime(text, layout)
        except ValueError:
            continue
    raise ValueError(f"{text!r} is no date")

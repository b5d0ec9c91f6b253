"""Dates as pages write them, in attributes and in the text."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, timezone
from typing import NamedTuple

# Outside these years a date is a placeholder, such as 0001-01-01, or beyond what pandas can hold.
_YEARS = range(1700, 2200)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MAX_LENGTH = 300

# English, German, French, Spanish, Portuguese, Italian, Dutch, the Nordic languages, Polish, Czech, Turkish,
# Indonesian, Russian and Ukrainian.
_MONTH_NAMES = (
    "january januar jänner janvier enero janeiro gennaio januari tammikuuta stycznia ledna ocak января январь січня",
    "february februar février febrero fevereiro febbraio februari helmikuuta lutego února şubat февраля февраль лютого",
    "march märz mars marzo março maart mrt marts maaliskuuta marca března mart maret марта март березня",
    "april avril abril aprile huhtikuuta kwietnia dubna nisan апреля апрель квітня",
    "may mai mayo maio maggio mei maj toukokuuta maja května mayıs мая май травня",
    "june juni juin junio junho giugno kesäkuuta czerwca června haziran июня июнь червня",
    "july juli juillet julio julho luglio heinäkuuta lipca července temmuz июля июль липня",
    "august août agosto augustus augusti elokuuta sierpnia srpna ağustos agustus августа август серпня",
    "september septembre septiembre setembro settembre syyskuuta września září eylül сентября сентябрь вересня",
    "october oktober octobre octubre outubro ottobre lokakuuta października října ekim октября октябрь жовтня",
    "november novembre noviembre novembro marraskuuta listopada listopadu kasım ноября ноябрь листопада",
    "december dezember décembre diciembre dezembro dicembre desember joulukuuta grudnia prosince aralık декабря "
    "декабрь грудня",
)
_ABBREVIATIONS = (
    *("jan janv ene янв", "feb febr févr fév fev фев", "mar mär мар", "apr avr abr апр", "", "jun июн", "jul juil июл"),
    *("aug авг", "sep sept сен сент", "oct okt окт", "nov ноя нояб", "dec dez déc dic дек"),
)
_MONTHS = {
    name: number
    for number, (names, short) in enumerate(zip(_MONTH_NAMES, _ABBREVIATIONS, strict=True), 1)
    for name in f"{names} {short}".split()
}
_ZONE_HOURS = {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
_ZONE_HOURS |= {"bst": 1, "cet": 1, "cest": 2, "msk": 3, "jst": 9}

_WORD = r"[^\W\d_]{3,12}+"
_DAY = re.compile(
    rf"""(?<![\d.])(?:
        (?P<year>\d{{4}}) (?:[-/.]|\s?[年년.]\s?) (?P<month>\d\d?) (?:[-/.]|\s?[月월.]\s?) (?P<day>\d\d?) (?!\d) [日일]?
      | (?P<first>\d\d?) (?P<sign>[-/]|\.\ ?) (?P<second>\d\d?) (?P=sign) (?P<last_year>\d{{4}}) (?!\.?\d)
      | (?P<day_before>\d\d?) (?:st|nd|rd|th|er|º|\.)? [\s-]* (?:(?:of|de)\s)? (?P<name_after>{_WORD}) [.,]* [\s-]*
        (?:de\s)? (?P<year_after>\d{{4}}) (?!\d)
    ) | (?<![^\W\d_]) (?P<name>{_WORD}) \.?\s* (?P<named_day>\d\d?) (?:st|nd|rd|th)? (?:\s?,\s*|\s+)
        (?P<named_year>\d{{4}}) (?!\d)""",
    re.VERBOSE | re.IGNORECASE,
)
_TIME = re.compile(
    r"""(?:[\s,|·•@T-]|at|um|om|à|в|г\.){0,6}? (?P<hour>\d\d?):(?P<minute>\d\d) (?::(?P<second>\d\d)(?:\.\d+)?)?
        (?:\s?(?P<half>[ap])\.?m\b\.?)?
        (?:\s?(?:GMT|UTC)?(?P<sign>[-+])(?P<hours>0\d|1[0-4]):?(?P<minutes>\d\d)?(?![\d:])|\s(?P<zone>[a-z]{3,4})\b)?""",
    re.VERBOSE | re.IGNORECASE,
)
_UNIX_TIME = re.compile(r"([12]\d{9}|[89]\d{8})(?:\d{3})?", re.ASCII)


class WrittenDate(NamedTuple):
    moment: datetime
    start: int
    end: int


def parse_date(text: str) -> datetime | None:
    """Read a value that is meant as a date, as UTC. One like 03/04/2020 is ambiguous, and gives None."""
    text = text.strip()[:_MAX_LENGTH]
    if seconds := _UNIX_TIME.fullmatch(text):
        return _EPOCH + timedelta(seconds=int(seconds[1]))
    try:
        return _in_utc(datetime.fromisoformat(text))
    except (ValueError, OverflowError):
        return next((date.moment for date in find_dates(text)), None)


def find_dates(line: str) -> Iterator[WrittenDate]:
    """Find the whole dates in a line, each with its time of day if that follows."""
    for found in _DAY.finditer(line):
        time = _TIME.match(line, found.end())
        try:
            day = datetime(*_year_month_day(found))
            moment = _in_utc(_at_time(day, time) if time else day)
        except (ValueError, OverflowError):
            continue
        if moment:
            yield WrittenDate(moment, found.start(), (time or found).end())


def _year_month_day(found: re.Match[str]) -> tuple[int, int, int]:
    """Give month 0 for a word that is no month's name, and where day and month could be either way round."""
    if found["year"]:
        return int(found["year"]), int(found["month"]), int(found["day"])
    if found["name"]:
        return int(found["named_year"]), _MONTHS.get(found["name"].lower(), 0), int(found["named_day"])
    if found["name_after"]:
        return int(found["year_after"]), _MONTHS.get(found["name_after"].lower(), 0), int(found["day_before"])
    year, first, second = int(found["last_year"]), int(found["first"]), int(found["second"])
    if second > 12:
        return year, first, second
    return year, second if first > 12 or first == second or "." in found["sign"] else 0, first


def _at_time(day: datetime, time: re.Match[str]) -> datetime:
    hour = int(time["hour"])
    if time["half"] and hour <= 12:
        hour = hour % 12 + 12 * (time["half"].lower() == "p")
    offset = timedelta(hours=_ZONE_HOURS.get((time["zone"] or "").lower(), 0))
    # In "9:00-11:00" the second time is an end, and no zone.
    if time["sign"] and (time["second"] or time["sign"] == "+" or re.search("GMT|UTC|^T", time[0])):
        offset = timedelta(hours=int(time["hours"]), minutes=int(time["minutes"] or 0)) * int(f"{time['sign']}1")
    return day.replace(hour=hour, minute=int(time["minute"]), second=int(time["second"] or 0), tzinfo=timezone(offset))


def _in_utc(date: datetime) -> datetime | None:
    date = date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
    return date if date.year in _YEARS and date != _EPOCH else None

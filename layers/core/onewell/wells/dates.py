"""Parses dates and timestamps in their usual spellings. What could be read two ways is never guessed."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache
from typing import Literal, NamedTuple, get_args

from onewell.core.errors import Invalid

DateOrder = Literal["MDY", "DMY"]

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    **{name[:length]: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for length in (3, 9)},
    "sept": 9,
    # Spanish, Portuguese, Dutch and Norwegian, where they differ.
    "ene": 1,
    "fev": 2,
    "mrt": 3,
    "abr": 4,
    "mai": 5,
    "mei": 5,
    "ago": 8,
    "set": 9,
    "out": 10,
    "okt": 10,
    "dic": 12,
    "dez": 12,
    "des": 12,
}
_TIME = re.compile(
    r"(?:T|,?\s+)(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d{0,9}))?)?"
    r"\s*(?P<half>[AP]M)?\s*(?:(?P<utc>Z|UTC|GMT)|(?P<sign>[+-])(?P<hours>\d\d)(?::?(?P<minutes>\d\d))?)?$",
    re.ASCII | re.IGNORECASE,
)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)Z?|(\d{4})(\d\d)(\d\d)(?:\.0+)?", re.ASCII)
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)(?![\d/.-])", re.ASCII)
_WORDED = re.compile(
    r"(?:[a-z]{3,9},\s*)?(?:(?P<day>\d\d?)[-/.\s]*(?P<month>[a-z]{3,9})|(?P<first>[a-z]{3,9})[-/.\s]*(?P<second>\d\d?))"
    r"(?:[-/.,\s]+|(?<=[a-z]))(?P<year>\d{4}|\d\d)",
    re.ASCII | re.IGNORECASE,
)
_SERIAL = re.compile(r"[1-6]\d{4}(\.0+)?", re.ASCII)
"""A spreadsheet's count of days. One of four digits could as well be a year."""
_EPOCH_MILLISECONDS = re.compile(r"(-?[1-9]\d{4,7}00000)(?:\.0+)?", re.ASCII)
"""How map servers give a day: its local midnight, counted from 1970."""
_YEARS = range(1800, 2200)
_ENOUGH_SHORT_YEARS = 5


class Century(NamedTuple):
    """What is known about a file's two-digit years."""

    this_year: int
    is_recent: bool
    """Whether the years that could be in either century are in this one."""

    @classmethod
    def of(cls, short_years: Collection[int], this_year: int) -> Century:
        """Judge by a file's distinct years: one that reached back a hundred years would have the next decades too."""
        reaches_back = any(0 < year - this_year % 100 <= 25 for year in short_years)
        return cls(this_year, len(short_years) >= _ENOUGH_SHORT_YEARS and not reaches_back)


def short_year(text: str) -> int | None:
    """Return the year of a date that gives only two digits of it."""
    if match := _YEAR_LAST.match(text):
        return int(match[3]) if len(match[3]) == 2 else None
    match = None if text[:4].isdigit() else _WORDED.match(text)
    return int(match["year"]) if match and len(match["year"]) == 2 else None


def is_date(text: str) -> bool:
    """Tell whether text is a date in some order and century, or a placeholder for one."""
    clock = _TIME.search(text)
    for order in get_args(DateOrder):
        with suppress(Invalid):
            return bool(_day(text[: clock.start()] if clock else text, order, Century(2000, True)))
    return False


def proven_order(text: str) -> DateOrder | None:
    """Return the order that a value such as 4/27/1923 proves. 24-03-20 proves none, as it may start with the year."""
    if not (match := _YEAR_LAST.match(text)) or ("-" in match[0] and len(match[3]) == 2 and int(match[3]) <= 31):
        return None
    first, second = int(match[1]), int(match[2])
    return "MDY" if 0 < first <= 12 < second <= 31 else "DMY" if 0 < second <= 12 < first <= 31 else None


@lru_cache(maxsize=65536)
def parse_date(text: str, order: DateOrder | None, century: Century | None = None) -> str:
    """Return a calendar day, as ISO text. A time of day, and any zone, are ignored."""
    clock = _TIME.search(text)
    day = _day(text[: clock.start()] if clock else text, order, century)
    if day.year not in _YEARS:
        raise Invalid("", "the year is not plausible, so this is taken for a placeholder")
    return day.isoformat()


@lru_cache(maxsize=4096)
def parse_instant(text: str, order: DateOrder | None, zone: tzinfo) -> datetime:
    """Return a UTC instant. `zone` applies if the text has no offset."""
    text = text.strip()
    clock = _TIME.search(text)
    day = _day(text[: clock.start()] if clock else text, order)
    try:
        return datetime.combine(day, _time(clock, zone) if clock else time(tzinfo=zone)).astimezone(UTC)
    except (ValueError, OverflowError) as error:
        raise Invalid("", "there is no such time") from error


def _day(text: str, order: DateOrder | None, century: Century | None = None) -> date:
    if (match := _EPOCH_MILLISECONDS.fullmatch(text)) and int(match[1]) % 1_800_000 == 0:
        # East of Greenwich, a day starts on the afternoon of the day before.
        return date(1970, 1, 1) + timedelta(milliseconds=int(match[1]), hours=11)
    if _SERIAL.fullmatch(text):
        return date(1899, 12, 30) + timedelta(int(text[:5]))
    if match := _YEAR_FIRST.fullmatch(text):
        year, month, day = (part for part in match.groups() if part)
    elif match := _YEAR_LAST.fullmatch(text):
        month, day, year = match.groups()
        order = order or proven_order(text)
        if order == "DMY":
            month, day = day, month
        elif not order and int(month) != int(day) and max(int(month), int(day)) <= 12:
            hint = "settle it with --date-order MDY or DMY, or dateOrder in the source document"
            raise Invalid("", "the day and the month could be either way round", hint)
    elif (match := _WORDED.fullmatch(text)) and (name := (match["month"] or match["first"]).lower()) in _MONTHS:
        year, month, day = match["year"], str(_MONTHS[name]), match["day"] or match["second"]
    else:
        raise Invalid("", "not a date", "write it as 2024-01-31")
    if len(year) == 2:
        if not century or (int(year) <= century.this_year % 100 and not century.is_recent):
            raise Invalid("", "a year of two digits could be in either century", "write all four")
        year = str(century.this_year - (century.this_year - int(year)) % 100)
    try:
        return date(int(year), int(month), int(day))
    except ValueError as error:
        raise Invalid("", "there is no such day" + (f" in the order {order}" if order else "")) from error


def _time(clock: re.Match[str], zone: tzinfo) -> time:
    hour = int(clock["hour"])
    if clock["half"] and hour <= 12:
        hour = hour % 12 + 12 * (clock["half"].upper() == "PM")
    if clock["utc"]:
        zone = UTC
    elif clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        zone = timezone(offset if clock["sign"] == "+" else -offset)
    microseconds = int((clock["fraction"] or "").ljust(6, "0")[:6])
    return time(hour, int(clock["minute"]), int(clock["second"] or 0), microseconds, zone)

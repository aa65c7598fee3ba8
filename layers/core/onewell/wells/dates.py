"""Dates and timestamps in their usual spellings. What could be read two ways is never guessed."""

import re
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache
from typing import Literal

from onewell.core.errors import Invalid

DateOrder = Literal["MDY", "DMY"]

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    **{name[:length]: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for length in (3, 9)},
    "sept": 9,
}
_TIME = re.compile(
    r"(?:T|,?\s+)(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d{0,9}))?)?"
    r"\s*(?P<half>[AP]M)?\s*(?:(?P<utc>Z|UTC|GMT)|(?P<sign>[+-])(?P<hours>\d\d)(?::?(?P<minutes>\d\d))?)?$",
    re.ASCII | re.IGNORECASE,
)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)|(\d{4})(\d\d)(\d\d)", re.ASCII)
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)(?![\d/.-])", re.ASCII)
_WORDED = re.compile(
    r"(?:[a-z]{3,9},\s*)?(?:(?P<day>\d\d?)[-/.\s]*(?P<month>[a-z]{3,9})|(?P<first>[a-z]{3,9})[-/.\s]*(?P<second>\d\d?))"
    r"[-/.,\s]+(?P<year>\d{4}|\d\d)",
    re.ASCII | re.IGNORECASE,
)
_SERIAL = re.compile(r"[1-6]\d{4}(\.0+)?", re.ASCII)
"""A spreadsheet's count of days. One of four digits could as well be a year."""
_YEARS = range(1800, 2200)


def proven_order(text: str) -> DateOrder | None:
    """The order that a value such as 4/27/1923 proves."""
    if not (match := _YEAR_LAST.match(text)) or len(match[3]) != 4:
        return None
    first, second = int(match[1]), int(match[2])
    return "MDY" if 0 < first <= 12 < second <= 31 else "DMY" if 0 < second <= 12 < first <= 31 else None


@lru_cache(maxsize=65536)
def parse_date(text: str, order: DateOrder | None) -> str:
    """A calendar day, as ISO text. A time of day, and any zone, are ignored."""
    clock = _TIME.search(text)
    day = _day(text[: clock.start()] if clock else text, order)
    if day.year not in _YEARS:
        raise Invalid("", "the year is not plausible, so this is taken for a placeholder")
    return day.isoformat()


@lru_cache(maxsize=4096)
def parse_instant(text: str, order: DateOrder | None, zone: tzinfo) -> datetime:
    """A UTC instant. `zone` applies if the text has no offset."""
    text = text.strip()
    clock = _TIME.search(text)
    day = _day(text[: clock.start()] if clock else text, order)
    try:
        return datetime.combine(day, _time(clock, zone) if clock else time(tzinfo=zone)).astimezone(UTC)
    except (ValueError, OverflowError) as error:
        raise Invalid("", "there is no such time") from error


def _day(text: str, order: DateOrder | None) -> date:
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
        raise Invalid("", "a year of two digits could be in either century", "write all four")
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

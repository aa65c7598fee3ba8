"""Reads a source's name, and a list's date, from a file's name."""

import calendar
import re
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import PurePath
from typing import NamedTuple

from onewell.core.json import digest

_LONGEST_NAME = 25  # that match and merge rules can use
_MONTHS = {
    name.lower(): number
    for names in (calendar.month_name, calendar.month_abbr)
    for number, name in enumerate(names)
    if name
}
_YEAR, _MONTH, _GAP = r"(?P<year>(?:19|20)\d\d)", rf"(?P<month>{'|'.join(_MONTHS)}|sept)", "[-_. ]"
_TIME = (
    r"(?:(?:[T_ -]| at )(?P<hour>[01]\d|2[0-3])[-_.:h]?(?P<minute>[0-5]\d)"
    r"(?:[-_.:]?(?P<second>[0-5]\d)(?:\.\d+)?)?(?:Z|\+00:?00)?)?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_DATES = [
    re.compile(rf"(?<!\d){pattern}(?!\d)", re.ASCII | re.IGNORECASE)
    for pattern in (
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?P<hour>\d\d)(?P<minute>\d\d)(?P<second>\d\d)?",
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d){_TIME}",
        rf"{_YEAR}(?P<gap>{_GAP})(?P<month>\d\d?)(?P=gap)(?P<day>\d\d?){_TIME}",
        rf"{_YEAR}{_GAP}?{_MONTH}(?:{_GAP}?(?P<day>\d\d?))?(?![a-z])",
        # The 2 of `vendor2_Jan_2027` is no day.
        rf"(?!(?<=[a-z])\d\d?{_GAP}){_DAY}{_GAP}?{_MONTH}{_GAP}?{_YEAR}",
        rf"(?<![a-z]){_MONTH}{_GAP}?(?:{_DAY},?{_GAP})?{_YEAR}",
        rf"(?P<first>\d\d?)(?P<gap>{_GAP})(?P<next>\d\d?)(?P=gap){_YEAR}",
        rf"(?P<first>\d\d)(?P<next>\d\d){_YEAR}",
        rf"{_YEAR}{_GAP}?(?P<month>\d\d)",
        rf"(?<![a-z])(?P<month>\d\d)-{_YEAR}",
        rf"{_YEAR}{_GAP}?Q(?P<quarter>[1-4])",
        rf"(?<![a-z])Q(?P<quarter>[1-4]){_GAP}?{_YEAR}",
    )
]
_MONTH_AND_NUMBER = re.compile(rf"{_GAP}+{_MONTH}{_GAP}?\d\d$", re.ASCII | re.IGNORECASE)
"""Such as `Dec26`, whose number could be a day or a year."""
_BETWEEN_DATES = re.compile(rf"{_GAP}+(?:(?:to|thru|through){_GAP}+)?", re.IGNORECASE)
_COPY_MARK = re.compile(r"^copy of |(?:\s*\(\d{1,3}\)|(?: - |[ _-])copy(?: \d{1,3})?)+$", re.IGNORECASE)


class FileName(NamedTuple):
    source: str
    has_date: bool = False
    date: datetime | None = None
    """None also if the date could be read in two ways."""


def parse_file_name(file: str) -> FileName:
    """Take any date and copy mark off a file's name. A year alone stays, as `permits_2019` is seldom an update."""
    stem = _COPY_MARK.sub("", PurePath(file).stem)
    for pattern in _DATES:
        if dated := [found for found in pattern.finditer(stem) if _dates(found.groupdict())]:
            first, last = dated[0], dated[-1]
            # A period is true as of its end. Of two other dates, the first is taken.
            last = last if _BETWEEN_DATES.fullmatch(stem[first.end() : last.start()]) else first
            before = _COPY_MARK.sub("", stem[: first.start()].rstrip("-_. ("))
            rest = "_".join(filter(None, (before, stem[last.end() :].lstrip("-_. ()"))))
            dates = _dates(last.groupdict())
            return FileName(source_name(rest), True, dates.pop() if len(dates) == 1 else None)
    rest = _MONTH_AND_NUMBER.sub("", stem)
    return FileName(source_name(rest), has_date=rest != stem)


def source_name(text: str) -> str:
    """Make a name that is short enough for match and merge rules to use."""
    name = re.sub(r"[^\w.-]+", "-", text).strip("-") or "wells"
    return name if len(name) <= _LONGEST_NAME else f"{name[:18]}-{digest(name)[:6]}"


def _dates(fields: dict[str, str | None]) -> set[datetime]:
    """Return every date that the fields could mean."""
    if quarter := fields.get("quarter"):
        return {datetime(int(str(fields["year"])), 3 * int(quarter) - 2, 1, tzinfo=UTC)}
    if first := fields.get("first"):
        readings = [(first, fields["next"]), (fields["next"], first)]
    else:
        readings = [(fields["month"], fields.get("day"))]
    hour, minute, second = (int(fields.get(name) or 0) for name in ("hour", "minute", "second"))
    dates = set()
    for month, day in readings:
        with suppress(ValueError):
            number = _MONTHS.get(str(month).lower()[:3]) or int(str(month))
            dates.add(datetime(int(str(fields["year"])), number, int(day or 1), hour, minute, second, tzinfo=UTC))
    return dates

"""The rules of a holiday calendar: phrases such as `last Monday in August`, and the days that they close."""

import re
from calendar import isleap, monthrange
from datetime import date
from typing import Annotated, Any, Literal, Self, cast

from pydantic import Field, model_validator

from onewell.core.errors import Invalid
from onewell.core.json import Json
from onewell.core.validation import Model
from onewell.datasets.calendars.types import WEEKDAYS, CalendarRule, Weekday
from onewell.datasets.ids import DAY, days
from onewell.datasets.text import quoted

_MONTHS = "JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER"
_ORDINALS = "FIRST SECOND THIRD FOURTH"
_NUMBERS = {word: number for words in (_MONTHS, _ORDINALS) for number, word in enumerate(words.split(), 1)}
_AFTER_EASTER = {
    "Good Friday": -2,
    "Easter Sunday": 0,
    "Easter Monday": 1,
    "Ascension Day": 39,
    "Pentecost": 49,
    "Whit Monday": 50,
    "Corpus Christi": 60,
}
_NAMED = (*_AFTER_EASTER, "Victoria Day")

_DAY, _MONTH = f"(?P<day>{'|'.join(WEEKDAYS)})", _MONTHS.replace(" ", "|")
_DATE = rf"(?P<{{0}}dom>[0-9][0-9]?)(?:ST|ND|RD|TH)? (?:OF )?(?P<{{0}}month>{_MONTH})"
_KINDS = {
    "every": f"EVERY {_DAY}",
    "actual": f"{_DATE.format('')}(?: TO {_DATE.format('to')})?",
    "ordinal": f"(?P<ordinal>{_ORDINALS.replace(' ', '|')}) {_DAY} (?:IN|OF) (?P<month>{_MONTH})",
    "last": f"LAST {_DAY} (?:IN|OF) (?P<month>{_MONTH})",
    "named": f"(?P<holiday>{'|'.join(_NAMED).upper()})",
}
_OPTIONS = {
    **{f"shiftOn{day}": f"ON {day.upper()} SHIFT ([+-]?[0-9]+) DAYS?" for day in ("Saturday", "Sunday", "Monday")},
    "validFromYear": "FROM ([0-9]+)",
    "validToYear": "TO ([0-9]+)",
    "repeats": "REPEATING EVERY ([0-9]+) YEARS?",
    "repeatStartYear": "STARTING ([0-9]+)",
}
_NEEDS = {
    "every": ("day",),
    "actual": ("dom", "month"),
    "ordinal": ("ordinal", "day", "month"),
    "last": ("day", "month"),
    "named": ("holiday",),
}

_DayOfMonth = Annotated[int, Field(ge=1, le=31)]
_Month = Annotated[int, Field(ge=1, le=12)]
_Shift = Annotated[int, Field(ge=-31, le=31)]
_Year = Annotated[int, Field(ge=1000, le=9999)]


class HolidayRule(Model):
    type: Literal["every", "actual", "ordinal", "last", "named"]
    name: Annotated[str, Field(max_length=200)] = "Holiday"
    holiday: str | None = None
    day: Weekday | None = None
    ordinal: Annotated[int, Field(ge=1, le=4)] = 1
    dom: _DayOfMonth = 1
    month: _Month = 1
    todom: _DayOfMonth | None = None
    tomonth: _Month | None = None
    shift_on_saturday: _Shift = 0
    shift_on_sunday: _Shift = 0
    shift_on_monday: _Shift = 0
    valid_from_year: _Year = 1000
    valid_to_year: _Year = 9999
    repeats: Annotated[int, Field(ge=1)] = 1
    repeat_start_year: _Year | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        for field in _NEEDS[self.type]:
            if field not in self.model_fields_set or getattr(self, field) is None:
                raise Invalid(field, f"is required in a rule of the type {self.type}")
        if self.holiday not in (None, *_NAMED):
            raise Invalid("holiday", f"must be one of {', '.join(_NAMED)}")
        for dom, month in ((self.dom, self.month), (self.todom or self.dom, self.tomonth or self.month)):
            if dom > monthrange(2000, month)[1]:
                raise Invalid("", f"month {month} has no day {dom}")
        if self.repeats > 1 and not self.repeat_start_year:
            raise Invalid("", "a repeating rule needs its first year", "add 'starting YEAR'")
        if self.valid_from_year > self.valid_to_year:
            raise Invalid("", "the rule ends before it starts")
        return self

    def closes(self, year: int) -> list[date]:
        """List the days that it closes in a year. A shifted day may fall in a neighbouring year."""
        since = year - (self.repeat_start_year or year)
        if since < 0 or since % self.repeats or not self.valid_from_year <= year <= self.valid_to_year:
            return []
        shifts = {5: self.shift_on_saturday, 6: self.shift_on_sunday, 0: self.shift_on_monday}
        return [day + shifts.get(day.weekday(), 0) * DAY for day in self._days(year)]

    def _days(self, year: int) -> list[date]:
        if self.holiday in _AFTER_EASTER:
            from dateutil.easter import easter  # type: ignore[import-untyped,unused-ignore]

            return [easter(year) + _AFTER_EASTER[self.holiday] * DAY]
        if self.type == "named":
            return [day for day in days(date(year, 5, 18), date(year, 5, 24)) if day.weekday() == 0]
        if self.type == "actual":
            return self._span(year)
        fitting = [day for day in days(date(year, 1, 1), date(year, 12, 31)) if WEEKDAYS[day.weekday()] == self.day]
        if self.type == "every":
            return fitting
        return [[day for day in fitting if day.month == self.month][-1 if self.type == "last" else self.ordinal - 1]]

    def _span(self, year: int) -> list[date]:
        first, last = (self.month, self.dom), (self.tomonth or self.month, self.todom or self.dom)
        if first == last:
            return [date(year, *first)] if first != (2, 29) or isleap(year) else []
        start, end = (year, *first), (year + (last < first), *last)
        return [day for day in days(date(year, 1, 1), date(year + 1, 12, 31)) if start <= day.timetuple()[:3] <= end]


def read_rule(rule: Any) -> CalendarRule:
    """Parse a phrase, or a rule that is given as fields, into its stored fields."""
    fields = _read_phrase(rule) if isinstance(rule, str) else rule
    return cast("CalendarRule", HolidayRule.parse(fields).model_dump(by_alias=True, exclude_unset=True))


def _read_phrase(phrase: str) -> Json:
    if len(phrase) > 500:
        raise Invalid("", "a rule has at most 500 characters")
    named = re.search(r"""\snamed\s+(['"])(.*)\1""", phrase, re.IGNORECASE)
    words = " ".join((phrase.replace(named[0], " ") if named else phrase).upper().split())
    for kind, form in _KINDS.items():
        if match := re.match(form, words):
            fields = {name: _field(name, word) for name, word in match.groupdict().items() if word}
            name = named[2] if named else match[0].title() if kind == "named" else match[0].lower()
            return {"type": kind, "name": name, **fields, **_options(words[match.end() :])}
    hint = "write, for instance, 'every Sunday', '1st of May', 'last Monday in August' or 'Good Friday'"
    raise Invalid("", f"{quoted(phrase)} is not a holiday rule", hint)


def _field(name: str, word: str) -> int | str:
    return int(word) if word.isdigit() else word.title() if name == "holiday" else _NUMBERS.get(word, word)


def _options(words: str) -> Json:
    options = {}
    for name, form in _OPTIONS.items():
        if match := re.search(rf"(?: AND)? {form}\b", words):
            options[name] = int(match[1])
            words = words.replace(match[0], "", 1)
    if words:
        hint = "use 'on sunday shift N days', 'from YEAR', 'to YEAR' or 'repeating every N years starting YEAR'"
        raise Invalid("", f"{quoted(words.strip().lower())} is not an option of a holiday rule", hint)
    return options

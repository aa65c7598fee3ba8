"""The JSON of calendars, as it is stored and as the API returns it."""

from typing import Any, Literal, NotRequired, Required, TypedDict

from pydantic import with_config

Weekday = Literal["MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY"]
WEEKDAYS = ("MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY")


class CalendarRule(TypedDict, total=False):
    """A holiday rule, with only the fields that its author gave."""

    type: Required[Literal["every", "actual", "ordinal", "last", "named"]]
    name: str
    holiday: str | None
    day: Weekday | None
    ordinal: int
    dom: int
    month: int
    todom: int | None
    tomonth: int | None
    shiftOnSaturday: int
    shiftOnSunday: int
    shiftOnMonday: int
    validFromYear: int
    validToYear: int
    repeats: int
    repeatStartYear: int | None


@with_config(extra="allow")
class CalendarDefinition(TypedDict):
    """A calendar. A user's own keeps any other fields that it was saved with."""

    _id: str
    _type: Literal["Calendar"]
    name: Any
    """The id, unless the user gave another value, which is not validated."""
    source: Literal["private", "public"]
    rules: NotRequired[list[CalendarRule]]
    """Absent from a built-in calendar that comes from the `holidays` library."""

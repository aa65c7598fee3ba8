"""The ten functions that a check's expression may call. Each yields what is wrong with the day's events."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date, timedelta
from decimal import Decimal
from itertools import pairwise
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AfterValidator, BeforeValidator, Field

from onewell.core.json import Json
from onewell.core.validation import as_list
from onewell.datasets.calendars.calendar import Calendar
from onewell.datasets.calendars.times import check_zone, midnight
from onewell.datasets.calendars.types import WEEKDAYS, Weekday
from onewell.datasets.checks.tenors import count_tenors, read_tenor
from onewell.datasets.ids import DAY, days
from onewell.datasets.text import quoted

_PERIOD_MINUTES = {"H": 60, "HH": 30, "QH": 15}
_Capitals = BeforeValidator(lambda text: text.upper() if isinstance(text, str) else text)

Code = Annotated[str, Field(min_length=1, max_length=64), AfterValidator(lambda text: read_tenor(text)[0])]
Properties = Annotated[list[Annotated[str, Field(min_length=1)]], Field(min_length=1), BeforeValidator(as_list)]
type Failures = Iterator[str]


class CheckInput(NamedTuple):
    """What a check may look at."""

    ondate: date
    events: Sequence[Json]
    calendar: Callable[[str], Calendar]
    previous: Callable[[], Sequence[Json]]
    """The events of the latest earlier delivery that is complete."""


def has_tenor(day: CheckInput, tenor: Code) -> Failures:
    if tenor not in _codes(day):
        yield f"Missing {tenor} tenor"


def no_tenor(day: CheckInput, tenor: Code) -> Failures:
    if tenor in _codes(day):
        yield f"Unexpected {tenor} tenor"


def rolling_off_day_tenors(
    day: CheckInput,
    weekday: Annotated[Weekday, _Capitals],
    count: Annotated[int, Field(ge=0)],
    calendar: Annotated[str, Field(min_length=1)],
) -> Failures:
    start = day.ondate - (day.ondate.weekday() - WEEKDAYS.index(weekday)) % 7 * DAY
    needed = count - sum(not day.calendar(calendar).holiday(each) for each in days(start + DAY, day.ondate))
    counts = count_tenors(day.events)
    if (actual := counts.get("CalendarDay", 0) + counts.get("Day", 0)) < needed:
        yield f"Expected {needed} day tenors, got {actual}"


def zero_check(day: CheckInput, properties: Properties) -> Failures:
    return _check_numbers(day, properties, lambda _, __, value: "Zero value" if value == 0 else None)


def negative_check(day: CheckInput, properties: Properties) -> Failures:
    return _check_numbers(day, properties, lambda _, __, value: "Negative value" if value < 0 else None)


def range_check(day: CheckInput, properties: Properties, least: float, most: float) -> Failures:
    def find_problem(_: Json, name: str, value: float) -> str | None:
        return None if least <= value <= most else f"{name} of {value} is outside {least:.15g} to {most:.15g}"

    return _check_numbers(day, properties, find_problem)


def change_check(day: CheckInput, properties: Properties, percent: Annotated[float, Field(ge=0)]) -> Failures:
    earlier = {_label(event): event for event in day.previous()}

    def find_problem(event: Json, name: str, value: float) -> str | None:
        before = earlier.get(_label(event), {}).get(name)
        if not (_is_number(before) and before):
            return None
        # In decimals, so that 1.0 to 1.1 is exactly 10%.
        old, new, allowed = (Decimal(str(number)) for number in (before, value, percent))
        moved = abs(new - old) * 100 > abs(old) * allowed
        return f"{name} moved more than {percent:g}%, from {before} to {value}," if moved else None

    return _check_numbers(day, properties, find_problem)


def missing_check(day: CheckInput, properties: Properties) -> Failures:
    for event in day.events:
        yield from (f"Missing {name} for {_label(event)}" for name in properties if event.get(name) is None)


def gap_check(day: CheckInput, prefix: Annotated[str, Field(pattern="^[A-Z]{1,8}$"), _Capitals]) -> Failures:
    matches = (re.fullmatch(f"{prefix}([0-9]+)", event.get("relative", "")) for event in day.events)
    for low, high in pairwise(sorted({int(match[1]) for match in matches if match})):
        yield from (f"Missing {prefix}{number:02} tenor" for number in range(low + 1, high))


def intraday_check(
    day: CheckInput,
    period: Annotated[Literal["H", "HH", "QH"], _Capitals],
    zone: Annotated[str, AfterValidator(check_zone)],
    ahead: Annotated[int, Field(ge=-366, le=366)],
) -> Failures:
    local = day.ondate + ahead * DAY
    needed = (midnight(local + DAY, zone) - midnight(local, zone)) // timedelta(minutes=_PERIOD_MINUTES[period])
    form = re.compile(f"(?:{local:%YD%m%d}-)?{period}([0-9]+)")
    matches = (
        form.fullmatch(each.get("relative", "")) or form.fullmatch(each.get("absolute", "")) for each in day.events
    )
    if (actual := len({match[1] for match in matches if match})) < needed:
        yield f"Expected {needed} {period} periods for {local}, got {actual}"


FUNCTIONS: dict[str, Callable[..., Failures]] = {
    "hasTenor": has_tenor,
    "noTenor": no_tenor,
    "rollingOffDayTenors": rolling_off_day_tenors,
    "zeroCheck": zero_check,
    "negativeCheck": negative_check,
    "rangeCheck": range_check,
    "changeCheck": change_check,
    "missingCheck": missing_check,
    "gapCheck": gap_check,
    "intradayCheck": intraday_check,
}


def _check_numbers(
    day: CheckInput, properties: Sequence[str], find_problem: Callable[[Json, str, float], str | None]
) -> Failures:
    for name in properties:
        if not (having_value := [event for event in day.events if event.get(name) is not None]):
            yield f"No event has {name}"
        for event in having_value:
            value = event[name]
            if (
                problem := find_problem(event, name, value)
                if _is_number(value)
                else f"{name} {quoted(value)} is not a number"
            ):
                yield f"{problem} for {_label(event)}"


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _codes(day: CheckInput) -> set[str | None]:
    return {event.get(field) for event in day.events for field in ("relative", "absolute")}


def _label(event: Json) -> str:
    return str(event.get("absolute") or event.get("relative") or event["_id"])

"""Calendars: the days on which a feed publishes."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import cache, lru_cache, partial
from typing import Any, cast

import orjson

from onewell.core.errors import Invalid
from onewell.core.json import Json
from onewell.core.validation import errors_at
from onewell.datasets.calendars.holiday_rules import HolidayRule, read_rule
from onewell.datasets.calendars.types import CalendarDefinition, CalendarRule
from onewell.datasets.ids import parse_id

_WEEKENDS = ("every Saturday named 'Weekend'", "every Sunday named 'Weekend'")
_EEX = ("1st January", "Good Friday", "Easter Monday", "1st May", "24th December to 26th December", "31st December")
_BY_RULES = {
    "DAILY": (),
    "BUSINESS": _WEEKENDS,
    "XEEE": (*_WEEKENDS, *_EEX),
}
_MAX_RULES = 500


class Calendar:
    def __init__(self, closed_in: Callable[[int], Mapping[date, str]]) -> None:
        self._closed_in = lru_cache(64)(closed_in)

    def holiday(self, day: date) -> str | None:
        """Say why the day is closed, if it is."""
        return self._closed_in(day.year).get(day)


def from_rules(rules: Sequence[CalendarRule]) -> Calendar:
    return _from_rules(orjson.dumps(rules))


@lru_cache(256)
def _from_rules(text: bytes) -> Calendar:
    rules = sorted(map(HolidayRule.parse, orjson.loads(text)), key=lambda rule: rule.type != "every")

    def closed_in(year: int) -> dict[date, str]:
        years = (year - 1, year, year + 1)
        return {day: rule.name or "Holiday" for rule in rules for each in years for day in rule.closes(each)}

    return Calendar(closed_in)


def built_in_names() -> list[str]:
    import holidays

    return sorted([*_BY_RULES, "HENG", "HTR", *holidays.list_supported_financial()])


def is_built_in(name: str) -> bool:
    return (name := name.removeprefix("#")) in _BY_RULES or name in built_in_names()


@cache
def built_in(name: str) -> Calendar:
    if (name := name.removeprefix("#")) in _BY_RULES:
        return from_rules([read_rule(phrase) for phrase in _BY_RULES[name]])
    return Calendar(partial(_library_holidays, name))


def built_in_record(name: str) -> CalendarDefinition:
    name = name.removeprefix("#")
    record: CalendarDefinition = {"_id": f"#{name}", "_type": "Calendar", "name": name, "source": "public"}
    if name in _BY_RULES:
        record["rules"] = [read_rule(phrase) for phrase in _BY_RULES[name]]
    return record


def _library_holidays(name: str, year: int) -> dict[date, str]:
    import holidays

    if name == "HENG":
        closed = holidays.country_holidays("GB", subdiv="ENG", years=year, language="en_US")
    else:
        closed = holidays.financial_holidays("XECB" if name == "HTR" else name, years=year, language="en_US")
    weekends = {day: "Weekend" for phrase in _WEEKENDS for day in HolidayRule.parse(read_rule(phrase)).closes(year)}
    return {**weekends, **closed}


def check_calendar(document: Json) -> CalendarDefinition:
    """Validate a user's calendar, and return it as it is stored."""
    id = parse_id(document.get("_id"), 1)
    if is_built_in(id):
        raise Invalid("_id", f"{id} is a built-in calendar", "choose another id")
    rules: Any = document.get("rules")
    if not isinstance(rules, list) or len(rules) > _MAX_RULES:
        raise Invalid("rules", f"must be an array of at most {_MAX_RULES} rules")
    stored = []
    for index, rule in enumerate(rules):
        with errors_at(f"rules[{index}]"):
            stored.append(read_rule(rule))
    return cast(
        "CalendarDefinition", {"name": id, **document, "_type": "Calendar", "source": "private", "rules": stored}
    )

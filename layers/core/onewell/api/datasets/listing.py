"""The parameters of a list. The order of work is filter, sort, count, skip, limit, project."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from onewell.api.datasets.expressions import Predicate
from onewell.api.datasets.filters import Filters, is_plain
from onewell.core.errors import Invalid
from onewell.core.json import canonical_json, parse_json
from onewell.core.paths import values_at
from onewell.core.predicates import any_of
from onewell.core.validation import errors_at, suggest
from onewell.datasets.text import quoted

PARAMETERS = ("_limit", "_skip", "_project", "_sort", "_distinct", "_filter", "_search")

_MAX_CHARACTERS = 8_000


class Listing:
    def __init__(self, query: Mapping[str, Sequence[str]], others: Collection[str] = ()) -> None:
        """Parse a list's query. `others` are the route's own parameters, which are no filters."""
        self._query = {name: values for name, values in query.items() if values and name not in others}
        if sum(len(name) + len(value) for name, values in self._query.items() for value in values) > _MAX_CHARACTERS:
            raise Invalid("the query", f"has more than {_MAX_CHARACTERS:,} characters")
        filters = Filters()
        self._tests = [test for name, values in self._query.items() for test in _tests(filters, name, values)]
        self._limit, self._skip = self._number("_limit", 100, -1), self._number("_skip", 0, 0)
        self._order = _order(self._last("_sort"))
        self._distinct = self._last("_distinct")
        self._project = [
            each.strip().split(".") for each in ",".join(query.get("_project", ())).split(",") if each.strip()
        ]
        self._examined = filters.fields | {path[0] for path, _ in self._order} | {self._distinct.split(".")[0]}

    def equal_to(self, field: str) -> list[str]:
        """Return the values that the field must be among, or none if the query does not simply list them."""
        values = self._query.get(field, ())
        return list(values) if all(is_plain(value) and len(value) < 250 for value in values) else []

    def examines(self, fields: Collection[str]) -> bool:
        return not self._examined.isdisjoint(fields)

    def shows(self, fields: Collection[str]) -> bool:
        return not self._distinct and (not self._project or any(path[0] in fields for path in self._project))

    def select(self, records: Iterable[Mapping[str, object]]) -> tuple[list[Any], int]:
        """Return a page, not yet projected, and the number of matches."""
        matches: list[Any] = [record for record in records if all(test(record) for test in self._tests)]
        matches.sort(key=lambda record: record["_id"])
        for path, descending in reversed(self._order):
            matches.sort(key=partial(_rank_at, path), reverse=descending)
        if self._distinct:
            values = (value for record in matches for value in values_at(record, tuple(self._distinct.split("."))))
            matches = list({canonical_json(value): value for value in values}.values())
            matches = matches if self._order else sorted(matches, key=_rank)
        unlimited = self._limit == -1 or (self._distinct and "_limit" not in self._query)
        return matches[self._skip : None if unlimited else self._skip + self._limit], len(matches)

    def project(self, record: Any) -> Any:
        return _pick(record, [["_id"], *self._project]) if self._project and not self._distinct else record

    def _last(self, name: str) -> str:
        return self._query.get(name, [""])[-1].strip()

    def _number(self, name: str, default: int, least: int) -> int:
        if not re.fullmatch("-?[0-9]{1,10}", text := self._last(name) or str(default)) or int(text) < least:
            raise Invalid(name, f"{quoted(text)} is not a whole number from {least}")
        return int(text)


def _tests(filters: Filters, name: str, values: Sequence[str]) -> list[Predicate]:
    if name in ("_filter", "_search"):
        try:
            return [
                (filters.filter if name == "_filter" else filters.search)(value) for value in values if value.strip()
            ]
        except Invalid as error:
            raise Invalid(name, str(error)) from error
    if name in PARAMETERS:
        return []
    if name.startswith("_") and name not in ("_id", "_type"):
        raise Invalid(name[:80], "is not a parameter here", suggest(name, PARAMETERS))
    return [any_of([filters.condition(name, value) for value in values])]


def _order(text: str) -> list[tuple[tuple[str, ...], bool]]:
    if text.startswith("{"):
        with errors_at("_sort"):
            directions = parse_json(text)
        if any(direction not in (1, -1) for direction in directions.values()):
            raise Invalid("_sort", "each direction must be 1 or -1")
    else:
        fields = filter(None, map(str.strip, text.split(",")))
        directions = {field.lstrip("+-"): -1 if field.startswith("-") else 1 for field in fields}
    if len(directions) > 10:
        raise Invalid("_sort", "takes at most 10 fields")
    return [(tuple(field.split(".")), direction == -1) for field, direction in directions.items()]


def _rank_at(path: tuple[str, ...], record: object) -> tuple[int, Any]:
    return _rank(next(iter(values_at(record, path, nulls=True)), None))


def _rank(value: Any) -> tuple[int, Any]:
    if value is None:
        return 0, 0
    if isinstance(value, int | float):
        return 1, value
    return (2, value) if isinstance(value, str) else (3, canonical_json(value))


def _pick(value: Any, paths: Sequence[Sequence[str]]) -> Any:
    if not all(paths):
        return value
    if isinstance(value, list):
        return [_pick(each, paths) for each in value if isinstance(each, dict)]
    picked = {}
    for name in dict.fromkeys(path[0] for path in paths):
        deeper = [path[1:] for path in paths if path[0] == name]
        if name in value and (not all(deeper) or isinstance(value[name], dict | list)):
            picked[name] = _pick(value[name], deeper)
    return picked

"""Defines a parsed well row, and picks the parser of each column's values."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

from onewell.core.json import Json, digest
from onewell.wells.columns import COORDINATES, OPTIONAL
from onewell.wells.coordinates import Axis, parse_coordinate
from onewell.wells.dates import Century, DateOrder, parse_date
from onewell.wells.numbers import Mark, parse_boolean, parse_number

EXPORTER = "onewell"
"""The `__RECORD_SOURCE` of an export."""


class WellRow(NamedTuple):
    """One version of one source's well."""

    line: int
    parsed: Json
    """The key, `__RECORD_SOURCE` and the known columns that have a value, typed."""
    unknown: list[dict[str, str]]
    delivered: list[dict[str, str]]
    """The file's own headers and text: one item, or several for a well list's repeated rows."""
    updated_at: datetime
    deleted: bool = False
    dated_by_source: bool = True

    def content(self) -> str:
        """Hash what the row says, however it was written."""
        return digest([self.parsed, self.unknown, self.deleted])


def value_parser(
    column: str, mark: Mark | None, order: DateOrder | None = None, century: Century | None = None
) -> Callable[[str], Any] | None:
    """Return the parser of a column's cells, or None for plain text."""
    if column in COORDINATES:
        axis: Axis = "latitude" if column.endswith("LATITUDE") else "longitude"
        return lambda text: parse_coordinate(text, axis, mark)
    match OPTIONAL.get(column):
        case "date":
            return lambda text: parse_date(text, order, century)
        case "number":
            return partial(parse_number, mark=mark)
        case "boolean":
            return parse_boolean
    return None


def parse_value(column: str, text: str) -> Any:
    """Parse one value that a user typed for a column."""
    parse = value_parser(column, ".")
    return parse(text) if parse else text

"""A parsed well row, and the parser of each column's values."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, NamedTuple

from onewell.core.errors import Invalid
from onewell.core.json import Json, digest
from onewell.wells.columns import API_COLUMNS, COORDINATES, OPTIONAL
from onewell.wells.dates import DateOrder, parse_date
from onewell.wells.identifiers import api_number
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
        return digest([self.parsed, self.unknown, self.deleted])


def value_parser(column: str, mark: Mark | None) -> Callable[[str, DateOrder | None], Any] | None:
    """None for a column of plain text."""
    if column in API_COLUMNS:
        return lambda text, _: _plain_api_number(text)
    match OPTIONAL[column]:
        case "date":
            return parse_date
        case "number":
            return lambda text, _: parse_number(text, mark, is_coordinate=column in COORDINATES)
        case "boolean":
            return lambda text, _: parse_boolean(text)
    return None


def _plain_api_number(text: str) -> str:
    """Spellings of one number are one content. What is left as it is gets its warning when the row is normalised."""
    try:
        return api_number(text)
    except Invalid:
        return text

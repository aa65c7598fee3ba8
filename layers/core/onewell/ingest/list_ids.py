"""Gives each row of a well list its id, without reading the rest of the row."""

import re
from collections.abc import Sequence
from contextlib import suppress

from onewell.core.errors import Invalid
from onewell.core.json import Json, digest
from onewell.core.text import alphanumeric
from onewell.wells.api_numbers import api_suffix
from onewell.wells.columns import API_COLUMNS, POSITIONS
from onewell.wells.designations import wellbore_number
from onewell.wells.identifiers import has_lost_digits, us_state_code
from onewell.wells.layout import Layout, present
from onewell.wells.north_sea import norwegian_name
from onewell.wells.row_identifiers import Identifiers
from onewell.wells.rows import parse_value
from onewell.wells.source_document import MAX_KEY_LENGTH

HASHED = (
    "there is no API number or id, so from load to load the row is known by its name, position and other values; "
    "a stable column is safer: --column CHOSEN_ID=HEADER"
)
OWN_ID = "there is no API number, so the id column is used; it must stay the same from load to load"

_NUMBERED = (*API_COLUMNS, "UWI", "NPDID")
_CONTEXT = ("STATE", "COUNTY", "COUNTRY", "NLOG_CODE", "NITG_NUMBER")
_WHOLE = re.compile(r"[0-9]{2}-?[0-9]{3}-?[0-9]{5}(-?[0-9]{2}){0,2}")
_NO_ID = ("", "na", "none", "null", "nan", "unknown", "tbd")


class RowIds:
    """Reads what identifies the rows of one table."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._numbered, self._context, self._position = (
            [column for column in columns if column in layout.columns]
            for columns in (_NUMBERED, _CONTEXT, POSITIONS["SURFACE"])
        )
        self._by_name = sorted((alphanumeric(header), index) for index, header in enumerate(layout.headers))

    def identifier(self, cells: Sequence[str | None]) -> str | None:
        """Return the row's API number with any suffix, or its UWI, NPDID or NLOG number."""
        layout = self._layout
        numbers = {column: text for column in self._numbered if (text := layout.text(column, cells))}
        if not numbers:
            return None
        row: Json = {column: text for column in self._context if (text := layout.text(column, cells))}
        row |= layout.constants | numbers
        # Only an API number that may need mending is checked against the position.
        state = us_state_code(row.get("STATE")) or ""
        if not all(text.startswith(state) and _WHOLE.fullmatch(text) for text in numbers.values()):
            for column in self._position:
                with suppress(Invalid):
                    row[column] = parse_value(column, layout.text(column, cells))
        api, uwi = Identifiers.of(row)
        if api and (suffix := max(map(api_suffix, numbers.values()))):
            return f"{api}-{suffix}"
        return api or uwi or wellbore_number(row)

    def chosen_id(self, cells: Sequence[str | None]) -> tuple[str, str]:
        """Return a well list's id for a row, and what the user should know about it."""
        columns = self._layout.columns
        if "CHOSEN_ID" in columns:
            return cells[columns["CHOSEN_ID"]] or "", ""
        if identifier := self.identifier(cells):
            return identifier, ""
        id = "" if self._layout.id_column is None else present(cells[self._layout.id_column])
        if alphanumeric(id) not in _NO_ID and len(id) <= MAX_KEY_LENGTH and not has_lost_digits(id):
            return id, OWN_ID
        name = present(cells[columns["WELL_NAME"]]) if "WELL_NAME" in columns else ""
        if "WELL_NUMBER" not in columns and (designation := norwegian_name(name)):
            return designation.wellbore, ""
        return self.row_hash(cells)[:32], HASHED

    def row_hash(self, cells: Sequence[str | None]) -> str:
        """Hash a row, whatever the order of its columns, its empty ones, its padding and the style of its headers."""
        return digest([(name, text) for name, at in self._by_name if cells[at] and (text := present(cells[at]))])

"""Gives each row of a well list its id, without reading the rest of the row."""

from collections.abc import Sequence
from contextlib import suppress

from onewell.core.errors import Invalid
from onewell.core.json import Json, digest
from onewell.core.text import alphanumeric
from onewell.wells.api_numbers import api_suffix, is_whole
from onewell.wells.columns import API_COLUMNS, POSITIONS
from onewell.wells.designations import wellbore_number
from onewell.wells.identifiers import has_lost_digits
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
_NO_ID = ("", "na", "none", "null", "nan", "unknown", "tbd")


class RowIds:
    """Reads what identifies the rows of one table."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._numbered, self._context, self._position = (
            [column for column in columns if column in layout.columns]
            for columns in (_NUMBERED, _CONTEXT, POSITIONS["SURFACE"])
        )
        is_one_column = len(self._numbered) == 1 and self._numbered[0] in API_COLUMNS and "API" not in layout.joined
        self._only_api = layout.columns[self._numbered[0]] if is_one_column else None
        self._by_name = sorted((alphanumeric(header), index) for index, header in enumerate(layout.headers))

    def identifier(self, cells: Sequence[str | None]) -> str | None:
        """Return the row's API number with any suffix, or its UWI, NPDID or NLOG number."""
        layout = self._layout
        if not self._numbered:
            return None
        if self._only_api is not None and is_whole(text := cells[self._only_api] or "", self._state(cells)):
            return text
        numbers = {column: text for column in self._numbered if (text := layout.text(column, cells))}
        if not numbers:
            return None
        row: Json = {column: text for column in self._context if (text := layout.text(column, cells))}
        row |= layout.constants | numbers
        # Only an API number that may need mending is checked against the position.
        if not all(is_whole(text, row.get("STATE")) for text in numbers.values()):
            row |= self._coordinates(cells)
        api, uwi = Identifiers.of(row)
        if api and (suffix := max(map(api_suffix, numbers.values()))):
            return f"{api}-{suffix}"
        return api or uwi or wellbore_number(row)

    def _coordinates(self, cells: Sequence[str | None]) -> Json:
        coordinates = {}
        for column in self._position:
            with suppress(Invalid):
                coordinates[column] = parse_value(column, self._layout.text(column, cells))
        return coordinates

    def _state(self, cells: Sequence[str | None]) -> str | None:
        return cells[self._layout.columns["STATE"]] if "STATE" in self._layout.columns else None

    def chosen_id(self, cells: Sequence[str | None]) -> tuple[str, str]:
        """Return a well list's id for a row, and what the user should know about it."""
        columns = self._layout.columns
        if "CHOSEN_ID" in columns:
            return cells[columns["CHOSEN_ID"]] or "", ""
        if identifier := self.identifier(cells):
            return identifier, ""
        id = "" if self._layout.id_column is None else present(cells[self._layout.id_column])
        is_placeholder = not id[-1:].isdigit() and alphanumeric(id) in _NO_ID
        if not is_placeholder and len(id) <= MAX_KEY_LENGTH and not ("+" in id and has_lost_digits(id)):
            return id, OWN_ID
        name = present(cells[columns["WELL_NAME"]]) if "WELL_NAME" in columns else ""
        if "WELL_NUMBER" not in columns and norwegian_name(name):
            # A British name looks the same, but lies outside the quadrant. Eastings and northings say nothing.
            degrees = tuple(value for value in self._coordinates(cells).values() if 0 < abs(value) <= 180)
            if designation := norwegian_name(name, degrees if len(degrees) == 2 else None):
                return designation.wellbore, ""
        return self.row_hash(cells)[:32], HASHED

    def row_hash(self, cells: Sequence[str | None]) -> str:
        """Hash a row, whatever the order of its columns, its empty ones, its padding and the style of its headers."""
        texts = [(name, cell.strip()) for name, at in self._by_name if (cell := cells[at])]
        return digest([each for each in texts if each[1] not in ("", "NULL")])

"""Checks and types one row. A bad optional value is a warning; a bad key or audit value rejects the row."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from onewell.core.csv_files import unescape_formula
from onewell.core.errors import Invalid
from onewell.core.json import Json
from onewell.ingest.readers.table import Row
from onewell.sources.tally import Tally
from onewell.wells.api_numbers import is_whole, read_api_number
from onewell.wells.columns import API_COLUMNS, AUDIT, KEY, LENGTHS
from onewell.wells.dates import Century, DateOrder, parse_instant
from onewell.wells.identifiers import has_lost_digits
from onewell.wells.layout import Layout, present
from onewell.wells.lengths import UNITS, parse_length, unit_named
from onewell.wells.numbers import Mark, parse_boolean
from onewell.wells.placeholders import is_placeholder
from onewell.wells.rows import EXPORTER, WellRow, value_parser
from onewell.wells.source_document import MAX_KEY_LENGTH, Source, Sources

type _Parser = Callable[[str], Any] | None


class Spelling(NamedTuple):
    """How a file writes dates and numbers."""

    given_order: DateOrder | None
    """What the user said. The source document comes next, and then what the values prove."""
    proven_order: DateOrder | None
    marks: Mapping[str, Mark | None]
    century: Century


class RowParser:
    """Parses the rows of one file, and counts its warnings in a tally."""

    def __init__(self, layout: Layout, spelling: Spelling, tally: Tally) -> None:
        self._layout, self._spelling, self._tally = layout, spelling, tally
        self._api_columns = [column for column in API_COLUMNS if column in layout.columns]
        self._unknown = [(layout.headers[index].upper(), index) for index in layout.unknown]
        self._spread = {*layout.joined, *layout.second_columns}
        self._parsers: dict[DateOrder | None, list[tuple[str, int, _Parser]]] = {}

    def optional_values(self, row: Row, source: Source) -> Json:
        """Parse the cells other than the key and audit ones, and add what the file says for all rows."""
        layout, cells = self._layout, row.cells
        values: Json = dict(layout.constants)
        for column, index, parse in self._parsers_for(self._order(source)):
            if not (cell := cells[index]) and column not in layout.second_columns:
                continue
            is_plain = cell and cell.isascii() and "\0" not in cell and column not in self._spread
            if (text := cell.strip() if cell and is_plain else layout.text(column, cells)) and text != "NULL":
                try:
                    if column in LENGTHS:
                        self._add_length(values, column, text, row)
                    else:
                        values[column] = parse(text) if parse else text
                except Invalid as error:
                    if not is_placeholder(text):
                        self._tally.warn(row.line, layout.headers[index], error.detail, text[:100])
        for column in self._api_columns:
            # Spellings of one number are one content. One that is left gets its warning when the row is normalised.
            if column in values and not is_whole(values[column], values.get("STATE")):
                with suppress(Invalid):
                    values[column] = read_api_number(values[column], values)
        return values

    def _parsers_for(self, order: DateOrder | None) -> list[tuple[str, int, _Parser]]:
        if order not in self._parsers:
            self._parsers[order] = [
                (column, index, value_parser(column, self._spelling.marks.get(column), order, self._spelling.century))
                for column, index in self._layout.columns.items()
                if column not in (*KEY, *AUDIT)
            ]
        return self._parsers[order]

    def _add_length(self, values: Json, column: str, text: str, row: Row) -> None:
        number, unit = parse_length(text, self._spelling.marks.get(column))
        if not number and column in self._layout.never_zero:
            return
        stated = unit or self._layout.units.get(column)
        if isinstance(stated, int):
            name = present(row.cells[stated])
            if not (stated := unit_named(name)) and name:
                raise Invalid("", "its unit is neither feet nor metres")
        values[column] = number
        if stated:
            values.setdefault(UNITS, {})[column] = stated

    def unknown_values(self, row: Row) -> dict[str, str]:
        """Return the cells that are not read, by their headers in capitals."""
        return {
            header: text for header, index in self._unknown if row.cells[index] and (text := present(row.cells[index]))
        }

    def delivered(self, row: Row) -> dict[str, str]:
        """Return every cell as it arrived, by its header."""
        return {header: cell for header, cell in zip(self._layout.headers, row.cells, strict=True) if cell}

    def header_row(self, row: Row, sources: Sources) -> WellRow:
        """Parse a row of a `WELL_HEADERS` file. Raises `Invalid`, naming the column."""
        if row.cells[self._layout.columns["__RECORD_SOURCE"]] == EXPORTER:
            row = row._replace(cells=[cell and unescape_formula(cell) for cell in row.cells])
        key = {column: self.required(row, column) for column in ("CHOSEN_ID", "DATASOURCE", "__RECORD_SOURCE")}
        source = sources[key["DATASOURCE"]]
        if (project := self._project(row, source)) is not None:
            key["PROJECT_NAME"] = project
        updated_at = self._audit(
            row, "__UPDATED_AT", lambda text: parse_instant(text, self._order(source), source.zone)
        )
        deleted = self._audit(row, "__SOFT_DELETE", parse_boolean)
        parsed = {**key, **({} if deleted else self.optional_values(row, source))}
        return WellRow(row.line, parsed, [self.unknown_values(row)], [self.delivered(row)], updated_at, deleted)

    def required(self, row: Row, column: str) -> str:
        """Return a key or audit cell exactly as it arrived, as keys are never trimmed."""
        cell = row.cells[self._layout.columns[column]]
        if not cell or not present(cell):
            raise Invalid(self._header(column), "a value is required")
        if column == "CHOSEN_ID" and has_lost_digits(cell):
            problem = f"a spreadsheet has dropped digits of the id {cell}, which other wells may now share"
            raise Invalid(self._header(column), problem, "save the column as text")
        return self._within_limit(cell, column)

    def _project(self, row: Row, source: Source) -> str | None:
        cell = row.cells[self._layout.columns["PROJECT_NAME"]]
        meaning = source.declared.null_project_name
        if cell is None or (cell == "NULL" and meaning == "company"):
            return None
        if not cell.strip():
            raise Invalid(self._header("PROJECT_NAME"), "a blank string is neither NULL nor a project's name")
        if cell == "NULL" and meaning is None:
            hint = "set nullProjectName to company or project in the source document"
            raise Invalid(
                self._header("PROJECT_NAME"), "the text NULL could mean no project, or one of that name", hint
            )
        return self._within_limit(cell, "PROJECT_NAME")

    def _audit(self, row: Row, column: str, parse: Callable[[str], Any]) -> Any:
        text = self.required(row, column)
        try:
            return parse(text)
        except Invalid as error:
            raise Invalid(self._header(column), f"{text[:100]!r}: {error.problem}", error.hint) from error

    def _within_limit(self, cell: str, column: str) -> str:
        if len(cell) > MAX_KEY_LENGTH:
            raise Invalid(self._header(column), f"the value is longer than {MAX_KEY_LENGTH} characters")
        return cell

    def _header(self, column: str) -> str:
        return self._layout.headers[self._layout.columns[column]]

    def _order(self, source: Source) -> DateOrder | None:
        return self._spelling.given_order or source.declared.date_order or self._spelling.proven_order

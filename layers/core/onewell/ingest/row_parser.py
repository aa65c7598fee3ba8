"""Checks and types one row. A bad optional value is a warning; a bad key or audit value rejects the row."""

from collections.abc import Callable, Sequence
from typing import Any

from onewell.core.csv_files import unescape_formula
from onewell.core.errors import Invalid
from onewell.core.json import Json
from onewell.ingest.readers.table import Row
from onewell.sources.tally import Tally
from onewell.wells.columns import OPTIONAL
from onewell.wells.dates import DateOrder, parse_instant, proven_order
from onewell.wells.identifiers import has_lost_digits
from onewell.wells.layout import Layout
from onewell.wells.numbers import Mark, parse_boolean, proven_mark
from onewell.wells.rows import EXPORTER, WellRow, value_parser
from onewell.wells.source_document import MAX_KEY_LENGTH, Source, Sources


class FormatDetector:
    """How a file writes dates and numbers, as far as its own values prove it."""

    def __init__(self, layout: Layout, separator: str) -> None:
        types = {index: OPTIONAL.get(column) for column, index in layout.columns.items()}
        audit = [layout.columns[name] for name in ("__UPDATED_AT", "__CREATED_AT") if name in layout.columns]
        self._dates = [*audit, *(index for index, type in types.items() if type == "date")]
        self._numbers = [index for index, type in types.items() if type == "number"]
        self._unknown = layout.unknown if self._dates else []
        self._separator = separator
        self._orders: set[DateOrder | None] = set()
        self._other_orders: set[DateOrder | None] = set()
        self._marks: set[Mark | None] = set() if separator else {"."}

    def observe(self, cells: Sequence[str | None]) -> None:
        self._orders.update([proven_order(cell.strip()) for index in self._dates if (cell := cells[index])])
        if self._orders <= {None}:
            self._other_orders.update([proven_order(cell.strip()) for index in self._unknown if (cell := cells[index])])
        self._marks.update([proven_mark(cell.strip()) for index in self._numbers if (cell := cells[index])])

    def order(self) -> DateOrder | None:
        proven = self._orders - {None} or self._other_orders - {None}
        return proven.pop() if len(proven) == 1 else None

    def mark(self) -> Mark | None:
        proven = self._marks - {None} or ({"."} if self._separator == "," else set())
        return proven.pop() if len(proven) == 1 else None


class RowParser:
    def __init__(
        self, layout: Layout, given: DateOrder | None, proven: DateOrder | None, mark: Mark | None, tally: Tally
    ) -> None:
        """One order of dates may be `given` by the user, and one `proven` by the file's values."""
        self._layout, self._tally = layout, tally
        self._given_order, self._proven_order = given, proven
        self._optional = [
            (name, index, value_parser(name, mark)) for name, index in layout.columns.items() if name in OPTIONAL
        ]
        self._unknown = [(layout.headers[index].upper(), index) for index in layout.unknown]

    def optional_values(self, row: Row, source: Source) -> Json:
        values = {}
        order = self._order(source)
        for column, index, parse in self._optional:
            if text := present(row.cells[index]):
                try:
                    values[column] = parse(text, order) if parse else text
                except Invalid as error:
                    self._tally.warn(row.line, self._layout.headers[index], error.detail, text[:100])
        return values

    def unknown_values(self, row: Row) -> dict[str, str]:
        return {header: text for header, index in self._unknown if (text := present(row.cells[index]))}

    def delivered(self, row: Row) -> dict[str, str]:
        return {header: cell for header, cell in zip(self._layout.headers, row.cells, strict=True) if cell}

    def header_row(self, row: Row, sources: Sources) -> WellRow:
        """A row of a `WELL_HEADERS` file. Raises `Invalid`, naming the column."""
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
        """Exactly as it arrived: keys are never trimmed."""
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
        return self._given_order or source.declared.date_order or self._proven_order


def present(cell: str | None) -> str:
    """A cell's trimmed text, or "" if it is NULL."""
    text = cell.strip() if cell else ""
    return "" if text == "NULL" else text

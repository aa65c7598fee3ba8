"""Makes the first pass over a table, to learn its columns, how it writes values, and which well each row is about."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from itertools import chain, islice
from typing import NamedTuple, TypedDict

from onewell.core.errors import Invalid
from onewell.core.json import Json
from onewell.ingest.format_detector import FormatDetector
from onewell.ingest.list_ids import RowIds
from onewell.ingest.readers.table import Row, Table
from onewell.wells.dates import DateOrder
from onewell.wells.layout import ColumnReport, distinct_headers, present
from onewell.wells.numbers import Mark
from onewell.wells.source_document import MAX_KEY_LENGTH

MAX_SOURCES = 100
"""In one file. More is a sign that DATASOURCE holds something else."""
_SAMPLE_ROWS, _SAMPLE_CELLS = 1000, 200_000


class TableFormat(TypedDict, total=False):
    """How to read a table's rows. It is stored in the load's plan."""

    layout: Json
    separator: str
    order: DateOrder | None
    """The order of dates that the values prove."""
    marks: dict[str, Mark | None]
    """Each column's decimal mark."""
    mark: Mark | None
    """In a plan of format 1, that of all columns."""
    shortYears: list[int]


class ColumnsReport(TypedDict, total=False):
    """The part of a file's report that says how its columns were read."""

    headers: list[str]
    recognised: dict[str, str]
    """By column, its header in the file."""
    unrecognised: list[str]
    columns: list[ColumnReport]
    """For each header, how it was read and why."""


class ScannedRow(NamedTuple):
    well: str
    """What the rows of one well have in common, such as the first ten digits of an API number. Empty if unknown."""
    id: str
    """In a well list, the row's id. Rows that share one are folded."""
    row: Row


class TableScan:
    """Decides a table's layout, and then learns the rest while `rows` is read."""

    def __init__(self, table: Table, chosen: Mapping[str, str], keep: list[str], *, has_unit: bool = False) -> None:
        """`chosen` gives the header of some columns, and `keep` the headers of the user's own columns.

        `has_unit` says whether the source document gives the unit of lengths.
        """
        from onewell.wells.recognition.table import Choices, recognise  # Only a planner needs it.

        self.table, self._rest = table, table.rows()
        self._first = list(islice(self._rest, min(_SAMPLE_ROWS, _SAMPLE_CELLS // max(len(table.header), 1))))
        sample = [row.cells for row in self._first if not row.fault]
        self.layout, self._columns = recognise(table.header, sample, Choices(chosen, keep, has_unit), table.geometry)
        self.sources: set[str] = set()
        """The values of DATASOURCE."""
        self._ids = RowIds(self.layout)
        self._formats = FormatDetector(self.layout, table.separator)

    def rows(self) -> Iterator[ScannedRow]:
        """Yield every row, once."""
        for row in chain(self._first, self._rest):
            if row.fault:
                yield ScannedRow("", "", row)
                continue
            self._formats.observe(row.cells)
            if self.layout.is_list:
                id = self._ids.chosen_id(row.cells)[0]
                yield ScannedRow(id[:10] if id[:10].isdigit() else "", id, row)
            else:
                self._add_source(row.cells[self.layout.columns["DATASOURCE"]] or "")
                yield ScannedRow((self._ids.identifier(row.cells) or "")[:10], "", row)

    def format(self) -> TableFormat:
        """Say how to read the rows, once all have been seen."""
        return {
            "layout": asdict(self.layout),
            "separator": self.table.separator,
            "order": self._formats.order(),
            "marks": dict(self._formats.marks()),
            "shortYears": self._formats.short_years(),
        }

    def report(self) -> ColumnsReport:
        """Say how the columns were read."""
        unknown = (self.layout.headers[index] for index in self.layout.unknown)
        return {
            "headers": self.layout.headers,
            "recognised": self.layout.recognised,
            "unrecognised": [header for header in unknown if not header.startswith("(column ")],
            "columns": self._columns,
        }

    def _add_source(self, name: str) -> None:
        if name not in self.sources and is_source_name(name):
            self.sources.add(name)
            if len(self.sources) > MAX_SOURCES:
                raise Invalid("DATASOURCE", f"has more than {MAX_SOURCES} values", "check that the columns are in line")


def unread_columns(table: Table) -> ColumnsReport:
    """Describe a table's columns before any is recognised, so that a user can name them if the file is refused."""
    rows = [row.cells for row in islice(table.rows(), 20) if not row.fault]
    headers = distinct_headers(table.header)
    samples = (next(filter(None, (present(cells[at])[:60] for cells in rows)), None) for at in range(len(headers)))
    columns = zip(headers, samples, strict=True)
    return {"headers": headers, "columns": [{"header": h, "readAs": [], "why": "", "sample": s} for h, s in columns]}


def is_source_name(name: str) -> bool:
    """Tell whether a DATASOURCE cell can name a source."""
    return bool(present(name)) and len(name) <= MAX_KEY_LENGTH

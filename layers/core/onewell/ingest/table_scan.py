"""The first pass over a table: what its columns are, how it writes values, and which well each row is about."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import NamedTuple, TypedDict

from onewell.core.errors import Invalid
from onewell.core.json import Json
from onewell.ingest.readers.table import Row, Table
from onewell.ingest.row_parser import FormatDetector, present
from onewell.ingest.well_list import RowIds
from onewell.wells.dates import DateOrder
from onewell.wells.layout import recognise
from onewell.wells.numbers import Mark
from onewell.wells.source_document import MAX_KEY_LENGTH

MAX_SOURCES = 100
"""In one file. More is a sign that DATASOURCE holds something else."""


class TableFormat(TypedDict, total=False):
    """How to read a table's rows. It is stored in the load's plan."""

    layout: Json
    separator: str
    order: DateOrder | None
    """The order of dates that the values prove."""
    mark: Mark | None


class ColumnsReport(TypedDict, total=False):
    """The part of a file's report that says how its columns were read."""

    headers: list[str]
    recognised: dict[str, str]
    """By column, its header in the file."""
    unrecognised: list[str]


class ScannedRow(NamedTuple):
    well: str
    """What the rows of one well have in common, such as the first ten digits of an API number. Empty if unknown."""
    id: str
    """In a well list, the row's id. Rows that share one are folded."""
    row: Row


class TableScan:
    """Decides a table's layout, and then learns the rest while `rows` is read."""

    def __init__(self, table: Table, chosen: Mapping[str, str], keep: list[str]) -> None:
        """`chosen` gives the header of some columns, and `keep` the headers of the user's own columns."""
        self.table, self._keep = table, keep
        self.layout = recognise(table.header, chosen)
        self.sources: set[str] = set()
        """The values of DATASOURCE."""
        self._ids = RowIds(self.layout)
        self._formats = FormatDetector(self.layout, table.separator)
        self._hashes = 0

    def rows(self) -> Iterator[ScannedRow]:
        for row in self.table.rows():
            if row.fault:
                yield ScannedRow("", "", row)
                continue
            self._formats.observe(row.cells)
            if self.layout.is_list:
                self._hashes += int(self._ids.row_hash(row.cells), 16)
                id = self._ids.chosen_id(row.cells)[0]
                yield ScannedRow(id[:10] if id[:10].isdigit() else "", id, row)
            else:
                self._add_source(row.cells[self.layout.columns["DATASOURCE"]] or "")
                yield ScannedRow((self._ids.identifier(row.cells) or "")[:10], "", row)

    @property
    def fingerprint(self) -> str:
        """A hash that is the same for the same list in any order."""
        return f"{self._hashes % 2**256:x}" if self.layout.is_list else ""

    def format(self) -> TableFormat:
        return {
            "layout": asdict(self.layout),
            "separator": self.table.separator,
            "order": self._formats.order(),
            "mark": self._formats.mark(),
        }

    def report(self) -> ColumnsReport:
        unknown = (self.layout.headers[index] for index in self.layout.unknown)
        return {
            "headers": self.layout.headers,
            "recognised": self.layout.recognised,
            "unrecognised": [header for header in unknown if not header.startswith("(column ")],
        }

    def _add_source(self, name: str) -> None:
        if name not in self.sources and is_source_name(name):
            self.sources.add(name)
            if len(self.sources) > MAX_SOURCES:
                raise Invalid("DATASOURCE", f"has more than {MAX_SOURCES} values", "check that the columns are in line")


def is_source_name(name: str) -> bool:
    return bool(present(name)) and len(name) <= MAX_KEY_LENGTH

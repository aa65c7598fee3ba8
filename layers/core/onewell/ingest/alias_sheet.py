"""Reads a sheet of aliases from a file in any format that loads take."""

from pathlib import Path
from tempfile import TemporaryDirectory

from onewell.core.csv_files import unescape_formula
from onewell.core.errors import Invalid
from onewell.ingest.readers.formats import read_file
from onewell.ingest.readers.packing import unpack
from onewell.ingest.readers.table import ReadOptions, Table
from onewell.wells.aliases import HOW_TO_HEAD, MAX_ALIASES, alias_column

_STANDARD = {"STANDARD_STATUS", "STANDARD_OPERATOR", "PARENT_OPERATOR"}


def read_alias_sheet(file: Path, sheet: str | None) -> dict[int, dict[str, str]]:
    """Return the rows by their lines, without the columns that aliases do not use."""
    options = ReadOptions(lambda cells: len(set(map(alias_column, cells)) - {None}), sheet=sheet)
    with TemporaryDirectory() as scratch:
        unpack(file, copy := Path(scratch, "sheet"))
        table = read_file(copy, file.name, options)
        if not isinstance(table, Table) or _STANDARD.isdisjoint(map(alias_column, table.header)):
            raise Invalid("", "there is no column of standard values", HOW_TO_HEAD)
        return _rows(table)


def _rows(table: Table) -> dict[int, dict[str, str]]:
    columns = [(name, index) for index, header in enumerate(table.header) if (name := alias_column(header))]
    if len(dict(columns)) < len(columns):
        raise Invalid("", "two columns have one meaning", HOW_TO_HEAD)
    rows: dict[tuple[str, ...], tuple[int, dict[str, str]]] = {}
    for line, cells, fault in table.rows():
        if fault:
            raise Invalid(f"line {line}", fault)
        row = {name: unescape_formula(cells[index] or "").strip() for name, index in columns}
        if any(row.values()):
            rows.setdefault(tuple(row.values()), (line, row))
        if len(rows) > MAX_ALIASES:
            raise Invalid("", f"a sheet holds at most {MAX_ALIASES:,} different rows")
    if not rows:
        raise Invalid("", "there are no rows")
    return dict(rows.values())

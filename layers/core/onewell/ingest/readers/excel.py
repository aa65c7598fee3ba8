"""Reads the sheet of an Excel workbook that holds the wells."""

import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from onewell.core.errors import Invalid
from onewell.core.validation import suggest
from onewell.ingest.readers.table import LINES_ABOVE_HEADER, ReadOptions, Row, Table, cell_text, typed_rows

MAX_CELLS = 20_000_000
"""Rows times columns, as a sheet is held in memory whole."""
MAX_XML_BYTES = 1024**3

_FILLED_CELL = re.compile(rb'c [^<>]*?\br="([A-Z]{1,9})(\d{1,12})"[^<>]*(?<!/)>')
_SHOWN_DIGITS = 6  # of a long number in a cell of the General format


class _Candidate(NamedTuple):
    familiarity: int
    name: str
    header: Row


def read_excel(path: Path, shape: ReadOptions) -> Table:
    try:
        if zipfile.is_zipfile(path):
            _check_size(path)
        with CalamineWorkbook.from_path(path) as book:
            names = [each.name for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
            if shape.sheet is not None and shape.sheet not in names:
                raise Invalid("--sheet", f"the workbook has no sheet {shape.sheet!r}", suggest(shape.sheet, names))
            found, sheet = [], None
            for name in names if shape.sheet is None else [shape.sheet]:
                candidate = _candidate(looked_at := book.get_sheet_by_name(name, load_merged_cells=False), shape)
                found += [candidate] if candidate else []
                sheet = looked_at if candidate and candidate is max(found) else sheet
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise Invalid("", f"the file cannot be read as an Excel workbook ({error})", "save it as .xlsx") from error
    if sheet is None:
        raise Invalid("", "the file is empty")
    best, *others = sorted(found, reverse=True)
    if rivals := sorted(each.name for each in others if each.familiarity == best.familiarity > 0):
        named = ", ".join(map(repr, sorted([best.name, *rivals])))
        raise Invalid("", f"the sheets {named} could each hold the wells", "choose one with --sheet")
    remarks = [f"only the sheet {best.name!r} was read, and not {each.name!r}; --sheet chooses" for each in others]
    return Table([cell or "" for cell in best.header.cells], lambda: _rows(sheet, best.header), remarks=remarks)


def _candidate(sheet: CalamineSheet, shape: ReadOptions) -> _Candidate | None:
    if sheet.start is None:
        return None
    top = islice((row for row in typed_rows(sheet.iter_rows()) if any(row.cells)), LINES_ABOVE_HEADER)
    scored = [
        _Candidate(shape.familiarity([cell or "" for cell in row.cells]), sheet.name, row)
        for row in top
        if shape.header_line in (None, row.line)
    ]
    return max(scored, key=lambda each: each.familiarity, default=None)


def _rows(sheet: CalamineSheet, header: Row) -> Iterator[Row]:
    rounded = _rounded_columns(sheet.iter_rows())
    for line, values in islice(enumerate(sheet.iter_rows(), 1), header.line, None):
        cells = [cell_text(value) for value in values]
        for column in rounded:
            if _is_long(values[column]):
                cells[column] = f"{values[column]:.{_SHOWN_DIGITS - 1}E}"
        if any(cell and cell.strip() for cell in cells) and cells != header.cells:
            yield Row(line, [cell or None for cell in cells])


def _rounded_columns(rows: Iterator[Sequence[Any]]) -> list[int]:
    """A number that Excel once saved as 3.30531E+13 comes back as 33053100000000, which looks whole.

    Only its column gives it away: every long number there ends in zeros.
    """
    rounded: dict[int, int] = {}
    whole: set[int] = set()
    for values in rows:
        for column, value in enumerate(values):
            if column not in whole and _is_long(value):
                rounded[column] = rounded.get(column, 0) + 1
                if float(f"{value:.{_SHOWN_DIGITS - 1}E}") != value:
                    whole.add(column)
    return [column for column, count in rounded.items() if count > 1 and column not in whole]


def _is_long(value: Any) -> bool:
    return type(value) in (float, int) and value >= 1e11


def _check_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise Invalid("", "the file is a ZIP archive, but no Excel workbook", "unzip it, or save it as .xlsx")
        if sum(member.file_size for member in archive.infolist()) > MAX_XML_BYTES:
            raise Invalid("", f"unpacked, the workbook is larger than {MAX_XML_BYTES:,} bytes", "save it as CSV")
        for name in filter(re.compile(r"xl/.*sheet.*\.xml").fullmatch, archive.namelist()):
            columns = rows = 0
            with archive.open(name) as sheet:
                tail = b""
                while block := sheet.read(1 << 20):
                    if cells := _FILLED_CELL.findall(tail + block):
                        letters, numbers = map(set, zip(*cells, strict=True))
                        columns, rows = max(columns, *map(_column_number, letters)), max(rows, *map(int, numbers))
                    if columns * rows > MAX_CELLS:
                        hint = "delete stray cells far from the table, or save it as CSV"
                        raise Invalid("", f"a sheet spans more than {MAX_CELLS:,} cells", hint)
                    tail = block[-200:]


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))

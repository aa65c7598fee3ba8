"""Reads the sheet of an Excel workbook that holds the wells."""

import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from onewell.core.errors import Invalid
from onewell.ingest.readers.body import Body
from onewell.ingest.readers.header import NO_HEADER, TOP_ROWS, filled, find_header, preview, texts
from onewell.ingest.readers.sheets import choose_table
from onewell.ingest.readers.table import EmptyFile, ReadOptions, Row, Table, cell_text, typed_rows

MAX_CELLS = 20_000_000
"""Rows times columns, as a sheet is held in memory whole."""
MAX_XML_BYTES = 1024**3

_FILLED_CELL = re.compile(rb'c [^<>]*?\br="([A-Z]{1,9})(\d{1,12})"[^<>]*(?<!/)>')
_SHOWN_DIGITS = 6  # of a long number in a cell of the General format


def read_excel(path: Path, options: ReadOptions) -> Table:
    """Read the sheet that the user names, or else the one with the most familiar header."""
    try:
        if zipfile.is_zipfile(path):
            _check_size(path)
        with CalamineWorkbook.from_path(path) as book:
            names = [each.name for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
            return choose_table(
                "sheet",
                names,
                lambda name: _table(book.get_sheet_by_name(name, load_merged_cells=False), options),
                options,
            )
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise Invalid("", f"the file cannot be read as an Excel workbook ({error})", "save it as .xlsx") from error


def _table(sheet: CalamineSheet, options: ReadOptions) -> Table:
    rows = filter(filled, typed_rows(sheet.iter_rows())) if sheet.start else iter([])
    if not (top := list(islice(rows, TOP_ROWS + (options.header_line or 0)))):
        raise EmptyFile
    header = find_header(top, options)
    if header.line == NO_HEADER and options.header and len(options.header) == len(header.cells):
        header = header._replace(cells=options.header)
    body = Body(header, top, options)
    return Table(texts(header), lambda: body.rows(_rows(sheet, header)), "", body.remarks, preview(top, header))


def _rows(sheet: CalamineSheet, header: Row) -> Iterator[Row]:
    rounded = _rounded_columns(sheet.iter_rows())
    for line, values in islice(enumerate(sheet.iter_rows(), 1), header.line, None):
        cells = [cell_text(value) or None for value in values]
        for column in rounded:
            if _is_long(values[column]):
                cells[column] = f"{values[column]:.{_SHOWN_DIGITS - 1}E}"
        yield Row(line, cells if any(cell and cell.strip() for cell in cells) else ())


def _rounded_columns(rows: Iterator[Sequence[Any]]) -> list[int]:
    """Find the columns whose long numbers have lost digits.

    A number that Excel once saved as 3.30531E+13 comes back as 33053100000000, which looks whole.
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
    """Refuse a workbook that would not fit in memory, before it is opened."""
    with zipfile.ZipFile(path) as archive:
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

"""Writes a table as an Excel workbook, and refuses one that Excel cannot hold whole."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import Any, BinaryIO

import orjson

from onewell.core.errors import Invalid
from onewell.core.output import writing_to
from onewell.reporting.export_tables import Table

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
MAX_CHARACTERS = 32_767
"""In a cell. Excel counts in UTF-16, so an emoji is two."""

_MAX_EXACT_INTEGER = 10**15 - 1
_HINT = "use --format csv or jsonl, which have no such limit"


def write_xlsx(table: Table, out: BinaryIO) -> None:
    """Write an Excel workbook of one sheet, or nothing if it would lose anything.

    Unlike CSV it has types, so a spreadsheet keeps an API number's zeros and does not take 1-12 for a date.
    """
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with writing_to(f"a temporary file in {gettempdir()}"), TemporaryDirectory() as folder:
        path = Path(folder, "export.xlsx")
        book = Workbook(path, {"constant_memory": True, "use_zip64": True, "tmpdir": folder})
        sheet = book.add_worksheet("WELL_HEADERS")
        sheet.freeze_panes(1, 0)
        with sheet.row_data_fh:  # The library would leave it open if the table is refused.
            _write_rows(sheet, table)
            try:
                book.close()
            except FileCreateError as error:
                raise error.args[0] from None
        with path.open("rb") as workbook:
            shutil.copyfileobj(workbook, out)


def _write_rows(sheet: Any, table: Table) -> None:
    header: Sequence[str] = ()
    for number, row in enumerate(table):
        header = header or row
        if number == MAX_ROWS:
            raise Invalid("--format", f"an Excel sheet holds {MAX_ROWS:,} rows, and there are more", _HINT)
        if len(row) > MAX_COLUMNS:
            raise Invalid("--format", f"an Excel sheet holds {MAX_COLUMNS:,} columns, and there are more", _HINT)
        for column, value in enumerate(row):
            if value is None:
                continue
            if type(value) in (bool, float) or (type(value) is int and abs(value) <= _MAX_EXACT_INTEGER):
                sheet.write(number, column, value)
                continue
            text = value if type(value) is str else orjson.dumps(value).decode()
            if 2 * len(text) > MAX_CHARACTERS and (length := len(text.encode("utf-16-le")) // 2) > MAX_CHARACTERS:
                subject = f"{header[column]} of {_name_row(header, row)}" if number else "a column's name"
                problem = f"{subject} has {length:,} characters, and an Excel cell holds {MAX_CHARACTERS:,}"
                raise Invalid("--format", problem, _HINT)
            if text.startswith("<r>") and text.endswith("</r>"):  # The library would take it for the sheet's own XML.
                sheet.write_rich_string(number, column, text[0], text[1], text[2:])
            else:
                sheet.write_string(number, column, text)


def _name_row(header: Sequence[str], row: Sequence[Any]) -> str:
    """Name a row by its golden id and, if it has them, its well's name and API number."""
    cells = dict(zip(header, row, strict=True))
    names = [str(cells[name])[:60] for name in ("WELL_NAME", "FacilityName", "API10") if cells.get(name)]
    return f"{', '.join(names)} ({cells['MASTER_ID']})" if names else str(cells["MASTER_ID"])

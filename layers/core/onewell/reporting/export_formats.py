"""The file formats of `onewell export`. To add one, write its function and give it a line in `FORMATS`."""

import codecs
import csv
import io
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import BinaryIO

import orjson

from onewell.core.csv_files import escape_formula
from onewell.core.errors import Invalid
from onewell.osdu.types import Record
from onewell.reporting.export_tables import Table, flatten, golden_table, point_at

_EXCEL_ROWS = 1_048_576


@dataclass(frozen=True, slots=True)
class TableFormat:
    """A format of rows and columns, which can hold golden records or the crosswalk."""

    write: Callable[[Table, BinaryIO], None]
    is_binary: bool = False


@dataclass(frozen=True, slots=True)
class RecordFormat:
    """A format that is written from whole golden records."""

    write: Callable[[Iterable[Record], BinaryIO], None]
    is_binary: bool = False


type ExportFormat = TableFormat | RecordFormat


def write_csv(table: Table, out: BinaryIO) -> None:
    """Write CSV in UTF-8, escaping text that a spreadsheet would run as a formula."""
    rows = ([value if value is None else escape_formula(value) for value in row] for row in table)
    csv.writer(codecs.getwriter("utf-8")(out)).writerows(rows)


def write_xlsx(table: Table, out: BinaryIO) -> None:
    """Write an Excel workbook of one sheet.

    Unlike CSV it has types, so a spreadsheet keeps an API number's zeros and does not take 1-12 for a date.
    """
    from xlsxwriter import Workbook

    with Workbook(out, {"constant_memory": True, "use_zip64": True}) as book:
        sheet = book.add_worksheet("WELL_HEADERS")
        sheet.freeze_panes(1, 0)
        for number, row in enumerate(table):
            if number == _EXCEL_ROWS:
                raise Invalid("--format", f"a sheet holds {_EXCEL_ROWS:,} rows, and there are more", "use csv")
            for column, value in enumerate(row):
                if value is not None:
                    (sheet.write_string if type(value) is str else sheet.write)(number, column, value)


def write_jsonl(records: Iterable[Record], out: BinaryIO) -> None:
    out.writelines(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE) for record in records)


def write_geojson(records: Iterable[Record], out: BinaryIO) -> None:
    """Write a GeoJSON feature for each record, at its surface location if it has one."""
    out.write(b'{"type":"FeatureCollection","features":[')
    for number, record in enumerate(records):
        point = point_at(record["data"], "SpatialLocation")
        geometry = {"type": "Point", "coordinates": point} if point else None
        feature = {"type": "Feature", "id": record["id"], "geometry": geometry, "properties": flatten(record)}
        out.write((b",\n" if number else b"\n") + orjson.dumps(feature))
    out.write(b"\n]}\n")


FORMATS: Mapping[str, ExportFormat] = {
    "csv": TableFormat(write_csv),
    "jsonl": RecordFormat(write_jsonl),
    "geojson": RecordFormat(write_geojson),
    "xlsx": TableFormat(write_xlsx, is_binary=True),
}


def write_golden_records(format: ExportFormat, records: Iterable[Record], entity: str, out: BinaryIO) -> None:
    """Write an entity's golden records, laid out as a table if the format needs one."""
    if isinstance(format, TableFormat):
        format.write(golden_table(records, entity), out)
    else:
        format.write(records, out)


def csv_text(table: Table) -> str:
    write_csv(table, out := io.BytesIO())
    return out.getvalue().decode()

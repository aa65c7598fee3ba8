"""The file formats of `onewell export`. To add one, write its function and give it a line in `FORMATS`."""

import codecs
import csv
import io
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import BinaryIO

import orjson

from onewell.core.csv_files import escape_formula
from onewell.osdu.types import Record
from onewell.reporting.export_excel import write_xlsx
from onewell.reporting.export_tables import Table, flatten, golden_table
from onewell.wells.osdu_forms import point_of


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


def write_jsonl(records: Iterable[Record], out: BinaryIO) -> None:
    out.writelines(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE) for record in records)


def write_geojson(records: Iterable[Record], out: BinaryIO) -> None:
    """Write a GeoJSON feature for each record, at its surface location if it has one."""
    out.write(b'{"type":"FeatureCollection","features":[')
    for number, record in enumerate(records):
        point = point_of(record["data"].get("SpatialLocation"))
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

"""Golden records as a `WELL_HEADERS` table in CSV or Excel, as GeoJSON, or as JSON Lines."""

import codecs
import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, BinaryIO

import orjson

from onewell.core.csv_files import escape_formula
from onewell.core.errors import Invalid
from onewell.core.external_sort import ExternalSorter
from onewell.core.json import Json, is_container
from onewell.core.paths import parse_path, value_at
from onewell.osdu.types import Record
from onewell.wells.columns import AUDIT, KEY, OPTIONAL, POSITIONS
from onewell.wells.normalisation import full_name
from onewell.wells.rows import EXPORTER

_CROSSWALK = ("DATASOURCE", "CHOSEN_ID", "PROJECT_NAME", "MASTER_ID")
_FIRST = (
    *("MASTER_ID", "API10", "API12", "API14", "WELL_NAME", "WELL_NUMBER", "CURRENT_OPERATOR", "STATUS"),
    *("STATE", "COUNTY", "FIELD", "SURFACE_LATITUDE", "SURFACE_LONGITUDE", "SPUD_DATE"),
)
_LAST = ("LEAD_DATASOURCE", "LEAD_CHOSEN_ID", *KEY, *AUDIT)
_WELL_ORDER = ("PROJECT_NAME", "API10", "API12", "WELL_NAME", "LEAD_DATASOURCE", "LEAD_CHOSEN_ID")
_EXCEL_ROWS = 1_048_576
_POINT = parse_path("Wgs84Coordinates.features[0].geometry.coordinates")
_LOCATIONS = {"SpatialLocation": POSITIONS["SURFACE"], "GeographicBottomHoleLocation": POSITIONS["TOE"]}
_WELL_ENTITIES = ("master-data--Well", "master-data--Wellbore")


def flatten(record: Record) -> Json:
    """One row. The OSDU attributes come first, because a contributor need not have come from a well row."""
    data = record["data"]
    row = {"MASTER_ID": record["id"]}
    if record["id"].split(":")[1] not in _WELL_ENTITIES:
        return {**row, **{name: value for name, value in data.items() if not is_container(value)}}
    if type(extensions := data.get("ExtensionProperties")) is dict:
        row.update((name, value) for name, value in extensions.items() if name in OPTIONAL)
    row.update(CHOSEN_ID=data.get("FacilityID"), DATASOURCE=data.get("Source"), WELL_MASTER_ID=data.get("WellID"))
    row["PROJECT_NAME"] = record.get("tags", {}).get("scope")
    if type(row["WELL_MASTER_ID"]) is str:
        row["WELL_MASTER_ID"] = row["WELL_MASTER_ID"].removesuffix(":")
    name, number = str(row.get("WELL_NAME", "")), str(row.get("WELL_NUMBER", ""))
    if data.get("FacilityName", name) not in (name, number, full_name(name, number)):
        row["WELL_NAME"] = data["FacilityName"]
    # Gaps are filled column by column, but one source's name or API number must not get another's ending.
    name = str(row.get("WELL_NAME", ""))
    if any(map(str.isdigit, name)) and data.get("FacilityName") != full_name(name, number):
        row.pop("WELL_NUMBER", None)
    for shorter, longer in (("API10", "API12"), ("API10", "API14"), ("API12", "API14")):
        if not str(row.get(longer, "")).startswith(str(row.get(shorter, ""))):
            row.pop(longer, None)
    for attribute, (latitude, longitude) in _LOCATIONS.items():
        if point := _point(data, attribute):
            row[longitude], row[latitude] = point
    return {name: value for name, value in row.items() if value is not None}


def header_row(record: Record) -> Json:
    """A row of `WELL_HEADERS`. Its key is the master's id, which lasts when the leading source changes."""
    row = flatten(record)
    if record["id"].split(":")[1] not in _WELL_ENTITIES:
        return row
    row.pop("CHOSEN_KEY_ID", None)
    return {
        **row,
        "LEAD_DATASOURCE": row.get("DATASOURCE"),
        "LEAD_CHOSEN_ID": row.get("CHOSEN_ID"),
        "CHOSEN_ID": record["id"],
        "DATASOURCE": "other",
        "__RECORD_SOURCE": EXPORTER,
        "__UPDATED_AT": record.get("modifyTime", record["createTime"]),
        "__SOFT_DELETE": False,
        "__CREATED_AT": record["createTime"],
    }


def is_well_entity(entity: str) -> bool:
    return entity.lower().removeprefix("master-data--") in ("well", "wellbore")


def golden_table(records: Iterable[Record], *, wells: bool) -> Iterator[Sequence[Any]]:
    """The header, with the usual columns and whichever others some record fills, and then the rows in order."""
    return _table(map(header_row, records), _FIRST if wells else ["MASTER_ID"], _LAST if wells else (), _WELL_ORDER)


def crosswalk_table(masters: Iterable[Record]) -> Iterator[Sequence[Any]]:
    return _table((row for master in masters for row in master["rows"]), _CROSSWALK, (), _CROSSWALK)


def _table(
    rows: Iterable[Json], first: Sequence[str], last: Sequence[str], order_by: Sequence[str]
) -> Iterator[Sequence[Any]]:
    used: set[str] = set()
    with ExternalSorter() as sorter:
        for row in rows:
            used.update(row)
            sorter.add("\0".join([str(row.get(name) or "") for name in order_by]), row)
        yield (header := _header(first, used, last))
        yield from (list(map(row.get, header)) for _, row in sorter)


def _header(first: Sequence[str], used: set[str], last: Sequence[str]) -> list[str]:
    middle = (*(name for name in OPTIONAL if name in used), *sorted(used.difference(last)))
    return list(dict.fromkeys([*first, *middle, *last]))


def csv_page(items: Sequence[Json], *, crosswalk: bool, first: bool) -> str:
    """A piece of a CSV file. Later rows are not known yet, so it has every column."""
    every = {*OPTIONAL, "WELL_MASTER_ID"} - {"API", "DATUM", "CHOSEN_KEY_ID"}
    header = _CROSSWALK if crosswalk else _header(_FIRST, every, _LAST)
    rows = (row for master in items for row in master["rows"]) if crosswalk else map(header_row, items)
    write_csv(chain([header] if first else [], (list(map(row.get, header)) for row in rows)), out := io.BytesIO())
    return out.getvalue().decode()


def write_csv(table: Iterable[Sequence[Any]], out: BinaryIO) -> None:
    rows = ([value if value is None else escape_formula(value) for value in row] for row in table)
    csv.writer(codecs.getwriter("utf-8")(out)).writerows(rows)


def write_xlsx(table: Iterable[Sequence[Any]], out: BinaryIO) -> None:
    """Unlike CSV this has types, so a spreadsheet keeps an API number's zeros and does not take 1-12 for a date."""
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
    out.write(b'{"type":"FeatureCollection","features":[')
    for number, record in enumerate(records):
        point = _point(record["data"], "SpatialLocation")
        geometry = {"type": "Point", "coordinates": point} if point else None
        feature = {"type": "Feature", "id": record["id"], "geometry": geometry, "properties": flatten(record)}
        out.write((b",\n" if number else b"\n") + orjson.dumps(feature))
    out.write(b"\n]}\n")


def _point(data: Json, attribute: str) -> list[Any] | None:
    point = value_at(data.get(attribute), _POINT)
    is_point = type(point) is list and len(point) >= 2 and all(type(each) in (int, float) for each in point)
    return point[:2] if is_point else None

"""Golden records as CSV under `WELL_HEADERS` column names, as GeoJSON, or as JSON Lines."""

import codecs
import csv
import tempfile
from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO

import orjson

from onewell.records.paths import parse_path, value_at
from onewell.report import inert
from onewell.values import Json, is_container
from onewell.wells.columns import KEY, OPTIONAL, POSITIONS
from onewell.wells.normalising import full_name

CROSSWALK_COLUMNS = ("DATASOURCE", "CHOSEN_ID", "PROJECT_NAME", "MASTER_ID")

_ALWAYS = (
    *("MASTER_ID", *KEY, "API10", "API12", "API14", "WELL_NAME", "WELL_NUMBER", "CURRENT_OPERATOR", "STATUS"),
    *("STATE", "COUNTY", "FIELD", "SURFACE_LATITUDE", "SURFACE_LONGITUDE", "SPUD_DATE"),
)
_POINT = parse_path("Wgs84Coordinates.features[0].geometry.coordinates")
_LOCATIONS = {"SpatialLocation": POSITIONS["SURFACE"], "GeographicBottomHoleLocation": POSITIONS["TOE"]}
_WELL_ENTITIES = ("master-data--Well", "master-data--Wellbore")


def flatten(record: Json) -> Json:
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


def write_golden_csv(records: Iterable[Json], out: BinaryIO, *, wells: bool) -> None:
    """The usual columns, then whichever others some record fills."""
    write_csv(
        map(flatten, records),
        out,
        _ALWAYS if wells else ["MASTER_ID"],
        ("PROJECT_NAME", "API10", "API12", "WELL_NAME", *KEY),
    )


def write_csv(rows: Iterable[Json], out: BinaryIO, columns: Sequence[str], order_by: Sequence[str]) -> None:
    """Rows wait in a temporary file until all columns are known, so only their sort keys take memory."""
    places = []
    used: set[str] = set()
    with tempfile.TemporaryFile() as spool:
        for row in rows:
            used.update(row)
            places.append(("\0".join([str(row.get(name) or "") for name in order_by]), spool.tell()))
            spool.write(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE))
        header = list(dict.fromkeys([*columns, *(name for name in OPTIONAL if name in used), *sorted(used)]))
        writer = csv.writer(codecs.getwriter("utf-8")(out))
        writer.writerow(map(inert, header))
        for _, offset in sorted(places):
            spool.seek(offset)
            row = orjson.loads(spool.readline())
            writer.writerow([inert(row.get(name)) for name in header])


def write_jsonl(records: Iterable[Json], out: BinaryIO) -> None:
    out.writelines(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE) for record in records)


def write_geojson(records: Iterable[Json], out: BinaryIO) -> None:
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

"""Reads GeoJSON and Esri JSON features as a table of their properties and positions."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import orjson

from onewell.core.errors import Invalid
from onewell.core.json import Json
from onewell.ingest.readers.geometry import SEVERAL, WGS84, Points, with_positions
from onewell.ingest.readers.json_objects import Objects, object_table, parse_rows, read_document
from onewell.ingest.readers.table import EmptyFile, ReadOptions, Table

_CODE = re.compile(r"(EPSG|ESRI)\W+(?:[\d.]+[:/])?(\d{4,6})$", re.IGNORECASE)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_FIRST_ESRI_CODE = 32768


def read_geojson(path: Path, options: ReadOptions) -> Table:
    """Read one collection of features."""
    document = _object(parse_rows(read_document(path, "save it as a GeoPackage, or with a feature on each line")))
    if not isinstance(features := document.get("features"), list):
        raise Invalid("", "the file has no list of features")
    if not features:
        raise EmptyFile
    if "attributes" in _object(features[0]):
        dates, crs = _date_fields(document), _esri_crs(document)
        features = [_from_esri(each, dates) for each in features]
    else:
        crs = _named_crs(document.get("crs"))
    objects = [each if isinstance(each, dict) else orjson.dumps(each).decode() for each in features]
    table = feature_table(lambda: enumerate(objects, 1), crs)
    if document.get("exceededTransferLimit") or _object(document.get("properties")).get("exceededTransferLimit"):
        table.remark("the map server that wrote the file had more features than it would send at once")
    return table


def feature_table(features: Objects, crs: str = WGS84) -> Table:
    """Make a table of GeoJSON features."""
    table = object_table(lambda: ((line, _properties(each)) for line, each in features()))

    def points() -> Iterator[Points]:
        return (_points(_object(_object(each).get("geometry"))) for _, each in features())

    return with_positions(table, lambda: zip(table.rows(), points(), strict=True), crs, "save the layer in WGS 84")


def _properties(feature: Json | str) -> Json | str:
    if isinstance(feature, str):
        return feature
    # A server's own ids, such as 17 or wells.17, change from one download to the next. A long number is the well's.
    has_own_id = re.fullmatch(r"\d[\d-]{9,}", str(feature.get("id")))
    return {**_object(feature.get("properties")), **({"FEATURE_ID": feature["id"]} if has_own_id else {})}


def _points(geometry: Json) -> Points:
    coordinates: Any = geometry.get("coordinates")
    if not geometry or coordinates == []:
        return ()
    try:
        points = {"Point": [coordinates], "MultiPoint": coordinates}[geometry["type"]]
        return [(float(x), float(y)) for x, y, *_ in points]
    except KeyError, TypeError, ValueError:
        return SEVERAL


def _named_crs(crs: Any) -> str:
    """Return the coordinate system that older GeoJSON names. Without one, the standard says WGS 84."""
    properties = _object(_object(crs).get("properties"))
    name = str(properties.get("name", f"EPSG:{properties.get('code')}"))
    if crs is None or name.upper().endswith("CRS84"):
        return WGS84
    return f"{found[1].upper()}:{found[2]}" if (found := _CODE.search(name)) else ""


def _esri_crs(document: Json) -> str:
    first = _object(document["features"][0].get("geometry"))
    reference = _object(document.get("spatialReference") or first.get("spatialReference"))
    if isinstance(code := reference.get("latestWkid") or reference.get("wkid"), int):
        return f"{'EPSG' if code < _FIRST_ESRI_CODE else 'ESRI'}:{code}"
    return str(reference.get("wkt", ""))


def _date_fields(document: Json) -> list[str]:
    fields = map(_object, fields if isinstance(fields := document.get("fields"), list) else [])
    return [str(each.get("name")) for each in fields if each.get("type") == "esriFieldTypeDate"]


def _from_esri(feature: Any, dates: list[str]) -> Any:
    """Rewrite an Esri feature as GeoJSON. Its dates are milliseconds since 1970."""
    if not isinstance(feature, dict):
        return feature
    values, shape = _object(feature.get("attributes")), _object(feature.get("geometry"))
    for name in dates:
        if type(time := values.get(name)) in (int, float) and abs(values[name]) < 6e13:
            values[name] = (_EPOCH + timedelta(milliseconds=time or 0)).isoformat().removesuffix("T00:00:00+00:00")
    points = [[shape["x"], shape.get("y")]] if shape.get("x") is not None else shape.get("points")
    is_empty = not (points or shape.get("paths") or shape.get("rings"))
    return {"properties": values, "geometry": None if is_empty else {"type": "MultiPoint", "coordinates": points}}


def _object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}

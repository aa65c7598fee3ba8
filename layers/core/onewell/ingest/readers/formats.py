"""Tells a file's format, and calls its reader. A new format is one reader and one row of `FORMATS`."""

import pkgutil
import re
from pathlib import Path, PurePath
from typing import NamedTuple

from onewell.ingest.readers.packing import unpacked_name
from onewell.ingest.readers.table import ReadOptions, Records, Table
from onewell.ingest.readers.unread_formats import refuse_by_content, refuse_by_name

_START_BYTES = 4096


class Format(NamedTuple):
    """A file format, and how it is told."""

    name: str
    reader: str
    """`module:function` in this package, imported on first use. It takes a path and the `ReadOptions`."""
    start: bytes = b""
    """A pattern that the file's first bytes match."""
    suffixes: str = ""
    """The endings of its name, separated by spaces. They count only if no format's `start` matches."""


_JSON_OBJECT = rb"(\xef\xbb\xbf)?\s*\{\s*"
_COLLECTION = rb'"type"\s*:\s*"FeatureCollection"|"features"\s*:\s*\[|"(fieldAliases|geometryType)"\s*:'
_MEMBER = rb'"[^"]*"\s*:\s*("[^"]*"|\[[^]]*]|\{([^{}]|\{[^{}]*})*+}|[\w.]+)\s*,\s*'

FORMATS = (
    Format("Excel workbook or ZIP archive", "archive:read_zip", rb"PK(\x03\x04|\x05\x06)"),
    Format("Excel 97 workbook", "excel:read_excel", rb"\xd0\xcf\x11\xe0"),
    Format("Parquet", "parquet:read_parquet", rb"PAR1[\x00-\x08\x0e-\x1f]"),
    Format("shapefile", "shapefiles:read_shapefile", rb"\x00\x00\x27\x0a", ".shp"),
    Format("dBASE table", "shapefiles:read_dbf", rb"[\x03\x30\x83\x8b\xf5].[\x00-\x0c][\x00-\x1f].{8}\x00\x00", ".dbf"),
    Format("GeoPackage", "geopackage:read_geopackage", rb"SQLite format 3\x00", ".gpkg"),
    Format("GeoJSON or Esri JSON", "geojson:read_geojson", rb"%b(%b)*?(%b)" % (_JSON_OBJECT, _MEMBER, _COLLECTION)),
    Format(
        "JSON", "json_rows:read_json", rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"', ".json .jsonl .ndjson .geojson .geojsonl"
    ),
)
_DELIMITED = Format("delimited text", "delimited:read_delimited")


def read_file(path: Path, name: str, options: ReadOptions) -> Table | Records:
    """Read an unpacked file, which the user knows as `name`. A reader may write scratch files beside it."""
    reader = pkgutil.resolve_name(f"{__package__}.{_format_of(path, unpacked_name(name)).reader}")
    table: Table | Records = reader(path, options)
    return table


def _format_of(path: Path, name: str) -> Format:
    with path.open("rb") as file:
        start = file.read(_START_BYTES)
    refuse_by_content(start)
    refuse_by_name(name)
    suffix = PurePath(name).suffix.lower()
    by_content = (each for each in FORMATS if each.start and re.match(each.start, start, re.DOTALL))
    by_name = (each for each in FORMATS if suffix in each.suffixes.split())
    return next(by_content, None) or next(by_name, _DELIMITED)

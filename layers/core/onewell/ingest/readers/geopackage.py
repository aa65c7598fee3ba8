"""Reads the layer of a GeoPackage that holds the wells."""

import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from onewell.core.errors import Invalid
from onewell.ingest.readers.geometry import SEVERAL, Points, with_positions
from onewell.ingest.readers.sheets import choose_table
from onewell.ingest.readers.table import ReadOptions, Row, Table, cell_text
from onewell.ingest.readers.text import MAX_LINE_CHARACTERS

_LAYERS = "SELECT table_name FROM gpkg_contents WHERE data_type IN ('features', 'attributes') ORDER BY 1"
_GEOMETRY = """SELECT column_name, organization, organization_coordsys_id, definition
    FROM gpkg_geometry_columns LEFT JOIN gpkg_spatial_ref_sys USING (srs_id) WHERE table_name = ?"""
_STORED_TABLES = "SELECT name FROM pragma_table_list WHERE type = 'table'"
_ENVELOPE_BYTES = (0, 32, 48, 48, 64)
_POINT, _MULTIPOINT = 1, 4


def read_geopackage(path: Path, options: ReadOptions) -> Table:
    """Read the layer that the user names, or else the one with the most familiar columns."""
    with _database(path) as database:
        stored = {name for (name,) in database.execute(_STORED_TABLES)}
        if "gpkg_contents" not in stored:
            raise Invalid("", "the file is an SQLite database, but no GeoPackage", "export the wells as CSV")
        names = [str(name) for (name,) in database.execute(_LAYERS)]
    return choose_table("layer", names, partial(_layer, path, stored), options)


def _layer(path: Path, stored: set[str], name: str) -> Table:
    if name not in stored:  # A view is a query of the file's own, which could run for ever.
        raise Invalid("", "it is a view, and not a table", "export it as a layer of its own")
    with _database(path) as database:
        columns = database.execute("SELECT name, upper(type) FROM pragma_table_info(?)", [name]).fetchall()
        has_geometry = {"gpkg_geometry_columns", "gpkg_spatial_ref_sys"} <= stored
        geometry = database.execute(_GEOMETRY, [name]).fetchone() if has_geometry else None
    shape = next((column for column, _ in columns if geometry and column.lower() == str(geometry[0]).lower()), None)
    binary = [column for column, type in columns if type.startswith("BLOB") and column != shape]
    header = [column for column, _ in columns if column != shape and column not in binary]
    query = f"SELECT {', '.join([*map(_quoted, header), _quoted(shape) if shape else 'NULL'])} FROM {_quoted(name)}"

    def shapes() -> Iterator[tuple[Row, Points]]:
        with _database(path) as database:
            for line, (*values, blob) in enumerate(database.execute(query), 1):
                yield Row(line, [cell_text(value) or None for value in values]), _points(blob)

    table = Table(header, lambda: (row for row, _ in shapes()))
    if binary:
        table.remark(f"binary columns were passed over: {', '.join(binary)}")
    if not (geometry and shape):
        return table
    _, authority, code, definition = geometry
    crs = f"EPSG:{code}" if str(authority).upper() == "EPSG" else "" if code in (0, -1) else str(definition)
    return with_positions(table, shapes, crs, "give the layer a coordinate system")


def _quoted(name: str) -> str:
    return f'"{name.replace('"', '""')}"'


def _points(blob: Any) -> Points:
    """Read a point from a GeoPackage geometry: a header with an optional envelope, and then well-known binary."""
    try:
        if blob is None or blob[3] & 0b10000:
            return ()
        at = 8 + _ENVELOPE_BYTES[blob[3] >> 1 & 0b111]
        if _unpack("II", blob, at) in [(_MULTIPOINT + 1000 * dimensions, 1) for dimensions in range(4)]:
            at += 9
        kind, x, y = _unpack("Idd", blob, at)
    except struct.error, LookupError, TypeError:
        return SEVERAL
    return [(x, y)] if (kind & 0xFFFF) % 1000 == _POINT else SEVERAL


def _unpack(fields: str, blob: bytes, at: int) -> tuple[Any, ...]:
    return struct.unpack_from(f"{'<' if blob[at] else '>'}{fields}", blob, at + 1)


@contextmanager
def _database(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro&immutable=1", uri=True)) as database:
            database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_LINE_CHARACTERS)
            database.setconfig(sqlite3.SQLITE_DBCONFIG_TRUSTED_SCHEMA, False)
            database.setconfig(sqlite3.SQLITE_DBCONFIG_ENABLE_VIEW, False)
            yield database
    except (sqlite3.Error, UnicodeError) as error:
        raise Invalid("", f"the file cannot be read as a GeoPackage ({error})", "export it again") from error

"""Makes files of each format, and reads them as a load does."""

import io
import sqlite3
import struct
import tempfile
import zipfile
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import pyproj
import shapefile
from xlsxwriter import Workbook

from onewell.ingest.readers.formats import read_file
from onewell.ingest.readers.packing import unpack
from onewell.ingest.readers.table import ReadOptions
from onewell.wells.layout import familiarity


class Read(NamedTuple):
    header: list
    rows: list
    faults: list
    """The lines of the rows that are rejected."""
    remarks: str
    preview: dict


def read(content, name="wells.csv", **options):
    with tempfile.TemporaryDirectory() as folder:
        (sent := Path(folder, "sent")).write_bytes(content.encode() if isinstance(content, str) else content)
        unpack(sent, plain := Path(folder, "plain"))
        table = read_file(plain, name, ReadOptions(lambda cells: familiarity(cells, {}), **options))
        rows = list(table.rows())
        assert rows == list(table.rows())
    good, faults = [list(row.cells) for row in rows if not row.fault], [row.line for row in rows if row.fault]
    assert all(len(cells) == len(table.header) for cells in good)
    return Read(list(table.header), good, faults, "\n".join(table.remarks), table.preview)


def workbook(start=(0, 0), **sheets):
    with Workbook(file := io.BytesIO(), {"default_date_format": "d-mmm-yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(start[0] + number, start[1], row)
    return file.getvalue()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return file.getvalue()


def shapefile_set(header, rows, points, epsg=4326, name="wells", encoding="utf-8"):
    """Return the files of a layer of text columns, by name. A point may be None, or a list of points for a line."""
    files = {suffix: io.BytesIO() for suffix in ("shp", "shx", "dbf")}
    with shapefile.Writer(**files, encoding=encoding) as layer:
        for column in header:
            layer.field(column, "C", 20)
        for row, point in zip(rows, points, strict=True):
            layer.record(*row)
            layer.null() if point is None else layer.line([point]) if isinstance(point, list) else layer.point(*point)
    made = {f"{name}.{suffix}": file.getvalue() for suffix, file in files.items()}
    return made | ({f"{name}.prj": pyproj.CRS(epsg).to_wkt("WKT1_ESRI").encode()} if epsg else {})


def geopackage(epsg=4326, then="", **layers):
    """Return a GeoPackage of layers, each a header, rows and points. `then` is SQL that changes it."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(
            f"""CREATE TABLE gpkg_contents (table_name, data_type);
            CREATE TABLE gpkg_geometry_columns (table_name, column_name, srs_id);
            CREATE TABLE gpkg_spatial_ref_sys (srs_id, organization, organization_coordsys_id, definition);
            INSERT INTO gpkg_spatial_ref_sys VALUES (7, '{"EPSG" if epsg else "NONE"}', {epsg or -1}, 'undefined')"""
        )
        for name, (header, rows, points) in layers.items():
            database.execute(f"CREATE TABLE {name} (geom POINT, {', '.join(f'[{each}]' for each in header)})")
            database.execute("INSERT INTO gpkg_contents VALUES (?, 'features')", [name])
            database.execute("INSERT INTO gpkg_geometry_columns VALUES (?, 'geom', 7)", [name])
            for row, point in zip(rows, points, strict=True):
                blob = point and struct.pack("<2sBBi4dBI2d", b"GP", 0, 0b11, 7, 0, 0, 0, 0, 1, 1, *point)
                database.execute(f"INSERT INTO {name} VALUES (?{', ?' * len(row)})", [blob, *row])
        database.executescript(then)
        return database.serialize()

"""Reads a shapefile, or a dBASE table on its own. A shapefile's other files lie beside it, under the same name."""

import codecs
import re
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from itertools import repeat
from pathlib import Path
from typing import Any

import shapefile

from onewell.core.errors import Invalid
from onewell.ingest.readers.geometry import SEVERAL, Points, with_positions
from onewell.ingest.readers.table import MAX_ROWS, ReadOptions, Row, Table, cell_text, too_many_rows
from onewell.ingest.readers.text import detect_encoding

# pyshp warns of odd padding and end marks. What matters, the number of rows, is checked here.
warnings.filterwarnings("ignore", module="shapefile")

_POINT_TYPES = {code for code, name in shapefile.SHAPETYPE_LOOKUP.items() if "POINT" in name or name == "NULL"}
_CODE_PAGES = {0x01: 437, 0x02: 850, 0x26: 866, 0x64: 852, 0x65: 866, 0xC8: 1250, 0xC9: 1251}
"""By the byte of a table's header that names its language."""


def read_shapefile(path: Path, options: ReadOptions) -> Table:
    """Read the attributes in the `.dbf`, with the points converted by the `.prj`."""
    dbf, shx, prj = (path.with_suffix(suffix) for suffix in (".dbf", ".shx", ".prj"))
    if not dbf.exists():
        hint = "keep the .shp, .shx, .dbf and .prj together, or send them as one ZIP archive"
        raise Invalid("", "the shapefile has come without its .dbf file, which holds its columns", hint)
    table = read_dbf(dbf, options)

    def shapes() -> Iterator[tuple[Row, Points]]:
        with _opened(dbf, "latin-1") as records:
            count = len(records)
        index = shx.open("rb") if shx.exists() else nullcontext()
        with _errors("a shapefile"), path.open("rb") as shp, index as offsets:
            layer = shapefile.Reader(shp=shp, shx=offsets)
            if len(layer) != count:
                raise Invalid(
                    "", f"the .shp has {len(layer):,} shapes, but the .dbf has {count:,} rows", "export it again"
                )
            # Only the index knows where an edited shape has moved to. Without one, shapes are read in their order.
            each_shape = map(layer.shape, range(count)) if offsets else layer.iterShapes()
            has_points = layer.shapeType in _POINT_TYPES
            points = enumerate((shape.points for shape in each_shape) if has_points else repeat(SEVERAL), 1)
            for row in table.rows():
                yield row, next((each for line, each in points if line == row.line), ())

    crs = prj.read_text("utf-8-sig", "replace").strip() if prj.exists() and prj.stat().st_size < 65536 else ""
    return with_positions(table, shapes, crs, "add the shapefile's .prj file, or save the layer in WGS 84")


def read_dbf(path: Path, options: ReadOptions) -> Table:
    """Read a dBASE table, numbering its records from 1."""
    with _errors("a dBASE table"):
        encoding = _encoding(path)
    with _opened(path, encoding) as dbf:
        if len(dbf) > MAX_ROWS:
            raise too_many_rows()
        if dbf.declared_file_length_B - 1 > path.stat().st_size:
            raise Invalid("", "the dBASE table is cut short", "copy or export it again")
        fields = dbf.data_fields
    memos = [field.name for field in fields if field.field_type == "M"]

    def rows() -> Iterator[Row]:
        deleted = 0
        with _opened(path, encoding) as dbf:
            for line, record in enumerate(
                dbf.iterRecords(list(table.header) if memos else None, deleted_as_None=True), 1
            ):
                deleted += record is None
                if record is not None:
                    yield Row(line, [cell_text(value) or None for value in record])
        if deleted:
            table.remark(f"records that are marked as deleted were passed over: {deleted:,}")

    table = Table([field.name for field in fields if field.name not in memos], rows)
    if memos:
        table.remark(f"memo columns, whose text is in another file, were passed over: {', '.join(memos)}")
    return table


@contextmanager
def _opened(path: Path, encoding: str) -> Iterator[Any]:
    with _errors("a dBASE table"), path.open("rb") as file:
        # A writer may cut a value to its field's width in the middle of a character.
        yield shapefile.DbfReader(file, encoding=encoding, encodingErrors="replace")


def _encoding(path: Path) -> str:
    """Return the encoding that the `.cpg` file or the table's header names, or else that of its text."""
    with path.open("rb") as file:
        start, language = struct.unpack("<8xH19xB", file.read(30))
    if not (cpg := path.with_suffix(".cpg")).exists():
        return f"cp{_CODE_PAGES[language]}" if language in _CODE_PAGES else detect_encoding(path, start)
    with cpg.open(encoding="utf-8-sig", errors="replace") as file:
        named = file.read(40).strip()
    name = re.sub(r"^(?:ANSI |OEM )?(\d+)$", r"cp\1", re.sub(r"^8859-?", "iso8859-", named))
    try:
        b"a".decode(name)
    except (LookupError, ValueError) as error:
        raise Invalid("", f"the .cpg file names an unknown encoding, {named!r}", "save the layer as UTF-8") from error
    return codecs.lookup(name).name


@contextmanager
def _errors(format: str) -> Iterator[None]:
    try:
        yield
    except (shapefile.ShapefileException, struct.error, ValueError, LookupError, OverflowError, OSError) as error:
        raise Invalid("", f"the file cannot be read as {format} ({type(error).__name__})", "export it again") from error

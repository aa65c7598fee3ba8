"""Tells a file's format, and calls its reader. To add a format, write a reader and add a row to `FORMATS`."""

import pkgutil
import re
from pathlib import Path, PurePath
from typing import NamedTuple

from onewell.ingest.readers.packing import unpack, unpacked_name
from onewell.ingest.readers.table import ReadOptions, Records, Table

__all__ = ["FORMATS", "Format", "read_file", "unpack", "unpacked_name"]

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


FORMATS = (
    Format("Excel workbook", "excel:read_excel", rb"PK\x03\x04|\xd0\xcf\x11\xe0"),
    Format("Parquet", "parquet:read_parquet", rb"PAR1[\x00-\x08\x0e-\x1f]"),
    Format("JSON", "json_rows:read_json", rb'\{"', ".json .jsonl .ndjson"),
)
_DELIMITED = Format("delimited text", "delimited:read_delimited")


def read_file(path: Path, name: str, options: ReadOptions) -> Table | Records:
    """Read an unpacked file, which the user knows as `name`."""
    reader = pkgutil.resolve_name(f"{__package__}.{_format_of(path, name).reader}")
    table: Table | Records = reader(path, options)
    return table


def _format_of(path: Path, name: str) -> Format:
    with path.open("rb") as file:
        start = file.read(_START_BYTES)
    suffix = PurePath(unpacked_name(name)).suffix.lower()
    by_content = (each for each in FORMATS if each.start and re.match(each.start, start, re.DOTALL))
    by_name = (each for each in FORMATS if suffix in each.suffixes.split())
    return next(by_content, None) or next(by_name, _DELIMITED)

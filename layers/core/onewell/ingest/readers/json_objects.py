"""Makes a table of JSON objects, for the readers of JSON and GeoJSON."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import orjson

from onewell.core.errors import Invalid
from onewell.core.json import Json
from onewell.ingest.readers.table import Row, Table
from onewell.wells.source_document import MAX_COLUMNS

MAX_DOCUMENT_BYTES = 100 * 1024 * 1024
"""A file that is one JSON value is held in memory whole."""

type Objects = Callable[[], Iterator[tuple[int, Json | str]]]
"""Yields each row's number and its object or, if it is no object, its text."""


def read_document(path: Path, hint: str) -> bytes:
    """Read a file that is one JSON value. `hint` says what to do with one that is too large."""
    if path.stat().st_size > MAX_DOCUMENT_BYTES:
        raise Invalid("", f"a JSON document may have {MAX_DOCUMENT_BYTES:,} bytes", hint)
    return path.read_bytes()


def parse_rows(content: bytes) -> Any:
    """Parse a table's JSON. Its writers give more digits than a double holds, and NaN for a missing number."""
    try:
        document = json.loads(content, parse_constant=lambda _: None)
        orjson.dumps(document)  # It refuses half a character, and an integer beyond 64 bits.
    except json.JSONDecodeError as error:
        raise Invalid(f"line {error.lineno}, column {error.colno}", f"not JSON: {error.msg}") from error
    except (ValueError, RecursionError, TypeError) as error:
        raise Invalid("", f"the file cannot be read as JSON ({str(error)[:100]})") from error
    return document


def object_table(objects: Objects) -> Table:
    """Make a table with a column for every key that any of the objects has."""
    header: dict[str, None] = {}
    for _, values in objects():
        header |= {} if isinstance(values, str) else dict.fromkeys(values)
        if len(header) > MAX_COLUMNS:
            break

    def rows() -> Iterator[Row]:
        for line, values in objects():
            if isinstance(values, str):
                yield Row(line, [values], "the line is not a JSON object")
            else:
                yield Row(line, [_cell(values.get(name)) for name in header])

    return Table(list(header), rows)


def _cell(value: Any) -> str | None:
    if value is None or type(value) is str:
        return value
    return f"{value:.15g}" if type(value) is float and value.is_integer() else orjson.dumps(value).decode()

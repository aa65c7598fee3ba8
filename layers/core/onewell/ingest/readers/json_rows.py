"""Reads JSON Lines, or one JSON array, as a table or as OSDU records."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import orjson

from onewell.core.errors import Invalid
from onewell.core.json import Json, parse_json
from onewell.ingest.readers.table import LINES_ABOVE_HEADER, ReadOptions, Records, Row, Table
from onewell.ingest.readers.text import Text
from onewell.wells.source_document import MAX_COLUMNS

MAX_DOCUMENT_BYTES = 100 * 1024 * 1024
"""A file that is one JSON value is held in memory whole."""


def read_json(path: Path, options: ReadOptions) -> Table | Records:
    """Read objects as OSDU records if the first has `data`, and otherwise as rows keyed by column."""
    text = Text(path)

    def lines() -> Iterator[tuple[int, str]]:
        return (each for each in text.lines() if each[1].strip())

    first = [line.strip() for _, line in islice(lines(), LINES_ABOVE_HEADER)]
    if not first:
        raise Invalid("", "the file is empty")
    is_lines = not first[0].startswith("[") and first[0] != "{" and any(map(_object, first))
    if not is_lines and path.stat().st_size > MAX_DOCUMENT_BYTES:
        raise Invalid("", f"a JSON document may have {MAX_DOCUMENT_BYTES:,} bytes", "write it as JSON Lines")
    texts = lines if is_lines else _elements(path).__iter__
    sample = next(filter(None, (_object(each) for _, each in islice(texts(), LINES_ABOVE_HEADER))), None)
    if sample is None or isinstance(sample.get("data"), dict) or {"kind", "acl"} <= sample.keys():
        return Records(texts())
    header: dict[str, None] = {}
    for name in chain.from_iterable(_object(each) or () for _, each in texts()):
        header[name] = None
        if len(header) > MAX_COLUMNS:
            break
    return Table(list(header), lambda: (_row(line, each, header) for line, each in texts()))


def _elements(path: Path) -> list[tuple[int, str]]:
    document = parse_json(path.read_bytes())
    elements = document if isinstance(document, list) else [document]
    return [(number, orjson.dumps(each).decode()) for number, each in enumerate(elements, 1)]


def _object(text: str) -> Json | None:
    """Parse a JSON object, keeping its numbers as they were written. Anything else gives None."""
    try:
        value = json.loads(text, parse_int=str, parse_float=str, parse_constant=lambda _: None)
        orjson.dumps(value)
    except ValueError, RecursionError, TypeError:
        return None
    return value if isinstance(value, dict) else None


def _row(line: int, text: str, header: dict[str, None]) -> Row:
    if (values := _object(text)) is None:
        return Row(line, [text], "the line is not a JSON object")
    return Row(line, [_cell(values.get(name)) for name in header])


def _cell(value: Any) -> str | None:
    return value if value is None or type(value) is str else orjson.dumps(value).decode()

"""Reads JSON Lines, or one JSON array, as a table or as OSDU records."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import orjson

from onewell.core.json import Json, parse_json
from onewell.ingest.readers.geojson import feature_table
from onewell.ingest.readers.json_objects import object_table, parse_rows, read_document
from onewell.ingest.readers.table import EmptyFile, ReadOptions, Records, Table
from onewell.ingest.readers.text import Text

_SAMPLE_LINES = 30
_RECORD_KEY = re.compile(rb'"(acl|data)"\s*:\s*\{')
"""Tells OSDU records, whose numbers must be kept exactly."""


def read_json(path: Path, options: ReadOptions) -> Table | Records:
    """Read objects as OSDU records if the first has `data`, and otherwise as rows keyed by column."""
    text = Text(path)

    def lines() -> Iterator[tuple[int, str]]:
        return (each for each in text.lines() if each[1].strip())

    first = [line.strip() for _, line in islice(lines(), _SAMPLE_LINES)]
    if not first:
        raise EmptyFile
    is_lines = not first[0].startswith("[") and first[0] != "{" and any(map(_object, first))
    texts = lines if is_lines else _elements(path).__iter__
    sample = next(filter(None, (_object(each) for _, each in islice(texts(), _SAMPLE_LINES))), None)
    if sample is None or isinstance(sample.get("data"), dict) or {"kind", "acl"} <= sample.keys():
        return Records(texts())
    if sample.get("type") == "Feature" and "geometry" in sample:
        return feature_table(lambda: ((line, _object(each) or each) for line, each in texts()))
    return object_table(lambda: ((line, _object(each) or each) for line, each in texts()))


def _elements(path: Path) -> list[tuple[int, str]]:
    content = read_document(path, "write it as JSON Lines")
    document = parse_json(content) if _RECORD_KEY.search(content) else parse_rows(content)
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

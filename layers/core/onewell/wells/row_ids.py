"""The kind and id of a well row's raw record."""

import hashlib

import orjson

from onewell.core.json import Json
from onewell.osdu.types import RecordContent


def is_made_from_a_row(record: RecordContent) -> bool:
    parents = record.get("ancestry", {}).get("parents", [])
    return bool(parents) and parents[0].split(":")[1] == "well-header"


RAW_KIND = "onewell:ingest:well-header:1.0.0"


def raw_id(partition: str, parsed: Json) -> str:
    key = [parsed["CHOSEN_ID"], parsed["DATASOURCE"], parsed.get("PROJECT_NAME")]
    return f"{partition}:well-header:{hashlib.sha256(orjson.dumps(key)).hexdigest()}"

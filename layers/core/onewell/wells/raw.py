"""The raw record of a well row."""

import hashlib

import orjson

from onewell.values import Json
from onewell.wells.named import NamedThings
from onewell.wells.normalising import Warn, normalise
from onewell.wells.sources import Source

RAW_KIND = "onewell:ingest:well-header:1.0.0"

_MEASUREMENTS = ("GROUND_ELEVATION", "MEASURED_DEPTH", "TRUE_VERTICAL_DEPTH")
_UNITS = {"feet": ("ft", 0.3048), "metres": ("m", 1.0)}


def raw_id(partition: str, parsed: Json) -> str:
    key = [parsed["CHOSEN_ID"], parsed["DATASOURCE"], parsed.get("PROJECT_NAME")]
    return f"{partition}:well-header:{hashlib.sha256(orjson.dumps(key)).hexdigest()}"


def is_made_from_a_row(record: Json) -> bool:
    parents = record.get("ancestry", {}).get("parents")
    return bool(parents) and parents[0].split(":")[1] == "well-header"


def raw_record(id: str, data: Json, tags: Json, source: Source, named: NamedThings, warn: Warn) -> Json:
    """`data` holds what was `delivered` and `parsed`. All that depends on the source document is added here."""
    parsed = data["parsed"]
    normalised = normalise(parsed, source, warn)
    normalised["references"] = named.references(normalised["columns"], source)
    record: Json = {
        "id": id,
        "kind": RAW_KIND,
        "acl": source.acl,
        "legal": source.legal,
        "data": {**data, "normalised": normalised},
    }
    if tags:
        record["tags"] = tags
    if names := [f"parsed.{column}" for column in _MEASUREMENTS if column in parsed]:
        symbol, scale = _UNITS[source.declared.depth_unit]
        unit = {
            "scaleOffset": {"scale": scale, "offset": 0.0},
            "symbol": symbol,
            "baseMeasurement": {"ancestry": "Length", "type": "UM"},
            "type": "USO",
        }
        reference = orjson.dumps(unit).decode()
        record["meta"] = [{"kind": "Unit", "name": symbol, "persistableReference": reference, "propertyNames": names}]
    return record

"""Builds the raw record of a well row."""

import orjson

from onewell.core.json import Json
from onewell.osdu.types import RecordContent
from onewell.sources.entities import RelatedEntities
from onewell.wells.catalogue import mapped_to
from onewell.wells.lengths import METRES_IN_A_FOOT, unit_of
from onewell.wells.normalisation import normalise
from onewell.wells.row_identifiers import Warn
from onewell.wells.row_ids import RAW_KIND
from onewell.wells.source_document import Source

_MEASUREMENTS = sorted(mapped_to("VerticalMeasurements"))
_UNITS = {"feet": ("ft", METRES_IN_A_FOOT), "metres": ("m", 1.0)}


def raw_record(id: str, data: Json, tags: Json, source: Source, named: RelatedEntities, warn: Warn) -> RecordContent:
    """Add all that depends on the source document to `data`, which holds what was `delivered` and `parsed`."""
    parsed = data["parsed"]
    normalised = normalise(parsed, source, warn)
    normalised["references"] = named.references(normalised["columns"], source)
    record: RecordContent = {
        "id": id,
        "kind": RAW_KIND,
        "acl": source.acl,
        "legal": source.legal,
        "data": {**data, "normalised": normalised},
    }
    if tags:
        record["tags"] = tags
    names: dict[str, list[str]] = {}
    for column in filter(parsed.__contains__, _MEASUREMENTS):
        names.setdefault(unit_of(parsed, column, source), []).append(f"parsed.{column}")
    if names:
        record["meta"] = [_unit_item(*_UNITS[unit], properties) for unit, properties in names.items()]
    return record


def _unit_item(symbol: str, scale: float, properties: list[str]) -> Json:
    unit = {
        "scaleOffset": {"scale": scale, "offset": 0.0},
        "symbol": symbol,
        "baseMeasurement": {"ancestry": "Length", "type": "UM"},
        "type": "USO",
    }
    reference = orjson.dumps(unit).decode()
    return {"kind": "Unit", "name": symbol, "persistableReference": reference, "propertyNames": properties}

"""The raw record of a well row."""

import orjson

from onewell.core.json import Json
from onewell.osdu.types import RecordContent
from onewell.sources.entities import RelatedEntities
from onewell.wells.catalogue import mapped_to
from onewell.wells.normalisation import Warn, normalise
from onewell.wells.row_ids import RAW_KIND
from onewell.wells.source_document import Source

_MEASUREMENTS = sorted(mapped_to("VerticalMeasurements"))
_UNITS = {"feet": ("ft", 0.3048), "metres": ("m", 1.0)}


def raw_record(id: str, data: Json, tags: Json, source: Source, named: RelatedEntities, warn: Warn) -> RecordContent:
    """`data` holds what was `delivered` and `parsed`. All that depends on the source document is added here."""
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

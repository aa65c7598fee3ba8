"""Builds the match keys of which the shipped rules for well rows are made."""

from typing import Any

from onewell.core.json import Json
from onewell.wells.osdu_forms import code_reference

_COORDINATES = "Wgs84Coordinates.features[#].geometry.coordinates"


def alias(*types: str, **fields: Any) -> Json:
    conditions = [
        {
            "type": "equals",
            "attribute": "data.NameAliases[#].AliasNameTypeID",
            "value": code_reference("AliasNameType", type),
        }
        for type in types
    ]
    return {"matchKey": "data.NameAliases[#].AliasName", "orCondition": conditions, **fields}


def name(normalize: str, **fields: Any) -> Json:
    return {"matchKey": "data.FacilityName", "normalize": normalize, **fields}


def within(metres: int, location: str = "SpatialLocation") -> Json:
    return {"matchKey": f"data.{location}.{_COORDINATES}", "withinMetres": metres}


def beyond(metres: int) -> Json:
    return {"matchKey": f"data.SpatialLocation.{_COORDINATES}", "beyondMetres": metres}


def if_known(key: Json) -> Json:
    return {**key, "optional": True}


def same(key: Json, **fields: Any) -> Json:
    """Require equal values without making an index of them, so that rules can share a few indexes."""
    return {**key, "tolerance": 0, **fields}


def differs(key: Json) -> Json:
    return {**key, "maxSimilarity": 0.5}


def spud(days: int) -> Json:
    return {**_SPUD_DATE, "normalize": "day", "tolerance": days}


def depth(tolerance: int) -> Json:
    where = ("VerticalMeasurements", "VerticalMeasurement", "VerticalMeasurementPathID", "VerticalMeasurementPath")
    return _element(*where, "MD", tolerance=tolerance)


def _element(array: str, field: str, typed_by: str, entity: str, code: str, **fields: Any) -> Json:
    condition = {"type": "equals", "attribute": f"data.{array}[#].{typed_by}", "value": code_reference(entity, code)}
    return {"matchKey": f"data.{array}[#].{field}", "andCondition": [condition], **fields}


def _county(normalize: str, **fields: Any) -> Json:
    where = ("GeoContexts", "GeoPoliticalEntityID", "GeoTypeID", "GeoPoliticalEntityType", "County")
    return _element(*where, normalize=normalize, **fields)


_SPUD_DATE = _element("FacilityEvents", "EffectiveDateTime", "FacilityEventTypeID", "FacilityEventType", "Spud")

SPUD_DAY = {**_SPUD_DATE, "normalize": "day"}
DRILLED = {"matchKey": "data.FacilityStates[#].FacilityStateTypeID", "normalize": "drilled", "also": _SPUD_DATE}
OPERATOR = {"matchKey": "data.CurrentOperatorID", "normalize": "operatorName"}
COUNTY = _county("referenceName")
STATE = _county("referenceRegion")

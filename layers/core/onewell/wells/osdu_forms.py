"""Finds a fact in an OSDU record's `data`, and converts between that form and the fact's columns."""

from typing import Any

import orjson

from onewell.core.json import Json, is_empty
from onewell.core.paths import parse_path, value_at
from onewell.wells.codes import VENDORS, trajectory_code
from onewell.wells.facts import Fact
from onewell.wells.lengths import METRES_IN_A_FOOT, Unit
from onewell.wells.normalisation import full_name
from onewell.wells.statuses import STANDARD_STATUS, STATUSES

SHARED_ARRAYS = ("NameAliases", "GeoContexts", "FacilityEvents", "VerticalMeasurements")
"""Each element of these is a fact of its own."""

POINT = parse_path("Wgs84Coordinates.features[0].geometry.coordinates")

_UNITS = {"feet": ("ft", METRES_IN_A_FOOT), "metres": ("m", 1.0)}
_NAMED_CONTEXTS = ("Basin", "Play", "Field")
_TEXT_PROPERTIES = ("FacilityName", "FacilityID", "Source")


def element_code(array: str, element: Any) -> str:
    """Return the code that says which fact an element of a shared array holds."""
    if type(element) is not dict:
        return ""
    if array == "VerticalMeasurements":
        return f"{_code(element.get('VerticalMeasurementTypeID'))} {_code(element.get('VerticalMeasurementPathID'))}"
    if array == "GeoContexts":
        return next((kind for kind in _NAMED_CONTEXTS if f"{kind}ID" in element), None) or _code(
            element.get("GeoTypeID")
        )
    return _code(element.get("AliasNameTypeID" if array == "NameAliases" else "FacilityEventTypeID"))


def element_of(fact: Fact, value: Any, partition: str) -> Json:
    """Build the element of a shared array that holds a value: an alias, an instant, a length or a reference."""
    assert fact.osdu
    array, code = fact.osdu
    if array == "NameAliases":
        vendor = {"DefinitionOrganisationID": f"{partition}:master-data--Organisation:{code}:"}
        type_id = code_reference("AliasNameType", code, partition)
        return {"AliasName": value, "AliasNameTypeID": type_id, **(vendor if fact.column in VENDORS else {})}
    if array == "FacilityEvents":
        return {"EffectiveDateTime": value, "FacilityEventTypeID": code_reference("FacilityEventType", code, partition)}
    if array == "VerticalMeasurements":
        return {
            "VerticalMeasurement": value,
            "VerticalMeasurementTypeID": code_reference("VerticalMeasurementType", code.split()[0], partition),
            "VerticalMeasurementPathID": code_reference("VerticalMeasurementPath", code.split()[1], partition),
        }
    # The schema tells the kinds of context apart by GeoTypeID alone, so each needs one.
    if code not in _NAMED_CONTEXTS:
        return {"GeoPoliticalEntityID": value, "GeoTypeID": code_reference("GeoPoliticalEntityType", code, partition)}
    type_id = "Field" if code == "Field" else code_reference(f"{code}Type", "Unknown", partition)
    return {f"{code}ID": value, "GeoTypeID": type_id}


def form_of(fact: Fact, columns: Json, reference: str | None, partition: str) -> Any:
    """Build a fact's OSDU form from its columns. `reference` is to the record that its value names, if it has one."""
    if not fact.osdu or (value := columns.get(fact.column)) is None:
        return None
    match fact.osdu.path:
        case "FacilityName":
            return full_name(str(value), str(columns.get("WELL_NUMBER", "")))
        case "FacilityID" | "Source":
            return value
        case "SpatialLocation" | "GeographicBottomHoleLocation":
            point = [columns.get(column) for column in reversed(fact.columns)]
            feature = {"type": "Feature", "properties": {}, "geometry": {"type": "Point", "coordinates": point}}
            return None if None in point else {"Wgs84Coordinates": {"type": "FeatureCollection", "features": [feature]}}
        case "FacilityStates":
            code = STATUSES.get(str(columns.get(STANDARD_STATUS)))
            return code and [{"FacilityStateTypeID": code_reference("FacilityStateType", code, partition)}]
        case "TrajectoryTypeID":
            code = trajectory_code(str(value))
            return code and code_reference("WellboreTrajectoryType", code, partition)
        case "FacilityEvents":
            return element_of(fact, f"{value}T00:00:00Z", partition)
        case "NameAliases" | "VerticalMeasurements":
            return element_of(fact, value, partition)
        case "GeoContexts":
            return reference and element_of(fact, reference, partition)
    return reference


def columns_of(fact: Fact, form: Any) -> Json:
    """Read a fact's columns from its OSDU form. A reference gives none, and nor does a length, whose unit is apart."""
    path = fact.osdu.path if fact.osdu else ""
    if path in ("SpatialLocation", "GeographicBottomHoleLocation"):
        return dict(zip(reversed(fact.columns), point_of(form) or (), strict=False))
    value = None
    if path in _TEXT_PROPERTIES:
        value = form
    elif path == "NameAliases":
        value = value_at(form, ("AliasName",))
    elif path == "FacilityEvents":
        value = str(value_at(form, ("EffectiveDateTime",)) or "")[:10]
    elif path == "TrajectoryTypeID":
        value = _code(form)
    elif path == "FacilityStates":
        value = _code(value_at(form, (0, "FacilityStateTypeID")))
    if is_empty(value):
        return {}
    return {fact.column: value, **({STANDARD_STATUS: value} if path == "FacilityStates" and value in STATUSES else {})}


def point_of(location: Any) -> list[float] | None:
    """Return the longitude and latitude of an OSDU location, if it is a point."""
    point = value_at(location, POINT)
    is_point = type(point) is list and len(point) >= 2 and all(type(each) in (int, float) for each in point)
    return point[:2] if is_point else None


def code_reference(entity: str, code: str, partition: str = "{datapartition}") -> str:
    """Make a reference to a code. By default it is in the form that mappings and rules use."""
    return f"{partition}:reference-data--{entity}:{code}:"


def unit_item(unit: Unit, properties: list[str]) -> Json:
    """Make the `meta` item that gives the unit of some lengths."""
    symbol, scale = _UNITS[unit]
    described = {
        "scaleOffset": {"scale": scale, "offset": 0.0},
        "symbol": symbol,
        "baseMeasurement": {"ancestry": "Length", "type": "UM"},
        "type": "USO",
    }
    reference = orjson.dumps(described).decode()
    return {"kind": "Unit", "name": symbol, "persistableReference": reference, "propertyNames": properties}


def _code(reference: Any) -> str:
    return reference.removesuffix(":").rpartition(":")[2] if type(reference) is str else ""

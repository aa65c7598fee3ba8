"""Builds the shipped mappings for well rows from the catalogue. They are ordinary documents, and can be replaced."""

from typing import Any

from onewell.core.json import Json
from onewell.wells.attribute_definition import Level
from onewell.wells.catalogue import CATALOGUE, mapped_to
from onewell.wells.codes import VENDORS
from onewell.wells.facts import fact_of
from onewell.wells.osdu_forms import code_reference, element_of

_COLUMNS = "data.normalised.columns"
_REFERENCES = "data.normalised.references"
_ELEMENT_SOURCES = {
    "NameAliases": _COLUMNS,
    "GeoContexts": _REFERENCES,
    "FacilityEvents": "data.normalised.instants",
    "VerticalMeasurements": "data.parsed",
}
_HOW_TO_ADD_A_STATUS = "to say what it means, give `onewell aliases` a sheet with STATUS and STANDARD_STATUS columns"


def _entry(identifier: str, *operations: Json) -> Json:
    return {"identifier": identifier, "operations": list(operations)}


def _operation(type: str, source: Any, target: str, **fields: Any) -> Json:
    return {"type": type, "sourceProperty": source, "targetProperty": f"data.{target}", **fields}


def _copied(identifier: str, source: str, target: str) -> Json:
    return _entry(identifier, _operation("COPY", source, target))


def _element(identifier: str, source: str, array: str, element: Json, **fields: Any) -> Json:
    """Map one array element, which exists only if the source has a value. Its first member takes that value."""
    field, *constants = element
    return _entry(
        identifier,
        _operation("COPY", source, f"{array}[#].{field}", **fields),
        *(_operation("CONSTANT", element[name], f"{array}[#].{name}") for name in constants),
    )


def _designation(name: str, type: str) -> Json:
    element = {"AliasName": None, "AliasNameTypeID": code_reference("AliasNameType", type)}
    return _element(name, f"data.normalised.designations.{name}", "NameAliases", element)


def _fact_element(column: str, array: str) -> Json:
    source, element = f"{_ELEMENT_SOURCES[array]}.{column}", element_of(fact_of(column), None, "{datapartition}")
    if array != "VerticalMeasurements":
        return _element(column, source, array, element)
    # A length keeps its source's unit, but a placeholder is no length.
    is_real = [{"type": "exists", "attribute": f"{_COLUMNS}.{column}"}]
    return _element(column, source, array, element, andCondition=is_real)


def _elements(array: str, *levels: Level, vendors: bool = False) -> list[Json]:
    """Map the catalogue's attributes of some levels to the elements of an OSDU array."""
    return [
        _fact_element(column, array)
        for column in mapped_to(array)
        if CATALOGUE[column].level in levels and (column in VENDORS) == vendors
    ]


def _looked_up(column: str, entity: str, target: str, source: str = "", **fields: Any) -> Json:
    kind, source = f"osdu:wks:reference-data--{entity}:1.*.*", source or f"{_COLUMNS}.{column}"
    return _entry(column, _operation("REFERENCE_LOOKUP", source, target, referenceKind=kind, **fields))


def _point(source: str, target: str, prefix: str = "") -> list[Json]:
    """Map a GeoJSON feature collection of one point, or with the prefix `AnyCrs`, OSDU's form for another CRS."""
    frame = {
        "type": f"{prefix}FeatureCollection",
        "features": [{"type": f"{prefix}Feature", "properties": {}, "geometry": {"type": f"{prefix}Point"}}],
    }
    return [
        _operation("CONSTANT", frame, target, andCondition=[{"type": "exists", "attribute": source}]),
        _operation("COPY", source, f"{target}.features[0].geometry.coordinates"),
    ]


def _location(place: str, target: str) -> Json:
    source, as_ingested = f"data.normalised.{place}", f"{target}.AsIngestedCoordinates"
    crs_id = [
        {"value": "{datapartition}:reference-data--CoordinateReferenceSystem:"},
        f"{source}.crsId",
        {"value": ":"},
    ]
    return _entry(
        f"{place} position",
        *_point(f"{source}.wgs84", f"{target}.Wgs84Coordinates"),
        *_point(f"{source}.asIngested", as_ingested, "AnyCrs"),
        _operation("COPY", f"{source}.crs", f"{as_ingested}.persistableReferenceCrs"),
        {
            "type": "CONCATENATE",
            "sourceProperties": crs_id,
            "targetProperty": f"data.{as_ingested}.CoordinateReferenceSystemID",
        },
    )


def _definition(entity: str, *entries: Json) -> Json:
    return {
        "sourceSchemaKind": "onewell:ingest:well-header:1.*.*",
        "targetSchemaKind": f"osdu:wks:master-data--{entity}:1.*.*",
        "mappings": [
            _copied("CHOSEN_ID", f"{_COLUMNS}.CHOSEN_ID", "FacilityID"),
            _copied("DATASOURCE", f"{_COLUMNS}.DATASOURCE", "Source"),
            _copied("name and number", "data.normalised.name", "FacilityName"),
            _copied("CURRENT_OPERATOR", f"{_REFERENCES}.CURRENT_OPERATOR", "CurrentOperatorID"),
            *_elements("GeoContexts", "both"),
            _location("surface", "SpatialLocation"),
            _looked_up(
                "STATUS",
                "FacilityStateType",
                "FacilityStates[#].FacilityStateTypeID",
                "data.normalised.facilityState",
                hint=_HOW_TO_ADD_A_STATUS,
            ),
            *_elements("FacilityEvents", "both"),
            *entries,
            _entry("every column", _operation("COPY_SUBSTRUCTURE", _COLUMNS, "ExtensionProperties")),
        ],
    }


MAPPINGS = [
    _definition(
        "Well",
        *_elements("NameAliases", "well", "both"),
        _designation("wellName", "RegulatoryName"),
        _designation("wellCode", "RegulatoryCode"),
        _designation("number", "WellboreNumber"),
        _designation("nitg", "NITG"),
        _designation("formerName", "FormerName"),
        _designation("licence", "Licence"),
        _designation("land", "LandLocation"),
        *_elements("FacilityEvents", "well"),
        *_elements("VerticalMeasurements", "well", "both"),
    ),
    _definition(
        "Wellbore",
        _entry("the row's own Well", _operation("RELATIONSHIP", "id", "WellID", relatedEntityType="master-data--Well")),
        _copied("sidetrack", "data.normalised.sidetrack", "SequenceNumber"),
        *_elements("NameAliases", "wellbore", "both"),
        _designation("wellboreName", "RegulatoryName"),
        _designation("wellboreCode", "RegulatoryCode"),
        _designation("number", "WellboreNumber"),
        *_elements("NameAliases", "wellbore", vendors=True),
        _location("toe", "GeographicBottomHoleLocation"),
        *_elements("FacilityEvents", "wellbore"),
        *_elements("VerticalMeasurements", "wellbore", "both"),
        _looked_up("HOLE_DIRECTION", "WellboreTrajectoryType", "TrajectoryTypeID"),
        # Formations made as first seen have only a Name, so the partition's own codes and aliases come first.
        _looked_up(
            "TARGET_FORMATION",
            "GeologicalFormation",
            "TargetFormation",
            lookupProperties=["data.Code", "data.NameAlias[].AliasName", "data.Name"],
        ),
    ),
]

"""Finds a `WELL_HEADERS` column in a golden record, so that users can name columns instead of paths."""

from typing import Any

from onewell.core.errors import Invalid
from onewell.core.validation import errors_at
from onewell.wells.columns import COORDINATES, OPTIONAL
from onewell.wells.layout import check_target
from onewell.wells.rows import parse_value
from onewell.wells.rules import RULES

_SHARED_ARRAYS = ("GeoContexts", "FacilityEvents", "VerticalMeasurements")


def attribute_for(name: str) -> str:
    """Return the attribute whose merge rule decides a column. A path is left as it is."""
    if name.startswith("data."):
        return name
    column = check_target(name)
    owners = (each for each, columns in RULES.mirrors.items() if column in columns and each not in _SHARED_ARRAYS)
    return f"data.{next(owners, f'ExtensionProperties.{column}')}"


def pin_for(name: str, text: str) -> tuple[str, Any]:
    """Return the attribute and the typed value that pin a column of the export."""
    column = check_target(name)
    if column in COORDINATES or column not in OPTIONAL:
        raise Invalid(column, "cannot be pinned alone", "give a path and JSON, such as data.SpatialLocation")
    if column == "WELL_NAME":
        return "data.FacilityName", text
    with errors_at(column):
        return f"data.ExtensionProperties.{column}", parse_value(column, text) if text else None

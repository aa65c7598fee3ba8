"""Finds a `WELL_HEADERS` column in a golden record, so that users can name columns instead of paths."""

from collections.abc import Container
from typing import Any

from onewell.core.errors import Invalid
from onewell.core.validation import errors_at
from onewell.wells.columns import COORDINATES, OPTIONAL, STANDARD
from onewell.wells.facts import fact_of
from onewell.wells.layout import check_target
from onewell.wells.osdu_forms import SHARED_ARRAYS
from onewell.wells.rows import parse_value


def attribute_for(name: str, kept: Container[str] = ()) -> str:
    """Return the attribute whose merge rule decides a column, which may be a `kept` one. A path is left as it is."""
    if name.startswith("data."):
        return name
    column = _column(name, kept)
    osdu = fact_of(column).attribute.osdu
    return f"data.{osdu.path}" if osdu and osdu.path not in SHARED_ARRAYS else f"data.ExtensionProperties.{column}"


def are_one_subject(path: str, other: str) -> bool:
    """Tell whether rules on two paths are about the same value, so that a new one should replace the old."""
    one, another = (_subject(each.removesuffix("[*]")) for each in (path, other))
    return one == another


def _subject(path: str) -> str:
    column = path.removeprefix("data.ExtensionProperties.")
    return attribute_for(fact_of(column).column) if column != path and column in OPTIONAL else path


def pin_for(name: str, text: str, kept: Container[str] = ()) -> tuple[str, Any]:
    """Return the attribute and the typed value that pin a column of the export."""
    column = _column(name, kept)
    if column in COORDINATES or not (column in OPTIONAL or column in kept):
        raise Invalid(column, "cannot be pinned alone", "give a path and JSON, such as data.SpatialLocation")
    if column == "WELL_NAME":
        return "data.FacilityName", text
    with errors_at(column):
        return f"data.ExtensionProperties.{column}", parse_value(column, text) if text else None


def _column(name: str, kept: Container[str]) -> str:
    if name.upper() in STANDARD:
        hint = "name STATUS or CURRENT_OPERATOR, or add an alias with `onewell aliases`"
        raise Invalid(name.upper(), "is worked out from another column", hint)
    return name.upper() if name.upper() in kept else check_target(name)

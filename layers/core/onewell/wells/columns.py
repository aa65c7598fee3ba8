"""Groups the columns of `WELL_HEADERS` by their role."""

from collections.abc import Iterable, Mapping
from typing import Any

from onewell.core.text import words
from onewell.wells.attribute_definition import ValueType
from onewell.wells.catalogue import CATALOGUE

KEY = ("CHOSEN_ID", "DATASOURCE", "PROJECT_NAME")
AUDIT = ("__RECORD_SOURCE", "__UPDATED_AT", "__SOFT_DELETE", "__CREATED_AT")
REQUIRED = (*KEY, *AUDIT[:3])

API_COLUMNS = ("API14", "API12", "API10", "API")
"""`API` is onewell's own, for a column of any length."""

POSITIONS = {place: (f"{place}_LATITUDE", f"{place}_LONGITUDE") for place in ("SURFACE", "HEEL", "TOE")}
COORDINATES = frozenset(column for pair in POSITIONS.values() for column in pair)

OPTIONAL: dict[str, ValueType] = {column: attribute.type for column, attribute in CATALOGUE.items()}
LENGTHS = frozenset(column for column, attribute in CATALOGUE.items() if attribute.unit == "ft")
DATES = frozenset(column for column, type in OPTIONAL.items() if type == "date")

_BESIDE = {"CURRENT_OPERATOR": ("STANDARD_OPERATOR", "PARENT_OPERATOR"), "STATUS": ("STANDARD_STATUS",)}
STANDARD = tuple(column for columns in _BESIDE.values() for column in columns)
"""These are worked out, and never read from a file."""
SHOWN_COLUMNS = [each for column in OPTIONAL for each in (column, *_BESIDE.get(column, ()))]

_EXPORTED = ("MASTER_ID", "WELL_MASTER_ID", "LEAD_DATASOURCE", "LEAD_CHOSEN_ID", "ONEWELL_ID", *STANDARD)
_TAKEN = frozenset([*OPTIONAL, *KEY, *AUDIT, *_EXPORTED])


def kept_column(header: str) -> str:
    """Name the column that `--keep` makes of a header: `Cost Center` becomes COST_CENTER."""
    return "_".join(words(header)).upper()


def kept_by(sources: Iterable[Mapping[str, Any]]) -> set[str]:
    """Return the columns that some sources keep, given their summaries."""
    return {kept_column(header) for source in sources for header in source["remembered"].get("keep", ())}


def is_kept_column(name: str) -> bool:
    """Tell whether a name is one that a user's own column can have: capitals, digits and `_`, and not onewell's."""
    return name not in _TAKEN and name.isupper() and name.replace("_", "").isalnum() and len(name) <= 64

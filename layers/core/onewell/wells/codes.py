"""Lists the reference codes that ship with the product. They are stored as ordinary records, which users may edit."""

from collections.abc import Iterator

from onewell.core.json import Json
from onewell.core.text import alphanumeric
from onewell.wells.catalogue import mapped_to
from onewell.wells.statuses import spellings_by_osdu_code

VENDORS = {column: code for column, code in mapped_to("NameAliases").items() if column.endswith("_ID")}
"""The columns that hold a vendor's id, each with the vendor."""
DESIGNATIONS = ("RegulatoryName", "RegulatoryCode", "WellboreNumber")
"""The types of the Norwegian and Dutch aliases that both a Well and a Wellbore have."""

_MEASUREMENTS = [code.split() for code in mapped_to("VerticalMeasurements").values()]
_TRAJECTORIES = {
    "Vertical": ["V", "VERT", "STRAIGHT"],
    "Directional": ["D", "DIR", "DEVIATED", "SLANT"],
    "Horizontal": ["H", "HZ", "HOR", "HORIZ", "HORIZONTAL RE-ENTRY"],
}
_TRAJECTORY_CODES = {alphanumeric(each): code for code, others in _TRAJECTORIES.items() for each in (code, *others)}
_LOOKED_UP = {"FacilityStateType": spellings_by_osdu_code(), "WellboreTrajectoryType": _TRAJECTORIES}
_NAMED_BY_MAPPINGS = {
    "AliasNameType": [
        *mapped_to("NameAliases").values(),
        *DESIGNATIONS,
        "NITG",
        "FormerName",
        "Licence",
        "LandLocation",
    ],
    "FacilityEventType": list(mapped_to("FacilityEvents").values()),
    "GeoPoliticalEntityType": ["Country", "State", "County"],
    "BasinType": ["Unknown"],
    "PlayType": ["Unknown"],
    "VerticalMeasurementType": [type for type, _ in _MEASUREMENTS],
    "VerticalMeasurementPath": [path for _, path in _MEASUREMENTS],
}


def trajectory_code(text: str) -> str | None:
    """Return the `WellboreTrajectoryType` that a hole direction stands for."""
    return _TRAJECTORY_CODES.get(alphanumeric(text))


def shipped_codes() -> Iterator[tuple[str, str, Json]]:
    """Yield each code's entity, the last part of its id, and its `data`."""
    for entity, codes in _LOOKED_UP.items():
        for code, aliases in codes.items():
            spellings = [{"AliasName": alias.upper()} for alias in aliases]
            yield f"reference-data--{entity}", code, {"Code": code, "Name": code, "NameAlias": spellings}
    for entity, names in _NAMED_BY_MAPPINGS.items():
        for code in dict.fromkeys(names):
            yield f"reference-data--{entity}", code, {"Code": code, "Name": code}

"""Lists the reference codes that ship with the product. They are stored as ordinary records, which users may edit."""

from collections.abc import Iterator

from onewell.core.json import Json
from onewell.wells.catalogue import mapped_to

VENDORS = {column: code for column, code in mapped_to("NameAliases").items() if column.endswith("_ID")}
"""The columns that hold a vendor's id, each with the vendor."""
DESIGNATIONS = ("RegulatoryName", "RegulatoryCode", "WellboreNumber")
"""The types of the Norwegian and Dutch aliases that both a Well and a Wellbore have."""

_MEASUREMENTS = [code.split() for code in mapped_to("VerticalMeasurements").values()]
_LOOKED_UP = {
    "FacilityStateType": {
        "Permitted": "PERMIT, LOC, LOCATION, PLANNED, APD, NEW, PERMITTED INJECTION WELL",
        "Cancelled": "CANCELED, PNC, EXP, EXPIRED, EXPIRED PERMIT, PERMIT EXPIRED, PERMIT CANCELLED",
        "Drilling": "DRL, DRLG, SPUD, SPUDDED",
        "Drilled": "DUC, NC, WOC, NOT COMPLETED, WAITING ON COMPLETION",
        "Completed": "COMPLETE",
        "Active": "A, AC, ACT, PR, PROD, PRODUCING, INJECTING, ACTIVE INJECTION, FLOWING, PUMPING",
        "Inactive": "I, IA, SI, SHUT IN, SHUT-IN, SHUTIN, IDLE",
        "Suspended": "TA, T&A, TEMPORARILY ABANDONED, TEMP ABANDONED",
        "Abandoned": "AB, ABD, PA, P&A, P & A, PLUGGED, PLUGGED AND ABANDONED, PLUGGED & ABANDONED, DRY, "
        "DRY HOLE, D&A, J&A",
    },
    "WellboreTrajectoryType": {
        "Vertical": "V, VERT, STRAIGHT",
        "Directional": "D, DIR, DEVIATED, SLANT",
        "Horizontal": "H, HZ, HOR, HORIZ",
    },
}
_NAMED_BY_MAPPINGS = {
    "AliasNameType": [*mapped_to("NameAliases").values(), *DESIGNATIONS, "NITG"],
    "FacilityEventType": list(mapped_to("FacilityEvents").values()),
    "GeoPoliticalEntityType": ["Country", "State", "County"],
    "BasinType": ["Unknown"],
    "PlayType": ["Unknown"],
    "VerticalMeasurementType": [type for type, _ in _MEASUREMENTS],
    "VerticalMeasurementPath": [path for _, path in _MEASUREMENTS],
}


def shipped_codes() -> Iterator[tuple[str, str, Json]]:
    """Yield each code's entity, the last part of its id, and its `data`."""
    for entity, codes in _LOOKED_UP.items():
        for code, aliases in codes.items():
            spellings = [{"AliasName": alias} for alias in aliases.split(", ")]
            yield f"reference-data--{entity}", code, {"Code": code, "Name": code, "NameAlias": spellings}
    for entity, names in _NAMED_BY_MAPPINGS.items():
        for code in dict.fromkeys(names):
            yield f"reference-data--{entity}", code, {"Code": code, "Name": code}

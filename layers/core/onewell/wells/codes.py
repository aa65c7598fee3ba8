"""The reference codes that ship with the product. They are stored as ordinary records, which users may edit."""

from collections.abc import Iterator

from onewell.core.json import Json

VENDORS = {
    "IHS_ID": "IHS",
    "DRILLINGINFO_ID": "DrillingInfo",
    "INPT_ID": "INPT",
    "ARIES_ID": "ARIES",
    "PHDWIN_ID": "PHDWin",
}
DESIGNATIONS = ("RegulatoryName", "RegulatoryCode", "WellboreNumber")
"""The types of the Norwegian and Dutch aliases that both a Well and a Wellbore have."""
EVENTS = {
    "SPUD_DATE": "Spud",
    "PERMIT_DATE": "Permit",
    "DRILL_START_DATE": "DrillingStart",
    "DRILL_END_DATE": "DrillingEnd",
    "COMPLETION_START_DATE": "CompletionStart",
    "COMPLETION_END_DATE": "CompletionEnd",
    "FIRST_PROD_DATE": "FirstProduction",
    "TIL": "TurnInLine",
}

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
    "AliasNameType": ["UniqueIdentifier", "RegulatoryIdentifier", "UWI", *DESIGNATIONS, "NITG", *VENDORS.values()],
    "FacilityEventType": list(EVENTS.values()),
    "GeoPoliticalEntityType": ["Country", "State", "County"],
    "BasinType": ["Unknown"],
    "PlayType": ["Unknown"],
    "VerticalMeasurementType": ["GL", "TD"],
    "VerticalMeasurementPath": ["MD", "TVD", "ELEV"],
}


def shipped_codes() -> Iterator[tuple[str, str, Json]]:
    """Each code's entity, the last part of its id, and its `data`."""
    for entity, codes in _LOOKED_UP.items():
        for code, aliases in codes.items():
            spellings = [{"AliasName": alias} for alias in aliases.split(", ")]
            yield f"reference-data--{entity}", code, {"Code": code, "Name": code, "NameAlias": spellings}
    for entity, names in _NAMED_BY_MAPPINGS.items():
        for code in names:
            yield f"reference-data--{entity}", code, {"Code": code, "Name": code}

"""Gives a well's state and county their standard names, filling them from its API number."""

from functools import lru_cache

from onewell.core.json import Json
from onewell.core.text import alphanumeric
from onewell.wells.counties import Area, counties_named, county_by_code
from onewell.wells.countries import NORTH_AMERICA
from onewell.wells.identifiers import US_STATES, us_state_code

KM_OF_GRACE = 10
"""How far outside its county a well may seem to lie. Outlines are rough, and some lists name the bottom hole's."""

_PROVINCES = {
    "alberta": "AB",
    "britishcolumbia": "BC",
    "manitoba": "MB",
    "newbrunswick": "NB",
    "newfoundlandandlabrador": "NL",
    "northwestterritories": "NT",
    "novascotia": "NS",
    "nunavut": "NU",
    "ontario": "ON",
    "quebec": "QC",
    "québec": "QC",
    "saskatchewan": "SK",
    "yukon": "YT",
}


def standard_place(columns: Json) -> dict[str, str]:
    """Return the `STATE` and `COUNTY` of a row, as far as they have standard forms.

    A real state or county stands even against the API number. Other text, such as an abbreviation, gives way to it.
    """
    api, given_state = columns.get("API10", ""), columns.get("STATE", "")
    if not api and "COUNTRY" in columns and alphanumeric(columns["COUNTRY"]) not in NORTH_AMERICA:
        return {}
    if province := _province(given_state):
        return {"STATE": province}
    state = us_state_code(given_state) or (api[:2] if api[:2] in US_STATES else None)
    if given_state and not state:
        return {}
    county = named_county(columns, state)
    if not county and api[:2] == state:
        county = county_by_code(api[:5])
    state = state or (county and county.code[:2])
    return ({"STATE": US_STATES[state][0]} if state else {}) | ({"COUNTY": county.name} if county else {})


def state_letters(name: str) -> str | None:
    """Return the two letters of a US state or a Canadian province."""
    return US_STATES[code][0] if (code := us_state_code(name)) else _province(name)


def named_county(columns: Json, state: str | None) -> Area | None:
    """Find the county that a row names, in the state with this API code or else at the row's position."""
    if not (named := counties_named(str(columns.get("COUNTY", "")))):
        return None
    if state:
        return next((each for each in named if each.code.startswith(state)), None)
    if "SURFACE_LATITUDE" not in columns:
        return None
    position = (columns["SURFACE_LATITUDE"], columns["SURFACE_LONGITUDE"])
    near = [each for each in named if each.is_near(*position, KM_OF_GRACE)]
    return near[0] if len(near) == 1 else None


@lru_cache(maxsize=256)
def _province(name: str) -> str | None:
    return name.upper() if name.upper() in _PROVINCES.values() else _PROVINCES.get(alphanumeric(name))

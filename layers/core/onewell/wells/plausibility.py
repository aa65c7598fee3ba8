"""Says why a well's value cannot be true, from its range and the other values of the same row."""

import math
from collections.abc import Collection
from datetime import date, timedelta

from onewell.core.json import Json
from onewell.wells.catalogue import CATALOGUE
from onewell.wells.columns import DATES, POSITIONS
from onewell.wells.counties import Area, county_by_code, states
from onewell.wells.identifiers import US_STATES, us_state_code
from onewell.wells.places import KM_OF_GRACE, named_county

FUTURE_DATES = "futureDates"
"""The tag that lists a row's columns whose dates had not yet come when it was stored. Merging has no clock."""

type Position = tuple[float, float]
"""Latitude and longitude."""

_PAST = frozenset(column for column in DATES if not column.startswith("CUSTOM_"))
_FIRST_WELL = "1821"
_AFTER_THE_SPUD = ("DRILL_END_DATE", "COMPLETION_END_DATE", "FIRST_PROD_DATE")
_WITHIN_THE_DEPTH = ("TRUE_VERTICAL_DEPTH", "LATERAL_LENGTH")
_DEPTH_GRACE = 1.02
_LONGEST_REACH_METRES = 16_000
_KM_OFFSHORE = 400
_EARTH_RADIUS_METRES = 6_371_009


def future_dates(columns: Json, today: date) -> list[str]:
    """List the columns whose events lie ahead. Somewhere it is already tomorrow."""
    tomorrow = (min(today, date.max - timedelta(1)) + timedelta(1)).isoformat()
    return sorted(column for column in _PAST.intersection(columns) if columns[column] > tomorrow)


def problem_with(column: str, columns: Json, future: Collection[str] = ()) -> str | None:
    """Say why a row's value cannot be true, or return None if it can. A latitude stands for its position."""
    value = columns.get(column)
    if column in _PAST and type(value) is str:
        return _date_problem(column, columns, future)
    if column in ("STATE", "COUNTY"):
        return _place_problem(column, columns)
    if type(value) not in (int, float) or column not in CATALOGUE:
        return None
    if (limits := CATALOGUE[column].plausible) and not limits[0] <= columns[column] <= limits[1]:
        return f"it is not between {limits[0]:,} and {limits[1]:,} {CATALOGUE[column].unit}"
    if column in _WITHIN_THE_DEPTH and (depth := _depth(columns)) and columns[column] > depth * _DEPTH_GRACE:
        return "it is more than the measured depth"
    if column == "SURFACE_LATITUDE":
        return _surface_problem(columns)
    if column in ("TOE_LATITUDE", "HEEL_LATITUDE"):
        return _reach_problem(position_in(columns, column.partition("_")[0]), columns)
    return None


def position_in(columns: Json, place: str) -> Position | None:
    """Return the SURFACE, HEEL or TOE position, if both its coordinates are numbers."""
    latitude, longitude = (columns.get(column) for column in POSITIONS[place])
    return (latitude, longitude) if isinstance(latitude, int | float) and isinstance(longitude, int | float) else None


def metres_between(one: Position, other: Position) -> float:
    """Measure the great-circle distance."""
    y1, x1, y2, x2 = map(math.radians, (*one, *other))
    haversine = math.sin((y2 - y1) / 2) ** 2 + math.cos(y1) * math.cos(y2) * math.sin((x2 - x1) / 2) ** 2
    return 2 * _EARTH_RADIUS_METRES * math.asin(math.sqrt(min(1, max(0, haversine))))


def _date_problem(column: str, columns: Json, future: Collection[str]) -> str | None:
    if column in future:
        return "it was in the future when its row was written"
    if columns[column] < _FIRST_WELL:
        return f"it is before the first wells, of {_FIRST_WELL}"
    if column == "SPUD_DATE":
        for later in _AFTER_THE_SPUD:
            if _FIRST_WELL <= str(columns.get(later, "")) < columns[column]:
                return f"it is after the {later} of the same row"
    return None


def _depth(columns: Json) -> float | None:
    depth = columns.get("MEASURED_DEPTH")
    return depth if isinstance(depth, int | float) and not problem_with("MEASURED_DEPTH", columns) else None


def _surface_problem(columns: Json) -> str | None:
    """Check the position against the counties of the API number and of the name. Either will do."""
    if not (position := position_in(columns, "SURFACE")):
        return None
    api, state = str(columns.get("API10", "")), us_state_code(str(columns.get("STATE", "")))
    areas, km = (
        list(filter(None, [county_by_code(api[:5]), named_county(columns, state) if state else None])),
        KM_OF_GRACE,
    )
    if not areas and api[:2] in states():
        areas, km = [states()[api[:2]]], _KM_OFFSHORE
    if not areas or any(area.is_near(*position, km) for area in areas):
        return None
    return f"it is {areas[0].distance_km(*position):,.0f} km outside {_named(areas[0])}"


def _reach_problem(position: Position | None, columns: Json) -> str | None:
    if not position or not (surface := position_in(columns, "SURFACE")):
        return None
    metres = metres_between(surface, position)
    if metres <= _LONGEST_REACH_METRES or _surface_problem(columns):
        return None
    return f"it is {metres / 1000:,.0f} km from the surface position, and no well reaches so far"


def _place_problem(column: str, columns: Json) -> str | None:
    api, state = str(columns.get("API10", "")), us_state_code(str(columns.get("STATE", "")))
    if not state or api[:2] not in US_STATES:
        return None
    if state != api[:2]:
        return f"the API number is one of {US_STATES[api[:2]][1]}"
    numbered, named = county_by_code(api[:5]), named_county(columns, state)
    if column == "STATE" or not numbered or not named or named is numbered:
        return None
    position = position_in(columns, "SURFACE")
    is_confirmed = position and not named.distance_km(*position) and numbered.distance_km(*position) > KM_OF_GRACE
    return None if is_confirmed else f"the API number is one of {_named(numbered)}"


def _named(area: Area) -> str:
    return area.name if len(area.code) == 2 else f"{area.name} County, {US_STATES[area.code[:2]][0]}"

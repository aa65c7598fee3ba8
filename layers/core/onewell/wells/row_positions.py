"""Works out a row's positions in WGS 84, and mends one that its own county shows to be miswritten."""

from collections.abc import Callable

from onewell.core.errors import Invalid
from onewell.core.json import Json
from onewell.core.text import alphanumeric
from onewell.wells.counties import counties_named, county_by_code, is_county_code, states
from onewell.wells.countries import NORTH_AMERICA, is_in_the_us
from onewell.wells.datums import geographic_datum
from onewell.wells.identifiers import us_state_code
from onewell.wells.positions import check_degrees, check_given, find_crs
from onewell.wells.row_identifiers import Identifiers, Warn, no_warning
from onewell.wells.source_document import Source

type _Area = Callable[[float, float], bool]
"""Tells whether a latitude and longitude lie in it."""

_NO_DATUM = ("", "-", "na", "n/a", "none", "unknown")
_KM_OF_GRACE = 10
"""A bottom hole may lie over the county line."""


def locate(
    parsed: Json, pair: tuple[str, str], source: Source, identifiers: Identifiers, warn: Warn = no_warning
) -> Json:
    """Return the position in a pair of columns, in WGS 84 and as it was given. Raises `Invalid` if there is none."""
    name = parsed.get("DATUM", "")
    name = source.declared.crs if name.lower() in _NO_DATUM else name
    try:
        crs = find_crs(name)
    except Invalid as error:
        raise error.within("DATUM") from error
    y, x = check_given(parsed.get(pair[0]), parsed.get(pair[1]))
    if crs and crs.area and max(abs(y), abs(x)) <= 180 and (datum := geographic_datum(name)):
        crs = find_crs(datum)  # The row names its grid as well, but these are degrees.
    is_north_west = 0 < y <= 90 and -180 <= x < 0
    if not (is_north_west or (crs and crs.area)):
        may_be_american = any(identifiers) or "STATE" in parsed or "COUNTY" in parsed
        if may_be_american and (y < 0 or x > 0) and (mended := _mended(y, x, _own_area(parsed, identifiers))):
            warn(pair[0], "a lost sign or a swapped pair was mended, to put the well where it belongs", f"{y}, {x}")
            y, x = mended
        north_american = bool(
            any(identifiers)
            or ("TOWNSHIP" in parsed and "RANGE" in parsed)
            or alphanumeric(parsed.get("COUNTRY", "")) in NORTH_AMERICA
            or ("COUNTRY" not in parsed and us_state_code(parsed.get("STATE")) and not _is_in_australia(y, x))
        )
        y, x = check_degrees(y, x, north_american=north_american, fix=source.declared.fix_coordinates)
    if crs is None:
        return {"wgs84": [x, y]}
    return {"wgs84": crs.to_wgs84(x, y), "asIngested": [x, y], "crs": crs.persistable_reference, "crsId": crs.id}


def wgs84_position(parsed: Json, pair: tuple[str, str], source: Source) -> list[float] | None:
    """Return the longitude and latitude in a pair of columns, if they give a location."""
    try:
        return list(locate(parsed, pair, source, Identifiers.of(parsed))["wgs84"])
    except Invalid:
        return None


def _own_area(parsed: Json, identifiers: Identifiers) -> _Area:
    """Find where a well should be: in its county, by its API number or by name, or else in its state or waters."""
    api, uwi = identifiers
    if uwi and uwi[0] in "12":
        return lambda latitude, longitude: 49 <= latitude <= 70 and -141 <= longitude <= -95  # Western Canada.
    if api and (county := county_by_code(api[:5])):
        areas = [county]
    elif api and is_county_code(api[:5]):
        return is_in_the_us
    else:
        state = api[:2] if api else us_state_code(parsed.get("STATE")) or ""
        areas = [each for each in counties_named(parsed.get("COUNTY", "")) if each.code.startswith(state)]
        areas = areas or ([states()[state]] if state in states() else [])
    return lambda latitude, longitude: any(area.is_near(latitude, longitude, _KM_OF_GRACE) for area in areas)


def _mended(y: float, x: float, holds: _Area) -> tuple[float, float] | None:
    if x >= 172 and 50 <= y <= 54:
        return None  # The western Aleutians.
    return next((each for each in ((abs(y), -abs(x)), (abs(x), -abs(y))) if each[0] <= 90 and holds(*each)), None)


def _is_in_australia(latitude: float, longitude: float) -> bool:
    """Tell Western Australia from Washington, as both are WA."""
    return -45 < latitude < -9 and 108 < longitude < 156

"""Checks a latitude and longitude, and converts them to WGS 84."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import orjson

from onewell.errors import Invalid
from onewell.records.terms import squashed

_DATUMS = {
    **dict.fromkeys(["wgs84", "wgs1984", "4326", "epsg4326"], 4326),
    **dict.fromkeys(["nad27", "nad1927"], 4267),
    **dict.fromkeys(["nad83", "nad1983"], 4269),
    **dict.fromkeys(["ed50", "ed1950"], 4230),
    "etrs89": 4258,
}
_OPT_IN = "set fixCoordinates in the source document to apply that"


class Crs(NamedTuple):
    code: int
    persistable_reference: str
    to_wgs84: Callable[[float, float], tuple[float, float]]
    """Takes and returns longitude, latitude."""


@lru_cache(maxsize=256)
def find_crs(name: str) -> Crs | None:
    """None for WGS 84, which needs no conversion."""
    term = squashed(name)
    number = term.removeprefix("epsg")
    code = _DATUMS.get(term) or (int(number) if number.isdecimal() and len(number) < 7 else None)
    if code is None:
        raise Invalid("", "not a known datum", "use WGS84, NAD83, NAD27, ED50 or a code such as EPSG:4267")
    return None if code == 4326 else _load_crs(code)


def _load_crs(code: int) -> Crs:
    import pyproj  # Costs 75 ms and 30 MB, which most loads do without.

    pyproj.network.set_network_enabled(False)  # type: ignore[attr-defined]
    try:
        crs = pyproj.CRS.from_epsg(code)
    except pyproj.exceptions.CRSError as error:
        raise Invalid("", f"EPSG:{code} is not a known coordinate reference system") from error
    if not crs.is_geographic:
        raise Invalid("", f"EPSG:{code} is not in degrees of latitude and longitude")
    reference = {
        "authCode": {"auth": "EPSG", "code": str(code)},
        "name": crs.name,
        "type": "LBC",
        "wkt": crs.to_wkt("WKT1_ESRI"),
    }
    return Crs(code, orjson.dumps(reference).decode(), pyproj.Transformer.from_crs(crs, 4326, always_xy=True).transform)


def check_position(
    latitude: float | None, longitude: float | None, *, north_american: bool, fix: bool
) -> tuple[float, float]:
    """The latitude and longitude, mended if `fix` allows. Raises `Invalid` if they give no location."""
    if latitude is None or longitude is None:
        raise Invalid("", "only one of latitude and longitude is given")
    if latitude == 0 or longitude == 0:
        raise Invalid("", "a coordinate of 0 is taken for a placeholder")
    if _possible(latitude, longitude, north_american):
        return latitude, longitude
    for mended, problem in (
        ((latitude, -longitude), "the longitude is positive, so it probably lost its minus sign"),
        ((longitude, latitude), "latitude and longitude are probably swapped"),
    ):
        if _possible(*mended, north_american):
            if fix:
                return mended
            raise Invalid("", problem, _OPT_IN)
    raise Invalid("", "the coordinates are out of range")


def _possible(latitude: float, longitude: float, north_american: bool) -> bool:
    if abs(latitude) > 90 or abs(longitude) > 180:
        return False
    western_aleutians = longitude >= 172 and 50 <= latitude <= 54
    return not north_american or (latitude > 0 and (longitude < 0 or western_aleutians))

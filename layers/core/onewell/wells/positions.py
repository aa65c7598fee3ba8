"""Checks a position, and converts it to WGS 84."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import orjson

from onewell.core.errors import Invalid
from onewell.wells.datums import epsg_code

_OPT_IN = "set fixCoordinates in the source document to apply that"
_DEGREES_OF_GRACE = 6  # people use a UTM zone well into its neighbours


class Crs(NamedTuple):
    """A coordinate reference system, with its conversion to WGS 84."""

    id: str
    persistable_reference: str
    transform: Callable[[float, float], tuple[float, float]]
    area: tuple[float, float, float, float] | None
    """West, south, east and north of where a projected CRS is used. None for one in degrees."""
    datum_area: tuple[float, float, float, float] | None = None
    """The same for one in degrees."""

    def to_wgs84(self, x: float, y: float) -> list[float]:
        """Return the longitude and latitude. Raises `Invalid` outside the area where the system is used."""
        longitude, latitude = self.transform(x, y)
        west, south, east, north = self.area or self.datum_area or (-180, -90, 180, 90)
        grace = _DEGREES_OF_GRACE
        width = east - west if west < east else east - west + 360
        is_degrees = self.area and abs(x) <= 180 and abs(y) <= 90
        if is_degrees or not (
            south - grace <= latitude <= north + grace and (longitude - west + grace) % 360 <= width + 2 * grace
        ):
            hint = "give the northing as latitude, in its unit" if self.area else "check the datum"
            raise Invalid("", f"the position lies outside {self.id}", hint)
        return [round(longitude, 8), round(latitude, 8)]


@lru_cache(maxsize=256)
def find_crs(name: str) -> Crs | None:
    """Find a system by its name or code. WGS 84 needs no conversion, and gives None."""
    if (code := epsg_code(name)) is None:
        raise Invalid("", "not a known datum", "use WGS84, NAD83, NAD27, ED50 or a code such as EPSG:4267")
    return None if code == 4326 else _load_crs(code)


def _load_crs(code: int) -> Crs:
    import pyproj  # Costs 75 ms and 30 MB, which most loads do without.

    pyproj.network.set_network_enabled(False)  # type: ignore[attr-defined]
    try:
        crs = pyproj.CRS.from_epsg(code)
        wkt = crs.to_wkt("WKT1_ESRI")
        transform = pyproj.Transformer.from_crs(crs, 4326, always_xy=True).transform
    except pyproj.exceptions.ProjError as error:
        raise Invalid("", f"EPSG:{code} is not a known coordinate reference system") from error
    if not (crs.is_geographic or crs.is_projected) or not crs.area_of_use:
        raise Invalid("", f"EPSG:{code} is neither geographic nor projected")
    reference = {
        "authCode": {"auth": "EPSG", "code": str(code)},
        "name": crs.name,
        "type": "LBC",
        "wkt": wkt,
    }
    text, bounds = orjson.dumps(reference).decode(), crs.area_of_use.bounds
    if crs.is_projected:
        return Crs(f"Projected:EPSG::{code}", text, transform, bounds)
    return Crs(f"Geographic2D:EPSG::{code}", text, transform, None, bounds)


def check_given(latitude: float | None, longitude: float | None) -> tuple[float, float]:
    """Return both coordinates, or raise `Invalid` if one is missing or a placeholder."""
    if latitude is None or longitude is None:
        raise Invalid("", "only one of latitude and longitude is given")
    if latitude == 0 or longitude == 0:
        raise Invalid("", "a coordinate of 0 is taken for a placeholder")
    return latitude, longitude


def check_degrees(latitude: float, longitude: float, *, north_american: bool, fix: bool) -> tuple[float, float]:
    """Return the latitude and longitude, mended if `fix` allows. Raises `Invalid` if they give no location."""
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
    hint = "if they are a northing and an easting, set crs in the source document" if abs(latitude) > 1000 else ""
    raise Invalid("", "the coordinates are out of range", hint)


def _possible(latitude: float, longitude: float, north_american: bool) -> bool:
    if abs(latitude) > 90 or abs(longitude) > 180:
        return False
    western_aleutians = longitude >= 172 and 50 <= latitude <= 54
    return not north_american or (latitude > 0 and (longitude < 0 or western_aleutians))

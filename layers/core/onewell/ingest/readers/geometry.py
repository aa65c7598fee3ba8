"""Adds a map layer's points to its table, as columns of latitude and longitude in WGS 84."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from onewell.core.errors import Invalid
from onewell.core.text import alphanumeric
from onewell.ingest.readers.table import Row, Table
from onewell.wells.positions import Crs

WGS84 = "EPSG:4326"

type Points = Sequence[Sequence[float]]
"""A shape's vertices, as x and y: none for an empty shape, and several for anything but a point."""
SEVERAL: Points = ((0, 0), (0, 0))
"""Stands for a line or an area, whose vertices are of no use."""

_COLUMNS = ("LATITUDE", "LONGITUDE")
_UNKNOWN = "its coordinate system is unknown"

type _Convert = Callable[[float, float], Sequence[float]]


def with_positions(table: Table, shapes: Callable[[], Iterable[tuple[Row, Points]]], crs: str, hint: str) -> Table:
    """Add positions to the rows that `shapes` yields. A point that cannot be converted is left out, with a remark.

    `crs` is `AUTHORITY:CODE` or WKT, and `hint` says what to do if it is unknown.
    """
    convert = _converter(crs)
    prefix = "GEOMETRY_" if {alphanumeric(name) for name in table.header} & {"latitude", "longitude"} else ""
    width = len(table.header)

    def rows() -> Iterator[Row]:
        left_out: dict[str, list[int]] = {}
        for row, points in shapes():
            position: Sequence[str | None] = (None, None)
            try:
                position = _position(points, convert) if points else position
            except Invalid as error:
                left_out.setdefault(error.problem, [row.line, 0])[1] += 1
            yield row if row.fault else Row(row.line, [*row.cells, *position])
        for reason, (first, count) in left_out.items():
            which = f"row {first}" if count == 1 else f"{count:,} rows, from row {first},"
            advice = f"; {hint}" if reason == _UNKNOWN else ""
            table.remark(f"the shape of {which} was passed over, as {reason}{advice}")

    header = [*table.header, *(prefix + name for name in _COLUMNS)]
    return replace(table, header=header, rows=rows, geometry=(width, width + 1))


def _position(points: Points, convert: _Convert | None) -> tuple[str | None, str | None]:
    if len(points) > 1:
        raise Invalid("", "it is not one point")
    x, y = points[0][:2]
    if math.isnan(x) or math.isnan(y) or x == y == 0:
        return None, None
    if not convert:
        raise Invalid("", _UNKNOWN)
    try:
        longitude, latitude = convert(x, y)
    except Invalid:
        longitude = latitude = math.inf
    if not (abs(longitude) <= 180 and abs(latitude) <= 90):
        raise Invalid("", "it lies outside its coordinate system")
    return f"{latitude:.8f}".rstrip("0").rstrip("."), f"{longitude:.8f}".rstrip("0").rstrip(".")


def _converter(text: str) -> _Convert | None:
    """Return the conversion to WGS 84, or None if the coordinate system is unknown or has no known shift."""
    if text == WGS84:
        return lambda x, y: (x, y)
    import pyproj  # Slow to import, and most GeoJSON does without.

    pyproj.network.set_network_enabled(False)  # type: ignore[attr-defined]
    try:
        crs = pyproj.CRS.from_wkt(text) if "[" in text else pyproj.CRS.from_authority(*f"{text}:".split(":")[:2])
        crs = crs.to_2d()
        if not (crs.is_geographic or crs.is_projected):
            return None
        transform = pyproj.Transformer.from_crs(crs, 4326, always_xy=True, allow_ballpark=False).transform
        area = crs.area_of_use
        if not area and (code := crs.to_epsg(min_confidence=25)):  # A .prj has no area, and its own axis order.
            known = pyproj.CRS.from_epsg(code)
            area = known.area_of_use if known.equals(crs, ignore_axis_order=True) else None
    except pyproj.exceptions.ProjError:
        return None
    bounds = area.bounds if area else (-180, -90, 180, 90)
    return Crs(crs.name, "", transform, bounds if crs.is_projected else None, bounds).to_wgs84

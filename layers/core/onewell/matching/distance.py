"""Measures the distance between positions, and finds the grid cells around one."""

import math
from functools import lru_cache
from itertools import product

_EARTH_RADIUS_METRES = 6_371_009
_CELL_IN_RADII = 4

type Point = tuple[float, float, float]


def position_text(value: object) -> str | None:
    """Format a longitude and latitude as a key value. None for anything else, and for the placeholder 0, 0."""
    if type(value) is not list or len(value) < 2:
        return None
    longitude, latitude = value[:2]
    if type(longitude) not in (int, float) or type(latitude) not in (int, float):
        return None
    usable = abs(longitude) <= 180 and abs(latitude) <= 90 and (longitude or latitude)
    return f"{longitude:.6f},{latitude:.6f}" if usable else None


@lru_cache(maxsize=65536)
def point(text: str) -> Point:
    """Convert a position to metres from the Earth's centre, where neither the poles nor the date line are special."""
    longitude, latitude = map(math.radians, map(float, text.split(",")))
    across = _EARTH_RADIUS_METRES * math.cos(latitude)
    return across * math.cos(longitude), across * math.sin(longitude), _EARTH_RADIUS_METRES * math.sin(latitude)


def metres(first: str, second: str) -> float:
    """Measure the straight line between two positions. Up to 200 km, it is within 10 m of the great circle."""
    return math.dist(point(first), point(second))


def cells(position: str, radius: float) -> tuple[int, list[str]]:
    """List the grid cells within the radius of a position. The index of the one that holds it comes first."""
    size, own, spans = radius * _CELL_IN_RADII, 0, []
    for each in point(position):
        low, high = int((each - radius) // size), int((each + radius) // size)
        spans.append((low,) if low == high else (low, high))
        own = own * len(spans[-1]) + int(each // size) - low
    return own, [f"{x} {y} {z}" for x, y, z in product(*spans)]

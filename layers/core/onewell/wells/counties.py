"""Looks up the counties and states of the United States by their API codes, with their Census names and outlines."""

import math
import re
from compression import zstd
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import orjson

from onewell.core.json import Json
from onewell.core.text import words
from onewell.wells.identifiers import us_state_code

type Ring = list[tuple[float, float]]

_OUTLINES = Path(__file__).parent / "data" / "counties-10m.json.zst"
_KM_IN_A_DEGREE = 111.2
_KIND_OF_COUNTY = ("county", "parish", "borough", "co", "cnty")
_OTHER_CODES = {"04030": "04029", "09025": "09086", "40113": "40102"}
"""API codes that are not today's FIPS codes: Kern's second one, Dade and Shannon."""
_WITHOUT_OUTLINE = re.compile(r"(50|55|56|60|61)...|(17|23)7..|42[67]..|04[23]..|01[12]97")
"""Alaska numbers its wells by map sheet, and waters have pseudo-counties."""


@dataclass(frozen=True, eq=False)
class Area:
    """A county or a state."""

    code: str
    """The first five digits of its wells' API numbers, or for a state the first two."""
    name: str
    _geometry: Json

    def is_near(self, latitude: float, longitude: float, km: float = 0) -> bool:
        """Tell whether a position is inside the outline, or within some kilometres of it."""
        west, south, east, north = self._bounds
        margin = km / _KM_IN_A_DEGREE
        if not (south - margin <= latitude <= north + margin and west - 3 * margin <= longitude <= east + 3 * margin):
            return False
        return self.distance_km(latitude, longitude) <= km

    def distance_km(self, latitude: float, longitude: float) -> float:
        """Measure how far a position lies outside the outline, which is itself good to about 2 km."""
        scale = math.cos(math.radians(latitude))
        rings = [[((x - longitude) * scale, y - latitude) for x, y in ring] for ring in self._rings]
        edges = [(*start, *end) for ring in rings for start, end in pairwise(ring)]
        crossings = sum((y1 > 0) != (y2 > 0) and x1 - y1 * (x2 - x1) / (y2 - y1) > 0 for x1, y1, x2, y2 in edges)
        if crossings % 2:
            return 0.0
        return min((_distance_from_origin(*edge) for edge in edges), default=math.inf) * _KM_IN_A_DEGREE

    @cached_property
    def _rings(self) -> list[Ring]:
        arcs = self._geometry["arcs"]
        polygons = [arcs] if self._geometry["type"] == "Polygon" else arcs
        return [[point for arc in ring for point in _arc(arc)] for polygon in polygons for ring in polygon]

    @cached_property
    def _bounds(self) -> tuple[float, float, float, float]:
        xs, ys = zip(*(point for ring in self._rings for point in ring), strict=True)
        return min(xs), min(ys), max(xs), max(ys)


def county_by_code(code: str) -> Area | None:
    """Find the county of an API number's first five digits."""
    return counties().get(_OTHER_CODES.get(code, code))


def is_county_code(code: str) -> bool:
    """Tell whether an API number can start with these five digits."""
    return bool(_WITHOUT_OUTLINE.fullmatch(code) or county_by_code(code))


@lru_cache(maxsize=4096)
def counties_named(name: str) -> list[Area]:
    """Find the counties of a name in all states, however it is punctuated, and with or without the word County."""
    return _by_name().get(_plain_name(name), [])


@cache
def states() -> dict[str, Area]:
    """Return the states by their API codes."""
    named = ((us_state_code(each["properties"]["name"]), each) for each in _objects("states"))
    return {code: Area(code, each["properties"]["name"], each) for code, each in named if code}


@cache
def counties() -> dict[str, Area]:
    """Return the counties by their API codes. Alaska's boroughs have none."""
    api_codes = {state._geometry["id"]: code for code, state in states().items() if code != "50"}
    found = (
        Area(api_codes[each["id"][:2]] + each["id"][2:], each["properties"]["name"], each)
        for each in _objects("counties")
        if each["id"][:2] in api_codes and each.get("arcs")
    )
    return {county.code: county for county in found}


@cache
def _by_name() -> dict[str, list[Area]]:
    named: dict[str, list[Area]] = {}
    for county in counties().values():
        named.setdefault(_plain_name(county.name), []).append(county)
    return named


def _plain_name(name: str) -> str:
    parts = ["st" if word == "saint" else word for word in words(name.replace("ñ", "n"))]
    return "".join(parts[:-1] if len(parts) > 1 and parts[-1] in _KIND_OF_COUNTY else parts)


@cache
def _topology() -> Any:
    return orjson.loads(zstd.decompress(_OUTLINES.read_bytes()))


def _objects(name: str) -> list[Json]:
    return list(_topology()["objects"][name]["geometries"])


def _arc(number: int) -> Ring:
    """Decode a TopoJSON arc, whose points are steps on a grid. A negative number means its complement, reversed."""
    topology = _topology()
    (x_scale, y_scale), (west, south) = topology["transform"]["scale"], topology["transform"]["translate"]
    xs, ys = map(accumulate, zip(*topology["arcs"][max(number, ~number)], strict=True))
    points = [(west + x * x_scale, south + y * y_scale) for x, y in zip(xs, ys, strict=True)]
    return points if number >= 0 else points[::-1]


def _distance_from_origin(x1: float, y1: float, x2: float, y2: float) -> float:
    dx, dy = x2 - x1, y2 - y1
    along = min(1, max(0, -(x1 * dx + y1 * dy) / (dx * dx + dy * dy))) if dx or dy else 0
    return math.hypot(x1 + along * dx, y1 + along * dy)

"""Estimates where a section of the US land survey lies, in the states whose grids real wells have confirmed."""

import math
import re
from typing import NamedTuple

from onewell.core.json import Json
from onewell.wells.plausibility import Position

_KM_IN_A_TOWNSHIP = 9.656
_KM_IN_A_DEGREE = 111.2
_NUMBER = re.compile(r"[TR]?0*([0-9]{1,3}) ?([NSEW]?)")


class _Grid(NamedTuple):
    latitude: float
    longitude: float
    """Where the numbering would start if the grid were regular."""
    usual: str = ""
    """The directions, in a state that has only one of each."""


_GRIDS = {"MT": _Grid(45.79, -111.69), "ND": _Grid(34.826, -90.62, "NW"), "OK": _Grid(34.505, -97.247)}


def section_centre(columns: Json) -> Position | None:
    """Estimate the position of a row's township, range and section. It is good to about 10 km."""
    grid = _GRIDS.get(str(columns.get("STATE")))
    township, range_ = (_NUMBER.fullmatch(str(columns.get(each, "")).upper()) for each in ("TOWNSHIP", "RANGE"))
    if not (grid and township and range_):
        return None
    north, east = township[2] or grid.usual[:1], range_[2] or grid.usual[1:]
    if north not in ("N", "S") or east not in ("E", "W"):
        return None
    up, across = _within_township(str(columns.get("SECTION", "")))
    up += (int(township[1]) - 0.5) * (1 if north == "N" else -1)
    across += (int(range_[1]) - 0.5) * (1 if east == "E" else -1)
    degrees = _KM_IN_A_TOWNSHIP / _KM_IN_A_DEGREE
    latitude = grid.latitude + up * degrees
    return latitude, grid.longitude + across * degrees / math.cos(math.radians(latitude))


def _within_township(section: str) -> tuple[float, float]:
    """Return how far north and east of the centre a section is, in townships. They wind from the north-east corner."""
    if not (section.isascii() and section.isdigit() and len(section) < 4 and 1 <= int(section) <= 36):
        return 0, 0
    row, place = divmod(int(section) - 1, 6)
    return (2.5 - row) / 6, (place - 2.5 if row % 2 else 2.5 - place) / 6

"""Parses a latitude or a longitude, in decimal degrees or in degrees, minutes and seconds."""

import re
from typing import Literal

from onewell.core.errors import Invalid
from onewell.wells.numbers import Mark, parse_number, tidy

type Axis = Literal["latitude", "longitude"]

_PLAIN = re.compile(r"-?[0-9]{1,3}\.[0-9]+")
_PART = r"([0-9]{1,3}(?:[.,][0-9]+)?)"
_BETWEEN = r"(?:[^\w.,+]|[º_]|DEG|MIN|SEC|[DM](?![A-Z]))"
"""Any mark will do, as degree signs and primes are often garbled."""
_ANGLE = re.compile(
    rf"([NSEWOL]?)\s*([-+]?)\s*{_PART}(?:{_BETWEEN}{{1,5}}{_PART}(?:{_BETWEEN}{{1,5}}{_PART})?)?"
    rf"{_BETWEEN}{{0,6}}(NORTH|SOUTH|EAST|WEST|[NSEWOL])?"
)
PACKED_MARK = "DMS"
"""Stands for the hemisphere's letter after a number that is known to be packed degrees, minutes and seconds."""
_PACKED = re.compile(rf"(-?[0-9]{{1,3}})([0-5][0-9])([0-5][0-9](?:\.[0-9]+)?)\s*(?:([NSEW])|{PACKED_MARK})")
_HEMISPHERES = {"latitude": {"N": 1, "S": -1}, "longitude": {"E": 1, "L": 1, "W": -1, "O": -1}}
"""L and O are east and west in Portuguese and Spanish."""
_DECIMAL = r"([-+]?[0-9]{1,3}\.[0-9]+)"
_LONGITUDE_FIRST = re.compile(rf'(?:POINT ?Z? ?\(|"COORDINATES": ?\[) ?{_DECIMAL}[ ,]+{_DECIMAL}')
_TWO_DECIMALS = re.compile(rf"[(\[]? ?{_DECIMAL}°?[ ,;/]+{_DECIMAL}°? ?[)\]]?")
_LETTERED = re.compile(
    r"([0-9][^NSEW]{0,24}[NS])[ ,;/]*([0-9][^NSEW]{0,24}[EW])|([NS][^NSEW]{1,24}?)[ ,;/]*([EW][^NSEW]{1,24})"
)


def parse_coordinate(text: str, axis: Axis, mark: Mark | None = None) -> int | float:
    """Read degrees, or a northing or easting. Of a cell that holds a whole position, read the part for the axis."""
    if _PLAIN.fullmatch(text):
        return tidy(float(text))
    try:
        return parse_number(text, mark, is_coordinate=True)
    except Invalid:
        pair = split_position(text)
    return _angle(pair[axis == "longitude"] if pair else text, axis)


def split_position(text: str) -> tuple[str, str] | None:
    """Split a cell that holds a whole position into its latitude and longitude."""
    text = text[:200].upper()
    if match := _LONGITUDE_FIRST.search(text):
        return match[2], match[1]
    if match := _TWO_DECIMALS.fullmatch(text):
        return (match[2], match[1]) if abs(float(match[1])) > 90 else (match[1], match[2])
    if match := _LETTERED.fullmatch(text):
        return match[1] or match[3], match[2] or match[4]
    return None


def _angle(text: str, axis: Axis) -> int | float:
    text = text[:100].strip().upper().replace("\u2212", "-").replace("Â", "")
    if packed := _PACKED.fullmatch(text):
        text = " ".join(packed.groups("")).strip()
    if not (match := _ANGLE.fullmatch(text)):
        raise Invalid("", "not a number, nor degrees, minutes and seconds")
    before, sign, *written, after = match.groups()
    parts = [float(part.replace(",", ".")) for part in written if part]
    if any(part > 60 for part in parts[1:]) or not all(part.is_integer() for part in parts[:-1]):
        raise Invalid("", "the minutes or seconds are not possible")
    letter = (before or after or "")[:1]
    if letter and (letter not in _HEMISPHERES[axis] or (sign == "-" and _HEMISPHERES[axis][letter] > 0)):
        raise Invalid("", f"the hemisphere {letter} does not fit this {axis}")
    degrees = sum(part / 60**place for place, part in enumerate(parts))
    return tidy(round(degrees * _HEMISPHERES[axis].get(letter, -1.0 if sign == "-" else 1.0), 8))

"""Parses the names of Norwegian, Dutch and British wells. Each is written with its scheme, so schemes never meet."""

import re
from typing import NamedTuple

_RUNS = re.compile(r"[0-9]+|[A-Z]+")
_NORWEGIAN = re.compile(
    r"(?:(?P<marked>NO)[ _-]*(?P<q>\d{1,4})[/_ -]+|(?P<quadrant>\d{1,4}) */ *)0?(?P<block>1[0-2]|[1-9])[_ -]+"
    r"(?:(?P<installation>[A-Z]{1,2})[_ -]*)?(?P<number>\d{1,3})(?P<suffix>(?:[_ -]*[A-Z][A-Z0-9_ -]{0,9})?)"
)
_FIRST_QUADRANTS = {33: (61, 1), 29: (60, 1), 24: (59, 1), 15: (58, 1), 6: (57, 1), 1: (56, 2)}
"""The south-west corner of the first quadrant in each row of the Norwegian North Sea."""
_DEGREES_OF_GRACE = 0.2
_DUTCH = re.compile(
    r"(?P<well>[A-Z'][A-Z0-9'.() -]*?[ -]\d{1,4}[A-Z]?)(?:[ -]+(?:S|SIDETRACK)[ -]?(?P<sidetrack>\d+))?"
)
_DUTCH_CODE = re.compile(r"[A-Z]{3}-(GT-)?\d")
_BRITISH = re.compile(
    r"(?:UK[ _-]*)?(?P<quadrant>\d{1,3}) */ *0?(?P<block>30|[12]\d|[1-9])(?P<part>[A-Z]?) *- *"
    r"(?:(?P<installation>[A-Z]{1,2})[ -]*)?(?P<number>\d{1,3})(?P<respud>[A-M]?) *(?P<sidetrack>[N-Z]?)"
)
"""A respud, lettered from A, is a new hole. Sidetracks are lettered backwards from Z."""
_BLOCK_PART = re.compile(r"(?<=\d)[A-Z](?=-)")


class Designation(NamedTuple):
    well: str
    suffix: str

    @property
    def wellbore(self) -> str:
        return f"{self.well} {self.suffix}".strip()


def norwegian_name(text: str, position: tuple[float, float] | None = None) -> Designation | None:
    """Parse a Norwegian name. British ones look the same, so without a leading NO it must lie in its quadrant."""
    if not (match := _NORWEGIAN.fullmatch(text.strip().upper())):
        return None
    quadrant = int(match["q"] or match["quadrant"])
    if not (corner := _corner(quadrant)):
        return None
    offsets = (abs(degrees - edge - 0.5) for degrees, edge in zip(position or (), corner, strict=False))
    if not match["marked"] and any(offset > 0.5 + _DEGREES_OF_GRACE for offset in offsets):
        return None
    on = f"{match['installation']}-" if match["installation"] else ""
    well = f"NO {quadrant}/{match['block']}-{on}{int(match['number'])}"
    return Designation(well, " ".join(_RUNS.findall(match["suffix"])))


def _corner(quadrant: int) -> tuple[int, int] | None:
    if 6200 <= quadrant < 8200:
        return divmod(quadrant, 100)
    rows = ((south, west + quadrant - first) for first, (south, west) in _FIRST_QUADRANTS.items() if first <= quadrant)
    return next(rows, None) if quadrant <= 36 else None


def dutch_name(text: str) -> Designation | None:
    """Parse a Dutch borehole's name or its code."""
    if not (match := _DUTCH.fullmatch(text.strip().upper())):
        return None
    well = "-".join(run.zfill(2) if run.isdigit() else run for run in _RUNS.findall(match["well"]))
    return Designation(f"NL {well}", f"S{int(match['sidetrack'])}" if match["sidetrack"] else "")


def british_name(text: str) -> Designation | None:
    if not (match := _BRITISH.fullmatch(text.strip().upper())):
        return None
    on = match["installation"] or ""
    block = f"{int(match['quadrant'])}/{match['block']}{match['part']}"
    return Designation(f"UK {block}-{on}{int(match['number'])}{match['respud']}", match["sidetrack"])


def binding_part(designation: str) -> str:
    """Return what two designations of one well must share, as lists drop a block's part and spell names freely."""
    match designation[:3].upper():
        case "AU ":
            return designation.rpartition("-")[2]
        case "UK ":
            return _BLOCK_PART.sub("", designation.upper())
    return designation


def is_dutch_code(designation: Designation) -> bool:
    return bool(_DUTCH_CODE.match(designation.well.removeprefix("NL ")))


def wellbore_suffix(alias: str) -> str:
    """Return what tells a wellbore from the others of its well: `-` for the first. A number stands as it is."""
    scheme, _, rest = alias.partition(" ")
    return (rest.partition(" ")[2] or "-") if scheme.upper() in ("NO", "NL", "UK", "AU") else alias

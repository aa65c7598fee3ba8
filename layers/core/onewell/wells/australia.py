"""Parses the names of Australian wells."""

import re

from onewell.wells.north_sea import Designation

_RUNS = re.compile(r"[0-9]+|[A-Z]+")
_AUSTRALIAN = re.compile(
    r"(?P<lease>[A-Z][A-Z'. -]*?)[ #-]*(?P<number>\d{1,4}[A-Z]?)"
    r"(?P<suffix>(?:[ /(-]*(?:ST|DW|CH|RE|L)[ -]?\d{0,2}\)?)*)"
)


def australian_name(text: str) -> Designation | None:
    """Parse an Australian name. `1A` is a new hole nearby, and `1 ST1` a wellbore of the first."""
    if not (match := _AUSTRALIAN.fullmatch(text.strip().upper())):
        return None
    lease = "-".join(_RUNS.findall(match["lease"].replace("'", ""))).removesuffix("-NO")
    return Designation(f"AU {lease}-{match['number'].lstrip('0')}", " ".join(_RUNS.findall(match["suffix"])))

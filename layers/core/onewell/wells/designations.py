"""Finds the Norwegian, Dutch, British and Australian designations among a row's values."""

from onewell.core.json import Json
from onewell.core.text import alphanumeric
from onewell.wells.australia import australian_name
from onewell.wells.north_sea import (
    Designation,
    british_name,
    dutch_name,
    is_dutch_code,
    norwegian_name,
)

_NORWAY = ("no", "nor", "norway", "norge")
_NETHERLANDS = ("nl", "nld", "netherlands", "thenetherlands", "nederland")
_BRITAIN = ("uk", "gb", "gbr", "ukcs", "unitedkingdom", "greatbritain", "scotland", "england")
_AUSTRALIA = ("au", "aus", "australia")
_AUSTRALIAN_STATES = ("qld", "queensland", "nsw", "newsouthwales", "vic", "southaustralia", "westernaustralia")


def wellbore_number(row: Json) -> str | None:
    """Return a row's NPDID or NLOG number, after its scheme. NLOG calls its short number a UWI."""
    is_dutch = "NLOG_CODE" in row or "NITG_NUMBER" in row or alphanumeric(row.get("COUNTRY", "")) in _NETHERLANDS
    for scheme, text in (("NPDID", row.get("NPDID", "")), ("NLOG", row.get("UWI", "") if is_dutch else "")):
        if (digits := text.removesuffix(".0").lstrip("0")).isascii() and digits.isdigit() and len(digits) < 8:
            return f"{scheme} {digits}"
    return None


def designations(row: Json, name: str, position: tuple[float, float] | None) -> dict[str, str]:
    """Find the names and numbers of a row with no North American identifier. `position` is latitude and longitude."""
    found = {"number": wellbore_number(row), "nitg": row.get("NITG_NUMBER") and f"NITG {row['NITG_NUMBER'].upper()}"}
    country = alphanumeric(row.get("COUNTRY", ""))
    is_unplaced = not country and "STATE" not in row
    lies_in_the_netherlands = position is not None and 50.7 < position[0] < 55.8 and 2.5 < position[1] < 7.3
    named: list[Designation | None] = []
    if country in _NORWAY or "NPDID" in row:
        named = [norwegian_name(row.get("UWI", "")) or norwegian_name(name)]
    elif (
        country in _NETHERLANDS
        or row.keys() & {"NLOG_CODE", "NITG_NUMBER"}
        or (is_unplaced and lies_in_the_netherlands and not british_name(name))
    ):
        named = [dutch_name(name), dutch_name(row.get("NLOG_CODE", ""))]
    elif country in _BRITAIN:
        named = [british_name(row.get("UWI", "")) or british_name(name)]
    elif country in _AUSTRALIA or (not country and _is_australian(row, position)):
        named = [australian_name(name)]
    elif is_unplaced:
        named = [norwegian_name(row.get("UWI", ""), position) or norwegian_name(name, position)]
        if not named[0] and position and 49 < position[0] < 64 and -14 < position[1] < 3.5:
            named = [british_name(name)]
    for each in filter(None, named):
        kind = "Code" if is_dutch_code(each) else "Name"
        found |= {f"well{kind}": each.well, f"wellbore{kind}": each.wellbore}
    return {key: value for key, value in found.items() if value}


def _is_australian(row: Json, position: tuple[float, float] | None) -> bool:
    if position:
        return -45 < position[0] < -10.3 and 110 < position[1] < 156
    return alphanumeric(row.get("STATE", "")) in _AUSTRALIAN_STATES

"""Works out the other names by which a row's well can be matched: its former name, licence and section."""

import re

from onewell.core.json import Json
from onewell.core.text import alphanumeric

_PROVINCES = {
    spelling: code.upper()
    for code, name in {
        "ab": "alberta",
        "bc": "britishcolumbia",
        "sk": "saskatchewan",
        "mb": "manitoba",
        "on": "ontario",
        "yt": "yukon",
    }.items()
    for spelling in (code, name)
}
_PLACEHOLDER = re.compile(r"9{5,}")
_NUMBER = re.compile(r"[0-9]+")


def well_aliases(row: Json, uwi: str | None) -> dict[str, str]:
    found = {"formerName": row.get("FORMER_WELL_NAME"), "licence": _licence(row, uwi), "land": _land(row)}
    return {key: value for key, value in found.items() if value}


def _licence(row: Json, uwi: str | None) -> str | None:
    """Return a Canadian licence number after its province, as each province counts from one."""
    number = alphanumeric(row.get("LICENCE_NUMBER", "").removesuffix(".0")).upper().lstrip("0")
    if not _NUMBER.search(number) or _PLACEHOLDER.fullmatch(number):
        return None
    province = _PROVINCES.get(alphanumeric(row.get("STATE", ""))) or (uwi and _province_of(uwi))
    return province and f"{province} {number}"


def _province_of(uwi: str) -> str | None:
    """Tell the province from a UWI, where its survey leaves no doubt."""
    if uwi[0] != "1":
        return "BC" if uwi[0] == "2" else None
    east_to_west, meridian = int(uwi[10:12]), uwi[12:14]
    if meridian == "W6":
        return "AB" if east_to_west < 13 else "BC" if east_to_west > 14 else None
    if meridian == "W1":
        return "MB" if east_to_west < 30 else "SK"
    return {"E1": "MB", "W2": "SK", "W3": "SK", "W4": "AB", "W5": "AB"}.get(meridian)


def _land(row: Json) -> str | None:
    """Return a section, township and range as numbers alone, since lists write their directions in many ways."""
    parts = [_NUMBER.search(row.get(column, "")) for column in ("SECTION", "TOWNSHIP", "RANGE")]
    numbers = [digits for part in parts if part and (digits := part[0].lstrip("0"))]
    return "Sec {} T{} R{}".format(*numbers) if len(numbers) == 3 else None

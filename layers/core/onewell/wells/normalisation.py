"""Works out a row's standard values, since a mapping never edits a value."""

import re
from collections.abc import Callable
from functools import partial

from onewell.core.errors import Invalid
from onewell.core.json import Json
from onewell.wells.api_numbers import API_STATE
from onewell.wells.columns import API_COLUMNS, COORDINATES, DATES, LENGTHS, POSITIONS
from onewell.wells.designations import designations
from onewell.wells.lengths import METRES_IN_A_FOOT, UNITS, USUAL_UNIT, unit_of
from onewell.wells.numbers import tidy
from onewell.wells.placeholders import without_placeholders
from onewell.wells.places import standard_place
from onewell.wells.row_identifiers import Identifiers, Warn
from onewell.wells.row_identifiers import no_warning as no_warning
from onewell.wells.row_positions import locate
from onewell.wells.source_document import Source
from onewell.wells.statuses import STANDARD_STATUS, STATUSES, regulator_of, standard_status
from onewell.wells.well_aliases import well_aliases

_REWORKED = frozenset([*API_COLUMNS, *COORDINATES, "UWI", "DATUM", "__RECORD_SOURCE", API_STATE, UNITS, USUAL_UNIT])
_SPACING: dict[str, Callable[[str], str]] = {
    **dict.fromkeys(["WELL_NAME", "FORMER_WELL_NAME", "LEASE_NAME"], partial(re.compile("[ \xa0]+").sub, " ")),
    **dict.fromkeys(["TOWNSHIP", "RANGE"], partial(re.compile(r"(?<=[0-9]) +(?=[NSEW]$)").sub, "")),
}
"""Lists pad names into columns, and write 131N as 131 N."""


def normalise(parsed: Json, source: Source, warn: Warn) -> Json:
    """Return a row's columns with lengths in feet and positions in WGS 84, and what the mappings need beside them."""
    parsed = without_placeholders(parsed)
    for column in _SPACING.keys() & parsed.keys():
        parsed[column] = _SPACING[column](parsed[column])
    columns = {name: value for name, value in parsed.items() if name not in _REWORKED}
    normalised: Json = {"columns": columns}
    identifiers = Identifiers.of(parsed, warn)
    if api := identifiers.api:
        columns.update({f"API{length}": api[:length] for length in (10, 12, 14) if len(api) >= length})
        if len(api) >= 12:
            normalised["sidetrack"] = int(api[10:12])
    if identifiers.uwi:
        columns["UWI"] = identifiers.uwi
    if name := full_name(parsed.get("WELL_NAME", ""), parsed.get("WELL_NUMBER", "")):
        normalised["name"] = name
    for column in LENGTHS.intersection(parsed):
        if unit_of(parsed, column, source) == "metres":
            columns[column] = tidy(round(parsed[column] / METRES_IN_A_FOOT, 3))
    if dates := DATES.intersection(parsed):
        normalised["instants"] = {each: f"{parsed[each]}T00:00:00Z" for each in sorted(dates)}
    for place, pair in POSITIONS.items():
        if pair[0] in parsed or pair[1] in parsed:
            try:
                position = normalised[place.lower()] = locate(parsed, pair, source, identifiers, warn)
                columns[pair[1]], columns[pair[0]] = position["wgs84"]
            except Invalid as error:
                given = f"{parsed.get(pair[0], '')}, {parsed.get(pair[1], '')}"
                warn(error.at or pair[0], f"no location: {error.detail}", parsed.get(error.at, given))
    if not any(identifiers):
        surface = (columns["SURFACE_LATITUDE"], columns["SURFACE_LONGITUDE"]) if "surface" in normalised else None
        if found := designations(parsed, name, surface):
            normalised["designations"] = found
    columns |= standard_place(columns)
    if "STATUS" in columns:
        _add_standard_status(normalised, source)
    if aliases := well_aliases(columns, identifiers.uwi):
        normalised["designations"] = normalised.get("designations", {}) | aliases
    return normalised


def _add_standard_status(normalised: Json, source: Source) -> None:
    """Add the standard status and its OSDU code. An unknown status is left for the mapping to look up, and warn of."""
    columns = normalised["columns"]
    regulator = regulator_of(columns, normalised.get("designations", {}).get("wellName", ""))
    if standard := standard_status(columns["STATUS"], regulator, source.status_aliases):
        columns[STANDARD_STATUS] = standard
    if code := STATUSES[standard] if standard else columns["STATUS"]:
        normalised["facilityState"] = code


def full_name(name: str, number: str) -> str:
    """Join a name and a number, unless the name ends with it already. `SMITH 21` does not end with `1`."""
    stem = name.casefold().removesuffix(number.casefold())
    if not number or (len(stem) < len(name.casefold()) and not stem[-1:].isalnum()):
        return name
    return f"{name} {number}".strip()

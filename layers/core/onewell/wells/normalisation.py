"""What ingestion works out from a row, since a mapping never edits a value."""

from collections.abc import Callable
from typing import Any, NamedTuple

from onewell.core.errors import Invalid
from onewell.core.json import Json
from onewell.core.text import alphanumeric
from onewell.wells.columns import API_COLUMNS, COORDINATES, DATES, LENGTHS, POSITIONS
from onewell.wells.designations import designations, wellbore_number
from onewell.wells.identifiers import api_number, canadian_uwi, us_state_code
from onewell.wells.north_sea import norwegian_name
from onewell.wells.numbers import tidy
from onewell.wells.positions import check_degrees, check_given, find_crs
from onewell.wells.source_document import Source

Warn = Callable[[str, str, Any], None]
"""Takes a column, the reason and the value."""

_METRES_IN_A_FOOT = 0.3048
_REWORKED = frozenset([*API_COLUMNS, *COORDINATES, "UWI", "DATUM", "__RECORD_SOURCE"])
_NORTH_AMERICA = ("us", "usa", "unitedstates", "unitedstatesofamerica", "ca", "can", "canada")


def no_warning(column: str, reason: str, value: Any) -> None:
    pass


class Identifiers(NamedTuple):
    api: str | None
    uwi: str | None

    @classmethod
    def of(cls, parsed: Json, warn: Warn = no_warning) -> Identifiers:
        columns = [column for column in API_COLUMNS if column in parsed]
        uwi = next(
            filter(None, (canadian_uwi(parsed[each]) for each in ("UWI", "API") if len(parsed.get(each, "")) > 15)),
            None,
        )
        if "UWI" in parsed and not (uwi or wellbore_number(parsed) or norwegian_name(parsed["UWI"])):
            columns.append("UWI")  # In the United States, a column of this name holds the API number.
        if not columns and "CHOSEN_ID" in parsed and _chosen_id_is_api(parsed):
            columns.append("CHOSEN_ID")
        numbers = []
        for column in columns:
            try:
                numbers.append(api_number(parsed[column], parsed.get("STATE")))
            except Invalid as error:
                if not (uwi and canadian_uwi(parsed[column])):
                    warn(column, error.detail, parsed[column])
        api = max(numbers, key=len, default=None)
        if api and not all(map(api.startswith, numbers)):
            warn(columns[0], "the API columns disagree, so the longest is used", " / ".join(numbers))
        return cls(api, uwi)


def _chosen_id_is_api(parsed: Json) -> bool:
    return parsed["DATASOURCE"] == "di" or alphanumeric(parsed.get("CHOSEN_KEY_ID", "")) in ("api10", "api12", "api14")


def normalise(parsed: Json, source: Source, warn: Warn) -> Json:
    identifiers = Identifiers.of(parsed, warn)
    columns = {name: value for name, value in parsed.items() if name not in _REWORKED}
    normalised: Json = {"columns": columns}
    if api := identifiers.api:
        columns.update({f"API{length}": api[:length] for length in (10, 12, 14) if len(api) >= length})
        if len(api) >= 12:
            normalised["sidetrack"] = int(api[10:12])
    if identifiers.uwi:
        columns["UWI"] = identifiers.uwi
    if name := full_name(parsed.get("WELL_NAME", ""), parsed.get("WELL_NUMBER", "")):
        normalised["name"] = name
    if source.declared.depth_unit == "metres":
        columns.update({each: tidy(round(parsed[each] / _METRES_IN_A_FOOT, 3)) for each in LENGTHS & parsed.keys()})
    if dates := DATES & parsed.keys():
        normalised["instants"] = {each: f"{parsed[each]}T00:00:00Z" for each in sorted(dates)}
    for place, pair in POSITIONS.items():
        if pair[0] in parsed or pair[1] in parsed:
            try:
                position = normalised[place.lower()] = _position(parsed, pair, source, identifiers)
                columns[pair[1]], columns[pair[0]] = position["wgs84"]
            except Invalid as error:
                shown = parsed["DATUM"] if error.at else f"{parsed.get(pair[0], '')}, {parsed.get(pair[1], '')}"
                warn(error.at or pair[0], f"no location: {error.detail}", shown)
    if not any(identifiers):
        surface = (columns["SURFACE_LATITUDE"], columns["SURFACE_LONGITUDE"]) if "surface" in normalised else None
        if found := designations(parsed, name, surface):
            normalised["designations"] = found
    return normalised


def full_name(name: str, number: str) -> str:
    """The name and the number, unless the name ends with it already. `SMITH 21` does not end with `1`."""
    stem = name.casefold().removesuffix(number.casefold())
    if not number or (len(stem) < len(name.casefold()) and not stem[-1:].isalnum()):
        return name
    return f"{name} {number}".strip()


def has_location(parsed: Json, pair: tuple[str, str], source: Source) -> bool:
    try:
        _position(parsed, pair, source, Identifiers.of(parsed))
    except Invalid:
        return False
    return True


def _position(parsed: Json, pair: tuple[str, str], source: Source, identifiers: Identifiers) -> Json:
    north_american = bool(
        any(identifiers)
        or alphanumeric(parsed.get("COUNTRY", "")) in _NORTH_AMERICA
        or ("COUNTRY" not in parsed and us_state_code(parsed.get("STATE")))
    )
    try:
        crs = find_crs(parsed.get("DATUM", source.declared.crs))
    except Invalid as error:
        raise error.within("DATUM") from error
    y, x = check_given(parsed.get(pair[0]), parsed.get(pair[1]))
    if not (crs and crs.area):
        y, x = check_degrees(y, x, north_american=north_american, fix=source.declared.fix_coordinates)
    if crs is None:
        return {"wgs84": [x, y]}
    return {"wgs84": crs.to_wgs84(x, y), "asIngested": [x, y], "crs": crs.persistable_reference, "crsId": crs.id}

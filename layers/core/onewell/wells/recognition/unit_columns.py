"""Finds the unit of each column of lengths: from its header, a column of units, a twin column, or the country."""

from collections import Counter
from collections.abc import Sequence

from onewell.core.json import Json
from onewell.wells.columns import API_COLUMNS, LENGTHS
from onewell.wells.countries import Custom, custom_at, custom_of_country, custom_of_state
from onewell.wells.identifiers import canadian_uwi
from onewell.wells.lengths import METRES_IN_A_FOOT, Unit, parse_length, unit_named
from onewell.wells.recognition.draft import Draft
from onewell.wells.recognition.values import Column, share, spread

_DEEPEST_METRES = 9_000
"""Hardly a well is longer, so a column with many larger values is in feet."""
_UNIT_QUALIFIERS = "total measured vertical depth elevation ground kelly length system code type original drill final"
_NO_UNIT = "its unit is not stated, and {}; set depthUnit in the source document, or add (m) or (ft) to the header"


def stated_units(draft: Draft) -> dict[str, Unit | int]:
    """Return, for the lengths whose unit the file gives, that unit or the index of the column that has it."""
    unit_columns = [
        index
        for index in draft.with_words("unit", qualifiers=_UNIT_QUALIFIERS)
        if draft.samples[index].share(unit_named) >= 0.8
    ]
    units: dict[str, Unit | int] = {}
    for column, index in draft.columns.items():
        if column not in LENGTHS:
            continue
        words = draft.headers[index].words
        fitting = [
            at for at in unit_columns if not (draft.headers[at].words - words) & {"depth", "elevation", "ground"}
        ]
        if unit := draft.headers[index].unit:
            units[column] = unit
            draft.reasons[index] += f", which says {unit}"
        elif fitting:
            units[column] = at = min(fitting, key=lambda at: (-len(draft.headers[at].words & words), abs(at - index)))
            draft.reasons[index] += f"; in the unit of {draft.names[at]}"
            draft.reasons[at] = "the unit of lengths"
        elif twin := _twin(draft, index):
            units[column] = twin[0]
            draft.reasons[index] += f"; in {twin[0]}, as {draft.names[twin[1]]} has the same in the other unit"
    return units


def usual_unit(draft: Draft, units: dict[str, Unit | int], places: Sequence[Json], *, is_declared: bool) -> Unit:
    """Return the unit of the other lengths, and leave out those whose unit would be a guess.

    `is_declared` says whether the source document gives the unit.
    """
    unstated = [
        column
        for column in draft.columns
        if column in LENGTHS and column not in units and draft.sample(column).share(_has_unit) < 0.5
    ]
    if not unstated:
        return "feet"
    custom = _custom(draft, places)
    stated = {unit for unit in units.values() if isinstance(unit, str)}
    # A file that states one unit for some lengths is likely to use it for all, unless its country says otherwise.
    if len(stated) == 1 and custom != (unit := stated.pop()):
        custom = unit if custom in (None, "either") else "either"
    for column in unstated:
        numbers = [number for number in draft.sample(column).lengths if number > 0]
        is_too_deep = custom == "metres" and share(numbers, lambda number: number > _DEEPEST_METRES) > 0.02
        if is_declared:
            draft.reasons[draft.columns[column]] += "; in the source document's unit"
        elif (custom == "either" or is_too_deep) and column not in draft.settled:
            draft.drop(
                column, _NO_UNIT.format("it is too deep for metres" if is_too_deep else "could be feet or metres")
            )
        else:
            usual = (
                f"{custom}, as is usual where these wells are" if custom in ("feet", "metres") else "feet, by default"
            )
            draft.reasons[draft.columns[column]] += f"; in {usual}"
    return "metres" if custom == "metres" else "feet"


def _has_unit(text: str) -> bool:
    return bool(parse_length(text, ".")[1])


def _twin(draft: Draft, index: int) -> tuple[Unit, int] | None:
    """Find a neighbour that holds the same lengths in the other unit."""
    for at in (index - 1, index + 1):
        if 0 <= at < len(draft.samples) and draft.samples[at].is_numeric:
            pairs = zip(draft.samples[index].lengths, draft.samples[at].lengths, strict=True)
            ratios = [ours / theirs for ours, theirs in pairs if ours > 0 and theirs > 0]
            if len(ratios) > 1 and share(ratios, lambda ratio: abs(ratio / METRES_IN_A_FOOT - 1) < 0.005) > 0.8:
                return "metres", at
            if len(ratios) > 1 and share(ratios, lambda ratio: abs(ratio * METRES_IN_A_FOOT - 1) < 0.005) > 0.8:
                return "feet", at
    return None


def _custom(draft: Draft, places: Sequence[Json]) -> Custom | None:
    """Return the unit that is usual where the wells are, by the first kind of evidence that the file has."""
    identifiers = Column([value for column in (*API_COLUMNS, "UWI") for value in draft.sample(column).values])
    if identifiers.share(canadian_uwi) > 0.9 or draft.columns.keys() & {"NPDID", "NLOG_CODE", "NITG_NUMBER"}:
        return "metres"
    if countries := _commonest([custom_of_country(value) for value in draft.sample("COUNTRY").values]):
        return countries
    if any(draft.sample(column).values for column in API_COLUMNS):
        return "feet"
    positions = [(each.get("SURFACE_LATITUDE"), each.get("SURFACE_LONGITUDE")) for each in places]
    degrees = spread([(y, x) for y, x in positions if y and x and abs(y) <= 90 and abs(x) <= 180], 20)
    states = _commonest([custom_of_state(value) for value in draft.sample("STATE").values])
    by_position = _commonest([custom_at(y, x) for y, x in degrees])
    if by_position == "either" and (states or identifiers.values or draft.sample("COUNTY").values):
        # Longitudes that have lost their sign are in Asia.
        by_position = _commonest([custom_at(y, -abs(x)) for y, x in degrees])
    is_foreign = sum(draft.headers[index].is_foreign for index in draft.columns.values()) > 1
    return by_position or states or ("metres" if is_foreign else None)


def _commonest(customs: Sequence[Custom | None]) -> Custom | None:
    """Return the unit of nearly all the wells. A list that is partly American keeps to feet."""
    counts = Counter(filter(None, customs))
    if not counts:
        return None
    if counts["metres"] >= 0.8 * counts.total():
        return "metres"
    return "feet" if counts["feet"] >= 0.2 * counts.total() else "either"

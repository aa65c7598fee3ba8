"""Folds the rows of a well list that share an id into one, unless they are plainly different wells."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from onewell.core.json import Json, canonical_json, digest
from onewell.wells.columns import COORDINATES, LENGTHS, POSITIONS
from onewell.wells.lengths import UNITS
from onewell.wells.names import WellName, parse_well_name
from onewell.wells.normalisation import full_name
from onewell.wells.row_identifiers import Identifiers
from onewell.wells.row_positions import wgs84_position
from onewell.wells.rows import WellRow
from onewell.wells.source_document import Source

_SAME_SPOT_KM, _FAR_KM = 0.05, 5
_MOST_COMPARISONS = 50
"""An id that more wells than this share is a placeholder, and the rest of its rows fold only if they are alike."""


class _Marks(NamedTuple):
    """What tells one well from another."""

    name: WellName
    position: tuple[float, ...]


def split_into_wells(repeats: Sequence[WellRow], source: Source) -> dict[str, list[int]]:
    """Group the rows of one id by well, and return each well's id with its rows' indexes."""
    id = repeats[0].parsed["CHOSEN_ID"]
    is_official = any(Identifiers.of(repeats[0].parsed))
    alike: dict[_Marks, list[int]] = {}
    for index, row in enumerate(repeats):
        name = parse_well_name(full_name(row.parsed.get("WELL_NAME", ""), row.parsed.get("WELL_NUMBER", "")))
        position = wgs84_position(row.parsed, POSITIONS["SURFACE"], source) or ()
        alike.setdefault(_Marks(name, tuple(position)), []).append(index)
    wells: dict[_Marks, list[int]] = {}
    for marks in sorted(alike, key=lambda each: (not each.position, not each.name.whole, each)):
        leads = wells if len(wells) < _MOST_COMPARISONS else ()
        lead = next((each for each in leads if not _differ(each, marks, is_official)), marks)
        wells.setdefault(lead, []).extend(alike[marks])
    if len(wells) == 1:
        return {id: list(range(len(repeats)))}
    names = [marks.name.whole for marks in wells]
    are_names_distinct = len(set(names)) == len(names)
    return {
        f"{id[:240]}~{digest(marks.name.whole if are_names_distinct else repr(marks))[:8]}": sorted(indexes)
        for marks, indexes in wells.items()
    }


def _differ(one: _Marks, other: _Marks, is_official: bool) -> bool:
    """Tell whether two rows cannot be one well. Against an API number or a UWI, name and position must both differ."""
    km = None
    if one.position and other.position:
        (x, y), (other_x, other_y) = one.position, other.position
        km = 111.2 * math.hypot((x - other_x) * math.cos(math.radians(y)), y - other_y)
    is_far = km is not None and km > _FAR_KM
    is_apart = km is None or km > _SAME_SPOT_KM
    if not (one.name.whole and other.name.whole):
        are_numbers = not (one.name.whole or other.name.whole)
        return not is_official and (is_far or (are_numbers and is_apart and _numbers_differ(one.name, other.name)))
    ours, theirs = (set(" ".join(each.name.leases).split()) for each in (one, other))
    if is_official:
        return is_far and ours.isdisjoint(theirs)
    is_other_name = ours.isdisjoint(theirs) or _numbers_differ(one.name, other.name)
    return (is_other_name and is_apart) or (is_far and one.name.whole != other.name.whole)


def _numbers_differ(one: WellName, other: WellName) -> bool:
    """Tell 1 from 2 and 1A from 1B, but not 1 from 1-12 or 1H."""
    shorter, longer = sorted((one.digits.split(), other.digits.split()), key=len)
    are_single_letters = len(one.letters) == len(other.letters) == 1
    return longer[: len(shorter)] != shorter or (are_single_letters and one.letters != other.letters)


def combined(repeats: Sequence[WellRow], source: Source) -> WellRow:
    """Return the fullest row, with its blanks filled from the others. The order of the rows makes no difference."""
    if len(repeats) == 1:
        return repeats[0]
    rows = sorted(
        repeats, key=lambda row: (-len(row.parsed), -len(row.unknown[0]), canonical_json([row.parsed, row.unknown]))
    )
    parsed: Json = {}
    units: Json = {}
    for row in reversed(rows):
        parsed.update(
            (name, value)
            for name, value in row.parsed.items()
            if name not in COORDINATES and name not in ("DATUM", UNITS)
        )
        units.update((column, row.parsed.get(UNITS, {}).get(column)) for column in LENGTHS.intersection(row.parsed))
    if stated := {column: units[column] for column in sorted(units) if units[column]}:
        parsed[UNITS] = stated
    datum = None
    for pair in POSITIONS.values():
        # Positions share the record's one datum, so they must come from rows that agree on it.
        fitting = [row.parsed for row in rows if datum in (None, row.parsed.get("DATUM", ""))]
        partial = [each for each in fitting if pair[0] in each or pair[1] in each]
        located = (each for each in partial if wgs84_position(each, pair, source))
        if best := next(located, partial[0] if partial else None):
            parsed.update((name, best[name]) for name in (*pair, "DATUM") if name in best)
            datum = best.get("DATUM", "")
    return rows[0]._replace(
        line=repeats[0].line,
        parsed=parsed,
        unknown=[row.unknown[0] for row in rows],
        delivered=[row.delivered[0] for row in rows],
    )

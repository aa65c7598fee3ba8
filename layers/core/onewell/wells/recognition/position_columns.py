"""Picks the columns of each position, and finds their datum."""

import re
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from onewell.core.errors import Invalid
from onewell.core.json import Json
from onewell.wells.columns import POSITIONS
from onewell.wells.coordinates import PACKED_MARK, Axis, parse_coordinate, split_position
from onewell.wells.datums import epsg_code, geographic_datum
from onewell.wells.recognition.coordinate_parts import coordinate_parts
from onewell.wells.recognition.draft import Candidate, Draft
from onewell.wells.recognition.values import Column, share, spread

_DECIMAL, _ANGLES, _EMPTY, _PROJECTED = range(4)
_FORMS = ("decimal degrees", "degrees, minutes and seconds", "no values", "a northing and an easting")
_UNSIGNED = re.compile(r"[0-9., ]+")
_POSITION_WORDS = "surface head location coordinate geometry latitude longitude decimal degrees x y"


class _Coordinate(NamedTuple):
    """A column that holds one coordinate."""

    at: int
    parts: list[int | str]
    form: int
    filled: int
    """The number of sampled rows with a usable value."""
    datum: str
    rank: tuple[bool, int, int]


def choose_positions(draft: Draft, geometry: tuple[int, int] | None) -> str:
    """Pick the best pair of columns for each position, and return the datum that their headers state, if any.

    `geometry` has the columns that a reader made from a map layer's points, which are in WGS 84.
    """
    datum: str | None = None
    for place, columns in POSITIONS.items():
        found = [_coordinates(draft, column, geometry or ()) for column in columns]
        pairs = [(y, x) for y, x in product(*found) if _are_a_pair(y, x)]
        if datum is not None:
            # A row has one datum, so its other positions must be in that of the surface.
            pairs = [(y, x) for y, x in pairs if _are_alike(y.datum or x.datum, datum)]
        best = min(pairs, key=lambda pair: _order(pair[0], pair[1], draft.row_count), default=None)
        is_free = place == "SURFACE" and draft.settled.isdisjoint(columns)
        usable = min(best[0].filled, best[1].filled) if best and best[0].form < _EMPTY else 0
        if is_free and geometry and usable <= 0.9 * len(draft.samples[geometry[0]].filled):
            for column, index in zip(columns, geometry, strict=True):
                draft.take(column, index, "the map layer's points")
        elif is_free and not usable and (cell := _whole_position(draft)) is not None:
            for column in columns:
                draft.take(column, cell, "its values are whole positions")
        elif best:
            _take(draft, columns, *best)
        for column, rivals in zip(columns, found, strict=True):
            for rival in rivals:
                better = f"{draft.names[draft.columns[column]]} is a better {column}" if column in draft.columns else ""
                draft.leave(rival.at, better or "no other coordinate of the same kind and datum goes with it")
        if datum is None and (chosen := [draft.columns[each] for each in columns if each in draft.columns]):
            is_geometry = geometry and chosen[0] in geometry
            datum = "WGS84" if is_geometry else max(draft.headers[index].datum for index in chosen)
    for index in geometry or ():
        draft.leave(index, "the table gives the position itself")
    return datum or ""


def is_projected(draft: Draft) -> bool:
    """Tell whether the surface position is a northing and an easting."""
    return share(filter(None, draft.sample("SURFACE_LATITUDE").lengths), lambda number: abs(number) > 1000) > 0.5


def sampled_places(draft: Draft) -> list[Json]:
    """Return, for each sampled row, its state, county and surface position, as a parsed row has them."""
    places: list[Json] = [{} for _ in range(draft.row_count)]
    for column in ("STATE", "COUNTY"):
        for place, cell in zip(places, draft.sample(column).cells, strict=True):
            place.update({column: cell} if cell else {})
    axes: tuple[Axis, Axis] = ("latitude", "longitude")
    for column, axis in zip(POSITIONS["SURFACE"], axes, strict=True):
        if column in draft.columns:
            for place, cell in zip(places, draft.sample(column).cells, strict=True):
                with suppress(Invalid):
                    place[column] = parse_coordinate(cell, axis)
    return places


def _take(draft: Draft, columns: tuple[str, str], y: _Coordinate, x: _Coordinate) -> None:
    why = f"its header, and {_FORMS[y.form]}" + (f" in {datum}" if (datum := y.datum or x.datum) else "")
    # Some countries call the northing X. Nobody drills in Antarctica.
    is_swapped = (
        share(filter(None, draft.samples[y.at].lengths), lambda number: 90 < number <= 180 or -180 <= number < -60)
        > 0.9
    )
    if is_swapped and "y" in draft.headers[y.at].words and "latitude" not in draft.headers[y.at].words:
        y, x = x, y
    for column, coordinate in zip(columns, (y, x), strict=True):
        if column not in draft.settled:
            draft.take(column, coordinate.at, why, coordinate.parts)


def _order(y: _Coordinate, x: _Coordinate, rows: int) -> tuple[object, ...]:
    """Rank degrees before eastings, full columns before sparse ones, and then a stated datum, the newer the better."""
    datum, form = y.datum or x.datum, max(y.form, x.form)
    gaps = round(4 * (1 - min(y.filled, x.filled) / max(rows, 1)))
    newness = {4326: 0, 4267: 2, 4230: 2, 4202: 2, 4203: 2, None: 3}.get(epsg_code(datum), 1)
    proof, ranks, extra = (a + b for a, b in zip(y.rank, x.rank, strict=True))
    return max(form, _ANGLES), proof, gaps, form, y.datum != x.datum, newness, ranks, extra, abs(y.at - x.at), y.at


def _are_a_pair(y: _Coordinate, x: _Coordinate) -> bool:
    return y.at != x.at and (y.form == _PROJECTED) == (x.form == _PROJECTED) and _are_alike(y.datum, x.datum)


def _are_alike(datum: str, other: str) -> bool:
    return not datum or not other or epsg_code(datum) == epsg_code(other)


def _coordinates(draft: Draft, column: str, geometry: tuple[int, ...]) -> list[_Coordinate]:
    if column in draft.columns:
        chosen = draft.columns[column]
        form = _PROJECTED if max(draft.samples[chosen].lengths, default=0) > 1000 else _DECIMAL
        return [_Coordinate(chosen, [], form, draft.row_count, draft.headers[chosen].datum, (False, 0, 0))]
    axis: Axis = "latitude" if column.endswith("LATITUDE") else "longitude"
    found = (_coordinate(draft, each, axis) for each in draft.candidates(column) if each.at not in geometry)
    usable = [each for each in found if each]
    return [each for each in usable if not any(each.at in other.parts[1:] for other in usable)]


def _coordinate(draft: Draft, candidate: Candidate, axis: Axis) -> _Coordinate | None:
    index, match = candidate
    header = draft.headers[index]
    parts = [each for part in coordinate_parts(draft, index, axis) for each in (" ", part)][1:]
    column = Column(draft.joined_cells(parts))
    numbers: dict[str, float] = {}
    for value in column.values:
        with suppress(Invalid):
            numbers[value] = abs(parse_coordinate(value, axis))
    given = [numbers[value] for value in column.values if numbers.get(value)]
    if len(numbers) < 0.3 * len(set(column.values)):
        draft.leave(index, "its values are not coordinates")
        return None
    if not given:
        form = _EMPTY
    elif share(given, lambda number: number > 1000) > 0.5:
        form = _PROJECTED
    else:
        form = _DECIMAL if draft.samples[index].is_numeric and len(parts) < 4 and PACKED_MARK not in parts else _ANGLES
    is_part = "degrees" in header.words and "decimal" not in header.words and len(given) > 5
    places = 3 if match.needs_proof else 1
    is_rough = form == _DECIMAL and all(number == round(number, places - 1) for number in given)
    if (
        (header.unit and form != _PROJECTED)
        or (match.needs_proof and (form == _EMPTY or is_rough))
        or (is_rough and is_part)
    ):
        draft.leave(index, "its values are not exact coordinates")
        return None
    datum = header.datum if form == _PROJECTED else geographic_datum(header.datum) or header.datum
    filled = len(column.filled) * len(given) // max(len(column.values), 1)
    # Degrees, minutes and seconds in columns of their own often leave the hemisphere unsaid.
    is_unsigned = axis == "longitude" and len(parts) > 2 and all(map(_UNSIGNED.fullmatch, column.values))
    return _Coordinate(
        index, parts, form, filled, datum, (match.needs_proof or is_unsigned, match.rank, match.extra_words)
    )


def _whole_position(draft: Draft) -> int | None:
    """Find a column that holds latitude and longitude together."""
    allowed = {"well", "wellbore", *_POSITION_WORDS.split()}
    for index, (header, column) in enumerate(zip(draft.headers, draft.samples, strict=True)):
        if header.words <= allowed and draft.is_free(index) and share(spread(column.values, 20), split_position) >= 0.8:
            written = draft.cells[index].lower()
            says_longitude_first = 0 <= written.find("lon") < written.find("lat") or {"x", "y"} <= header.words
            first = column.values[0].lstrip("([ ")
            if not (says_longitude_first and first.startswith((split_position(column.values[0]) or ("",))[0])):
                return index
            draft.leave(index, "it gives the longitude first, in values that could be read either way round")
    return None

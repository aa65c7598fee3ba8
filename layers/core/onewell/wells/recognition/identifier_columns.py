"""Picks the columns of API numbers and UWIs by their values, and the column of a list's own ids."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from onewell.core.json import Json
from onewell.core.text import alphanumeric
from onewell.wells.api_numbers import API_STATE, agrees_with_place, read_api_number, without_state
from onewell.wells.columns import API_COLUMNS
from onewell.wells.counties import county_by_code
from onewell.wells.countries import is_in_the_us
from onewell.wells.identifiers import US_STATES, canadian_uwi, has_lost_digits, us_state_code
from onewell.wells.north_sea import norwegian_name
from onewell.wells.recognition.draft import Draft
from onewell.wells.recognition.values import Column, share, spread

_MOST_ROWS = 40
_API_FORM = re.compile(r"(API|US)?[ :]*([0-9]{1,3}[- ]?)?[0-9]{3}[- ]?[0-9]{5}([- ]?[0-9]{2}){0,2}(\.0)?")
_NOT_ITS_OWN = frozenset(
    ["parent", "child", "offset", "nearest", "related", "replaced", "former", "original", "phone", "date", "address"]
)
_OWN_IDS = ("well id", "wellbore id", "serial", "uwi", "well tag number", "state well number", "asset id")
_FEW_WELLS = frozenset(["06", "07", "08", "10", "18", "20", "22", "28", "29", "32", "38", "39", "44", "48", "51"])
"""States whose codes start other long numbers, such as 1000000001, far more often than API numbers."""


def choose_identifiers(draft: Draft, places: Sequence[Json]) -> str:
    """Pick the API and UWI columns. Return the state of API numbers that lack theirs, if the rows show it."""
    for column in API_COLUMNS[:-1]:
        if found := [each for each in draft.candidates(column) if draft.samples[each.at].values or not each.match.rank]:
            draft.take(column, min(found, key=lambda each: each.match[1:]).at, "its header")
    _choose_uwi(draft, places)
    _choose_api(draft, places)
    if not any(draft.sample(column).values for column in (*API_COLUMNS, "UWI")):
        _join_api(draft)
    if draft.settled.isdisjoint((*API_COLUMNS, "UWI")):
        _find_by_values(draft, places)
        _find_longer(draft)
    states = (_state_shown(_rows(draft.sample(column), places)) for column in API_COLUMNS)
    return next(filter(None, states), "")


def choose_id(draft: Draft, spare: Sequence[int]) -> int | None:
    """Find the column of the list's own ids. `spare` are columns that were found to hold serial numbers."""
    if exact := [index for index, cell in enumerate(draft.cells) if alphanumeric(cell) == "id"]:
        return exact[0]
    named = draft.with_words(*_OWN_IDS, qualifiers="number unique")
    # A list may give a well several rows.
    return next(
        (at for least in (0.9, 0.5) for at in (*named, *spare) if draft.samples[at].variety > least),
        None,
    )


def _rows(column: Column, places: Sequence[Json]) -> list[tuple[str, Json]]:
    """Pair some of a column's values with their rows' places."""
    filled = set(column.filled)
    rows = [(cell, place) for cell, place in zip(column.cells, places, strict=True) if cell in filled]
    return spread(rows, _MOST_ROWS)


def _choose_uwi(draft: Draft, places: Sequence[Json]) -> None:
    is_dutch = not draft.columns.keys().isdisjoint(("NLOG_CODE", "NITG_NUMBER", "COUNTRY"))

    def fit(index: int) -> float:
        rows = _rows(draft.samples[index], places)
        named = share(rows, lambda row: canadian_uwi(row[0]) or norwegian_name(row[0]) or has_lost_digits(row[0]))
        is_short = is_dutch and share(rows, lambda row: re.fullmatch(r"[0-9]{1,7}(\.0)?", row[0])) > 0.9
        return named + is_short + (0 if _lies_abroad(rows) else share(rows, lambda row: read_api_number(*row)))

    candidates = sorted(draft.candidates("UWI"), key=lambda each: (-round(fit(each.at), 1), each.match[1:]))
    for index, _ in candidates:
        if "UWI" in draft.columns:
            draft.leave(index, f"{draft.names[draft.columns['UWI']]} is a better UWI")
        elif fit(index) or not draft.samples[index].values:
            draft.take("UWI", index, "its header")
        else:
            draft.leave(index, "its values are neither Canadian UWIs nor API numbers")


def _choose_api(draft: Draft, places: Sequence[Json]) -> None:
    """Take the column with the most, and then the longest, API numbers."""
    ranked: list[tuple[Any, ...]] = []
    for index, match in draft.candidates("API"):
        column, rows = draft.samples[index], _rows(draft.samples[index], places)
        valid = _valid_share(rows)
        if column.is_numeric and max(column.lengths) < 100:
            draft.leave(index, "its values are too small for API numbers, and may be oil gravities")
        elif valid >= 0.8 or not match.needs_proof:
            digits = max((sum(map(str.isdigit, value)) for value in column.values), default=0)
            ranked.append((-round(valid * len(column.filled) / max(draft.row_count, 1), 1), -digits, match[1:], index))
    for *_, index in sorted(ranked):
        fuller = [each for each in API_COLUMNS if each in draft.columns and draft.sample(each).values]
        is_partial = draft.samples[index].share(lambda text: len(text) < 6) > 0.9
        if "API" in draft.columns or (fuller and is_partial):
            draft.leave(index, f"{draft.names[draft.columns[(fuller or ['API'])[0]]]} is a fuller API number")
        else:
            draft.take("API", index, "its header")


def _join_api(draft: Draft) -> None:
    """Put an API number together from columns of its state, county and well."""
    state, county, well = (
        draft.with_words(*phrases, qualifiers="code number")[:1]
        for phrases in (["api state"], ["api county"], ["api sequence", "api unique", "api well"])
    )
    if county and well and "API" not in draft.settled and all(draft.samples[at].is_numeric for at in county + well):
        parts = [part for index in (*state, *county, *well) for part in (index, "-")]
        draft.take("API", well[0], "joined with the columns of the number's other parts", parts[:-1])


def _find_by_values(draft: Draft, places: Sequence[Json]) -> None:
    """Take a column of identifiers, whatever it is called, if the headers have given none that can be read."""
    known = [_rows(draft.sample(column), places) for column in (*API_COLUMNS, "UWI")]
    if any(_valid_share(rows) + share(rows, lambda row: has_lost_digits(row[0])) > 0.1 for rows in known):
        return None
    found = []
    for index, (header, column) in enumerate(zip(draft.headers, draft.samples, strict=True)):
        is_free = draft.is_free(index) or draft.columns.get("LICENCE_NUMBER") == index
        if not is_free or header.words & _NOT_ITS_OWN or not 8 <= len(next(iter(column.values), "")) <= 25:
            continue
        if column.share(canadian_uwi) >= 0.8 and not draft.sample("UWI").values:
            return draft.take("UWI", index, "its values are Canadian UWIs")
        if column.share(_API_FORM.fullmatch) >= 0.9 and _are_api_numbers(_rows(column, places)):
            found.append((-len(column.filled), -sum(map(str.isdigit, column.values[0])), index))
    if found:
        if "API" in draft.columns:
            draft.drop("API", f"{draft.names[min(found)[-1]]} is a fuller API number")
        draft.take("API", min(found)[-1], "its values are API numbers")
    return None


def _find_longer(draft: Draft) -> None:
    """Take a column, whatever it is called, whose values are the rows' API10 with its sidetrack and event."""
    if "API" in draft.columns or draft.sample("API14").values or not draft.sample("API10").values:
        return
    for index, (header, column) in enumerate(zip(draft.headers, draft.samples, strict=True)):
        if draft.is_free(index) and not header.words & _NOT_ITS_OWN and column.share(_API_FORM.fullmatch) >= 0.9:
            pairs = zip(draft.sample("API10").cells, column.cells, strict=True)
            digits = ([re.sub(r"\D", "", cell) for cell in pair] for pair in pairs if all(pair))
            if share(digits, lambda pair: len(pair[1]) in (12, 14) and pair[1][:10] == pair[0]) >= 0.9:
                draft.take("API", index, "its values are longer forms of the API numbers")
                return


def _valid_share(rows: list[tuple[str, Json]]) -> float:
    """Return the share of values that are API numbers or Canadian UWIs."""
    state = _state_shown(rows)
    return share(rows, lambda row: canadian_uwi(row[0]) or read_api_number(row[0], {**row[1], API_STATE: state}))


def _are_api_numbers(rows: list[tuple[str, Json]]) -> bool:
    """Judge numbers by their counties. One without its state could be any serial number, so the row must agree."""
    shown = _state_shown(rows)

    def is_confirmed(row: tuple[str, Json]) -> bool:
        text, place = row
        api, state = read_api_number(text, {**place, API_STATE: shown}), us_state_code(place.get("STATE"))
        if (agrees := agrees_with_place(api, place)) is not None:
            return agrees
        is_likely = api[:2] == state if state else api[:2] not in _FEW_WELLS
        return is_likely and ("-" in text or not without_state(text))

    return share(rows, is_confirmed) >= 0.9 and not _lies_abroad(rows)


def _lies_abroad(rows: list[tuple[str, Json]]) -> bool:
    positions = [(place.get("SURFACE_LATITUDE"), place.get("SURFACE_LONGITUDE")) for _, place in spread(rows, 5)]
    degrees = [(abs(y), abs(x)) for y, x in positions if y and x and max(abs(y), abs(x)) <= 180]
    return bool(degrees) and not any(is_in_the_us(y, -x) or is_in_the_us(x, -y) for y, x in degrees)


def _state_shown(rows: list[tuple[str, Json]]) -> str:
    """Find the one state in which the counties of short API numbers agree with the rows' counties or positions."""
    short = [(digits, place) for text, place in rows if "STATE" not in place and (digits := without_state(text))]
    votes: Counter[str] = Counter()
    voters = 0
    for digits, place in short:
        verdicts = {
            state: agrees_with_place(state + digits, place) for state in US_STATES if county_by_code(state + digits[:3])
        }
        votes.update(state for state, agrees in verdicts.items() if agrees)
        voters += any(agrees is not None for agrees in verdicts.values())
    leaders = [state for state, count in votes.items() if count >= 0.8 * voters]
    return leaders[0] if len(leaders) == 1 else ""

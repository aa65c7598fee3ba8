"""Picks the columns that are known by their headers, letting the values decide between rivals."""

import re

from onewell.core.errors import Invalid
from onewell.core.text import alphanumeric
from onewell.wells.catalogue import CATALOGUE
from onewell.wells.columns import API_COLUMNS, COORDINATES
from onewell.wells.recognition.draft import Candidate, Draft
from onewell.wells.recognition.name_values import find_names_by_values
from onewell.wells.recognition.values import Column, confirms, holds_only, objection, share

_CHOSEN_ELSEWHERE = frozenset([*API_COLUMNS, "UWI", *COORDINATES])
_BEFORE_NAMES = ("HOLE_DIRECTION", "NLOG_CODE", "COUNTY")
_DIRECTIONS = {"TOWNSHIP": {"N", "S"}, "RANGE": {"E", "W"}}
_FOUND_BY_VALUES = {"CURRENT_OPERATOR": "operator", "STATUS": "status", "HOLE_DIRECTION": "type"}
_HOLE = re.compile(r"oh|main|original( hole)?|(wellbore|lateral|sidetrack|st) ?#?[0-9]*", re.IGNORECASE)
_NAME = re.compile(r"[A-Za-z]{2}[A-Za-z .'-]*[ #_-]*[0-9]{1,3}([ -]?[A-Za-z]{1,3}[0-9]?|-[0-9]{1,3}[A-Z]?)?")
_NEAR = 3
"""How many columns from a street or postcode the rest of an address may be."""


def choose_named(draft: Draft) -> list[int]:
    """Pick a column for each attribute but the identifiers and positions. Return any that hold serial numbers."""
    _choose_operator_called_name(draft)
    for column in (*_BEFORE_NAMES, *CATALOGUE):
        if column not in _CHOSEN_ELSEWHERE:
            _choose(draft, column)
    _find_by_values(draft)
    serials = _check_well_number(draft)
    _name_after_lease(draft)
    find_names_by_values(draft)
    for column, letters in _DIRECTIONS.items():
        if column in draft.columns and (at := draft.columns[column] + 1) < len(draft.samples):
            following = set(draft.samples[at].values)
            if following and following <= letters and draft.sample(column).is_numeric and draft.is_free(at):
                draft.take(column, at - 1, draft.reasons[at - 1], [at - 1, at])
    return serials


def leave_out_depths_of_parts(draft: Draft) -> None:
    """Leave out a depth that differs between the rows of one well, as it is that of a top, a core or a sample."""
    key = next((column for column in (*API_COLUMNS, "UWI", "WELL_NAME") if draft.sample(column).values), "")
    wells = list(zip(draft.sample(key).cells, draft.sample("WELL_NUMBER").cells, strict=True))
    for column in draft.columns.keys() & {"MEASURED_DEPTH", "TRUE_VERTICAL_DEPTH"} - draft.settled:
        depths: dict[tuple[str, str], set[str]] = {}
        for well, depth in zip(wells, draft.sample(column).cells, strict=True):
            if well[0] and depth:
                depths.setdefault(well, set()).add(depth)
        is_called_total = "total" in draft.headers[draft.columns[column]].words
        if not is_called_total and sum(map(len, depths.values())) > 2 * len(depths):
            draft.drop(column, "it differs between the rows of one well, so it is not the total depth")


def name_after_id(draft: Draft, index: int) -> None:
    """Name the wells of a list that has no names after a Well ID whose values are like `MW 01` or `Aster-2`."""
    is_wells = draft.headers[index].words & {"well", "wellbore"} and draft.samples[index].share(_NAME.fullmatch) >= 0.8
    if is_wells and "WELL_NAME" not in {*draft.columns, *draft.settled}:
        draft.take("WELL_NAME", index, "the wells have no other name than their id")


def _choose(draft: Draft, column: str) -> None:
    ranked = sorted((_order(draft, each), each.at) for each in draft.candidates(column) if _fits(draft, each))
    if not ranked:
        return
    (order, best), *others = ranked
    for other_order, other in others:
        is_twin = order == other_order and alphanumeric(draft.cells[best]) == alphanumeric(draft.cells[other])
        if is_twin and column == "WELL_NAME" and draft.samples[best].cells != draft.samples[other].cells:
            hint = f"rename one, or choose with --column '{column}={draft.names[other]}'"
            raise Invalid("the header", f"columns {best + 1} and {other + 1} could both be {column}", hint)
        draft.leave(other, f"{draft.names[best]} is a better {column}")
    draft.rivals[column] = [other for _, other in others]
    needed_proof = order[1]
    draft.take(column, best, "its header and its values" if needed_proof else "its header")


def _order(draft: Draft, candidate: Candidate) -> tuple[int, ...]:
    """Rank filled columns before empty ones, sure headers before hints, and words before codes."""
    sample, match = draft.samples[candidate.at], candidate.match
    is_code = CATALOGUE[match.column].type == "text" and match.column != "WELL_NUMBER" and sample.is_numeric
    is_code |= match.column == "STATUS" and sample.share(lambda text: len(text) < 3) > 0.9
    is_poor_name = match.column == "WELL_NAME" and (sample.has_well_numbers or _names_holes(sample))
    is_sparse = len(sample.filled) < 0.05 * draft.row_count
    rank = -1 if _extends_well_name(draft, candidate) else match.rank
    gaps = draft.row_count - len(sample.filled)
    return not sample.values, match.needs_proof, is_sparse, is_code, is_poor_name, rank, match.extra_words, gaps


def _names_holes(column: Column) -> bool:
    """Tell whether a column names wellbores only within their well, as `OH` and `Main` do."""
    return column.share(_HOLE.fullmatch) > 0.5


def _extends_well_name(draft: Draft, candidate: Candidate) -> bool:
    """Tell whether a column has wellbores' names that are their wells' names and more."""
    if candidate.match.column != "WELL_NAME" or not {"wellbore", "name"} <= draft.headers[candidate.at].words:
        return False
    wells = (draft.samples[each.at].cells for each in draft.candidates("WELL_NAME") if not each.match.rank)
    ours = draft.samples[candidate.at].cells
    return any(all(map(str.startswith, ours, names, strict=True)) and ours != names for names in wells)


def _find_by_values(draft: Draft) -> None:
    """Take for the operator, status or trajectory the one column that plainly holds it under an unknown header."""
    for column, hint in _FOUND_BY_VALUES.items():
        if column in draft.columns or column in draft.settled:
            continue
        found = [
            index
            for index, header in enumerate(draft.headers)
            if draft.is_free(index) and header.words <= {"well", "wellbore", "current", "name", "description", hint}
            if (column != "STATUS" or "stat" in draft.cells[index].lower()) and holds_only(draft.samples[index], column)
        ]
        found = [index for index in found if hint[:2] in draft.cells[index].lower()] if len(found) > 1 else found
        if len(found) == 1:
            draft.take(column, found[0], "its values")


def _fits(draft: Draft, candidate: Candidate) -> bool:
    index, match = candidate
    attribute, sample = CATALOGUE[match.column], draft.samples[index]
    if match.needs_proof and not confirms(attribute, sample):
        return False
    if match.needs_proof and match.column == "WELL_NUMBER":
        pairs = zip(draft.sample("WELL_NAME").cells, sample.cells, strict=True)
        if share((pair for pair in pairs if pair[1]), lambda pair: pair[0].startswith(pair[1])) > 0.3:
            return False  # It is the stem of the wellbore's name.
    is_bare_start = match.column == "SPUD_DATE" and draft.headers[index].words <= {"start", "date"}
    if is_bare_start and not any(map(draft.candidates, ("MEASURED_DEPTH", "TRUE_VERTICAL_DEPTH"))):
        return False  # A list that says nothing of drilling has the start of something else.
    is_bare_date = attribute.type == "date" and match.rank and "date" not in draft.headers[index].words
    if is_bare_date and match.column != "SPUD_DATE" and not confirms(attribute, sample):
        return False
    why = objection(attribute, sample, is_own_name=not match.rank)
    if match.column in ("STATE", "COUNTRY") and _is_in_an_address(draft, index):
        why = "it stands beside an address, so it is taken for the operator's"
    if match.column == "STATUS" and "operator" in draft.cells[index].lower():
        why = "it is the operator's"
    if why:
        draft.leave(index, f"not {match.column}: {why}")
    return not why


def _is_in_an_address(draft: Draft, index: int) -> bool:
    if draft.headers[index].words & {"well", "surface", "location"}:
        return False
    before, after = draft.headers[max(index - _NEAR, 0) : index], draft.headers[index + 1 : index + _NEAR]
    follows_county = bool(before) and "county" in before[-1].words
    return not follows_county and any(header.words & {"address", "phone"} for header in (*before, *after))


def _choose_operator_called_name(draft: Draft) -> None:
    """Keep a column that is called Name, but holds companies, from being the well's name."""
    operators = draft.candidates("CURRENT_OPERATOR")
    names = {each.at for column in ("WELL_NAME", "LEASE_NAME") for each in draft.candidates(column)}
    if len(names) > 1 and all(each.match.needs_proof for each in operators):
        _choose(draft, "CURRENT_OPERATOR")


def _check_well_number(draft: Draft) -> list[int]:
    """Leave out a well number that counts the file's wells, as it is no part of their names."""
    if "WELL_NUMBER" not in draft.columns or "WELL_NUMBER" in draft.settled:
        return []
    index, numbers = draft.columns["WELL_NUMBER"], draft.sample("WELL_NUMBER")
    names = draft.sample("WELL_NAME" if "WELL_NAME" in draft.columns else "LEASE_NAME")
    are_numbered = names.share(lambda text: any(map(str.isdigit, text))) > 0.8
    most_digits = 4 if numbers.is_numeric and are_numbered else 7
    is_long = numbers.share(lambda text: sum(map(str.isdigit, text)) > most_digits) > 0.9
    is_bare = "well" not in draft.headers[index].words
    counts_rows = numbers.lengths == list(range(1, draft.row_count + 1)) and (is_bare or names.variety == 1)
    is_distinct = numbers.is_numeric and numbers.variety > 0.9 and names.variety > 0.2
    is_serial = (counts_rows and draft.row_count > 2) or (is_distinct and len(numbers.filled) >= 20)
    is_serial |= is_bare and is_distinct and are_numbered
    if not (is_long or is_serial):
        return []
    draft.drop("WELL_NUMBER", "not WELL_NUMBER: its values are serial numbers")
    draft.columns["(serial)"] = index
    _choose(draft, "WELL_NUMBER")
    del draft.columns["(serial)"]
    return [] if counts_rows or is_bare else [index]


def _name_after_lease(draft: Draft) -> None:
    """Name the wells of a list that gives only their lease and number."""
    lease = draft.sample("LEASE_NAME")
    if not lease.values or "WELL_NAME" in draft.settled or lease.share(lambda text: text[:3].isalpha()) < 0.3:
        return
    if draft.sample("WELL_NAME").has_well_numbers and not draft.settled & {"WELL_NUMBER"}:
        index = draft.columns.pop("WELL_NAME")
        if "WELL_NUMBER" not in draft.columns:
            draft.take("WELL_NUMBER", index, "its values are well numbers")
    is_numbered = "WELL_NUMBER" in draft.columns or lease.share(lambda text: any(map(str.isdigit, text))) > 0.5
    if not draft.sample("WELL_NAME").values and is_numbered:
        draft.take("WELL_NAME", draft.columns["LEASE_NAME"], "the wells have no other name than their lease's")

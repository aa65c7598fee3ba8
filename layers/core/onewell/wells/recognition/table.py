"""Decides a table's layout from its header, a sample of its rows, and what the user has said."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from onewell.core.errors import Invalid
from onewell.core.text import alphanumeric
from onewell.core.validation import suggest
from onewell.wells.api_numbers import API_STATE
from onewell.wells.catalogue import CATALOGUE
from onewell.wells.columns import API_COLUMNS, AUDIT, KEY, OPTIONAL, REQUIRED, is_kept_column, kept_column
from onewell.wells.datums import epsg_code, geographic_datum
from onewell.wells.identifiers import US_STATES
from onewell.wells.layout import NOT_KNOWN, ColumnReport, Layout, check_target, distinct_headers
from onewell.wells.lengths import USUAL_UNIT
from onewell.wells.recognition.draft import Cells, Draft
from onewell.wells.recognition.gaps import elevations_with_false_zeros, second_columns
from onewell.wells.recognition.identifier_columns import choose_id, choose_identifiers
from onewell.wells.recognition.named_columns import choose_named, leave_out_depths_of_parts, name_after_id
from onewell.wells.recognition.position_columns import choose_positions, is_projected, sampled_places
from onewell.wells.recognition.unit_columns import stated_units, usual_unit
from onewell.wells.recognition.values import objection

_CONTRACT = {alphanumeric(column): column for column in (*OPTIONAL, *KEY, *AUDIT)}
_IDENTIFYING = ("CHOSEN_ID", *API_COLUMNS, "UWI", "NPDID", "NLOG_CODE", "WELL_NAME", "SURFACE_LATITUDE")


class Choices(NamedTuple):
    """What the user has said about a table's columns."""

    columns: Mapping[str, str]
    """The header of some columns. An empty header leaves its column out."""
    keep: Sequence[str] = ()
    """The headers of the user's own columns."""
    has_unit: bool = False
    """Whether the source document gives the unit of lengths."""


def is_well_list(cells: Sequence[str], chosen: Mapping[str, str]) -> bool:
    """Tell a plain list from `WELL_HEADERS`, which has its whole key, or several key and audit columns."""
    names = {*map(check_target, chosen), *(cell.strip().upper() for cell in cells)}
    audit, key = len(names.intersection(AUDIT)), len(names.intersection(KEY))
    return not (audit >= 2 or audit + key >= 3 or (audit and "DATASOURCE" in names))


def recognise(
    cells: Sequence[str], rows: Sequence[Cells], choices: Choices, geometry: tuple[int, int] | None = None
) -> tuple[Layout, list[ColumnReport]]:
    """Return a table's layout, and how each column is read and why. Raises `Invalid` if it cannot hold wells."""
    draft = Draft(cells, distinct_headers(cells), rows)
    for target, header in choices.columns.items():
        draft.settled.add(column := check_target(target))
        if header:
            draft.take(column, _find(header, draft.names, column), "you chose it")
    is_list = is_well_list(cells, choices.columns)
    layout = _list_layout(draft, choices, geometry) if is_list else _contract_layout(draft)
    _check(layout.columns, is_list)
    for header in choices.keep:
        _keep(draft, _find(header, draft.names, "--keep"))
    return layout, [_report(draft, layout, index) for index in range(len(cells))]


def _contract_layout(draft: Draft) -> Layout:
    """Read the columns of `WELL_HEADERS` by their own names alone."""
    for index, cell in enumerate(draft.cells):
        column = _CONTRACT.get(alphanumeric(cell), "")
        if (
            not column
            or column in draft.settled
            or not draft.is_free(index)
            or (column in AUDIT and cell.strip()[0] != "_")
        ):
            continue
        if column in draft.columns:
            hint = f"rename one, or choose with --column '{column}={draft.names[index]}'"
            raise Invalid(
                "the header", f"columns {draft.columns[column] + 1} and {index + 1} could both be {column}", hint
            )
        if column == "DATUM" and (why := objection(CATALOGUE[column], draft.samples[index], is_own_name=True)):
            draft.leave(index, f"not DATUM: {why}")
        else:
            draft.take(column, index, "its header")
    for index, cell in enumerate(draft.cells):
        if alphanumeric(cell) == "projection" and "DATUM" not in {*draft.columns, *draft.settled}:
            draft.take("DATUM", index, "its header")
    return Layout(draft.names, draft.columns, False, None)


def _list_layout(draft: Draft, choices: Choices, geometry: tuple[int, int] | None) -> Layout:
    for index, cell in enumerate(draft.cells):
        if alphanumeric(cell) == "chosenid" and "CHOSEN_ID" not in {*draft.columns, *draft.settled}:
            draft.take("CHOSEN_ID", index, "its header")
    datum = choose_positions(draft, geometry)
    serials = choose_named(draft)
    places = sampled_places(draft)
    constants = _datum(draft, datum)
    if state := choose_identifiers(draft, places):
        constants[API_STATE] = state
        for column in draft.columns.keys() & API_COLUMNS:
            draft.reasons[draft.columns[column]] += f"; the rows' counties show that the state is {US_STATES[state][1]}"
    leave_out_depths_of_parts(draft)
    units = stated_units(draft)
    if usual_unit(draft, units, places, is_declared=choices.has_unit) == "metres":
        constants[USUAL_UNIT] = "metres"
    id_column = choose_id(draft, serials)
    if id_column is not None and draft.is_free(id_column) and "CHOSEN_ID" not in draft.columns:
        draft.reasons[id_column] = "the id of rows that have no API number or UWI"
        name_after_id(draft, id_column)
    seconds, never_zero = second_columns(draft), elevations_with_false_zeros(draft)
    return Layout(draft.names, draft.columns, True, id_column, draft.joined, constants, units, seconds, never_zero)


def _datum(draft: Draft, stated: str) -> dict[str, str]:
    """Settle the positions' datum. The one that their headers state comes before a column of datums."""
    zones = draft.with_words("utm zone", "zone", "utm", qualifiers="number") if is_projected(draft) else []
    zones = [at for at in zones if draft.samples[at].share(re.compile(r"[0-9]{1,2}N?").fullmatch) > 0.9]
    if not stated:
        _choose_datum_years(draft)
    is_grid = bool(stated) and epsg_code(stated) != epsg_code(geographic_datum(stated))
    if "DATUM" in draft.settled or not (stated or "DATUM" in draft.columns):
        return {}
    if stated and "DATUM" in draft.columns:
        draft.drop("DATUM", f"the positions are in {stated}")
    if zones and not is_grid:
        datum = stated or draft.columns["DATUM"]
        draft.take("DATUM", zones[0], "the UTM zone of the positions", [datum, " UTM ", zones[0]])
        return {}
    return {"DATUM": stated} if stated else {}


def _choose_datum_years(draft: Draft) -> None:
    """Read a column of datums that has only 27 and 83 as NAD27 and NAD83."""
    for index, _ in draft.candidates("DATUM"):
        if draft.samples[index].values and set(draft.samples[index].filled) <= {"27", "83", "1927", "1983"}:
            draft.take("DATUM", index, "its header, and the years of the North American datums", ["NAD", index])
            return


def _keep(draft: Draft, index: int) -> None:
    """Carry one of the user's own columns under its own name."""
    header = draft.names[index]
    column = kept_column(header)
    if draft.columns.get(column) == index:
        return
    if not is_kept_column(column) or column in draft.columns:
        hint = f"rename the column, or load it with --column '{column}={header}'" if column in OPTIONAL else "rename it"
        raise Invalid(
            "--keep", f"{header!r} would become {column or 'nothing'}, a name that is taken or not allowed", hint
        )
    draft.take(column, index, f"{draft.reasons[index]}; and you kept it" if not draft.is_free(index) else "you kept it")


def _report(draft: Draft, layout: Layout, index: int) -> ColumnReport:
    read_as = [column for column, at in layout.columns.items() if at == index or index in layout.joined.get(column, ())]
    if index == layout.id_column and not read_as and "CHOSEN_ID" not in layout.columns:
        read_as = ["CHOSEN_ID"]
    helpers = (*layout.units.items(), *layout.second_columns.items())
    read_as = read_as or [column for column, at in helpers if at == index]
    is_proposed = {"proposed", "depth"} <= draft.headers[index].words
    why = draft.reasons.get(index, "it is a plan, not what was drilled" if is_proposed else NOT_KNOWN)
    sample = next(iter(draft.samples[index].filled), None)
    return {"header": draft.names[index], "readAs": read_as, "why": why, "sample": sample and sample[:60]}


def _check(columns: Mapping[str, int], is_list: bool) -> None:
    if not is_list and (missing := [column for column in REQUIRED if column not in columns]):
        hint = "add what is missing, or for a plain well list remove DATASOURCE and the __ columns"
        raise Invalid("the header", f"a WELL_HEADERS file needs {', '.join(missing)}", hint)
    if is_list and (misplaced := [column for column in (*KEY[1:], *AUDIT) if column in columns]):
        hint = "load a WELL_HEADERS file, which has all the key and audit columns"
        raise Invalid(misplaced[0], "a well list has no projects, sources or times of its own", hint)
    if is_list and not any(column in columns for column in _IDENTIFYING):
        hint = "name one, as in --column WELL_NAME=HEADER or --column API=HEADER"
        raise Invalid("the header", "no column is recognised as a well's name, API number or position", hint)


def _find(header: str, headers: list[str], at: str) -> int:
    for same in (str.strip, alphanumeric):
        if len(found := [index for index, each in enumerate(headers) if same(each) == same(header)]) == 1:
            return found[0]
    raise Invalid(at, f"the file has no column {header!r}", suggest(header, headers))

"""Which header of a table is which `WELL_HEADERS` column."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from onewell.core.errors import Invalid
from onewell.core.text import alphanumeric
from onewell.core.validation import suggest
from onewell.wells.columns import AUDIT, KEY, OPTIONAL, REQUIRED, SPELLINGS

_OWN_NAMES = {alphanumeric(column): (column, 0) for column in (*OPTIONAL, "CHOSEN_ID")}
_CONTRACT = {
    **_OWN_NAMES,
    **{alphanumeric(column): (column, 0) for column in (*KEY, *AUDIT)},
    "projection": ("DATUM", 1),
}
_LIST = {
    **{name: (column, rank) for column, names in SPELLINGS.items() for rank, name in enumerate(names, 1)},
    **_OWN_NAMES,
}
_IDENTIFYING = (
    "CHOSEN_ID",
    "API",
    "API10",
    "API12",
    "API14",
    "UWI",
    "NPDID",
    "NLOG_CODE",
    "WELL_NAME",
    "SURFACE_LATITUDE",
)


@dataclass(frozen=True)
class Layout:
    headers: list[str]
    """As in the file, but each distinct and none blank."""
    columns: dict[str, int]
    is_list: bool
    id_column: int | None
    """In a well list, the column called `id`."""

    @property
    def recognised(self) -> dict[str, str]:
        """Each known column's header, in the file's order."""
        return {name: self.headers[at] for name, at in sorted(self.columns.items(), key=lambda each: each[1])}

    @property
    def unknown(self) -> list[int]:
        return [index for index in range(len(self.headers)) if index not in self.columns.values()]


def familiarity(cells: Sequence[str], chosen: Mapping[str, str]) -> int:
    """How many of a line's cells are known headers."""
    names = set(map(alphanumeric, cells))
    return len(names & {*_LIST, *_CONTRACT, "id", *map(alphanumeric, chosen.values())})


def check_target(target: str) -> str:
    column = target.strip().upper()
    if column not in OPTIONAL and column not in (*KEY, *AUDIT):
        raise Invalid("", f"{target!r} is not a WELL_HEADERS column", suggest(column, [*OPTIONAL, *KEY, *AUDIT]))
    return column


def recognise(cells: Sequence[str], chosen: Mapping[str, str]) -> Layout:
    """`chosen` gives the header of some columns. An empty header leaves its column out."""
    headers = _distinct(cells)
    named = {check_target(target): header for target, header in chosen.items()}
    columns = {column: _find(header, headers, column) for column, header in named.items() if header}
    marks = {*named, *(cell.strip().upper() for cell in cells)}
    is_list = marks.isdisjoint({"DATASOURCE", *AUDIT})

    offers: dict[str, list[tuple[int, int]]] = {}
    for index, cell in enumerate(cells):
        column, rank = (_LIST if is_list else _CONTRACT).get(alphanumeric(cell), ("", 0))
        if column in AUDIT and not cell.strip().startswith("_"):
            continue
        # A header chosen as the id may still be the API number or the name.
        if column and column not in named and all(at != index or name == "CHOSEN_ID" for name, at in columns.items()):
            offers.setdefault(column, []).append((rank, index))
    for column, found in offers.items():
        (rank, index), *others = sorted(found)
        if others and others[0][0] == rank:
            hint = f"rename one, or choose with --column '{column}={headers[others[0][1]]}'"
            raise Invalid("the header", f"columns {index + 1} and {others[0][1] + 1} could both be {column}", hint)
        columns[column] = index

    _check(columns, is_list)
    ids = [index for index, cell in enumerate(cells) if alphanumeric(cell) == "id"]
    return Layout(headers, columns, is_list, ids[0] if is_list and ids else None)


def _check(columns: Mapping[str, int], is_list: bool) -> None:
    if not is_list and (missing := [column for column in REQUIRED if column not in columns]):
        hint = "add what is missing, or for a plain well list remove DATASOURCE and the __ columns"
        raise Invalid("the header", f"a WELL_HEADERS file needs {', '.join(missing)}", hint)
    if is_list and "PROJECT_NAME" in columns:
        raise Invalid("PROJECT_NAME", "a well list has no projects", "load project wells from a WELL_HEADERS file")
    if is_list and not any(column in columns for column in _IDENTIFYING):
        hint = "name one, as in --column WELL_NAME=HEADER or --column API=HEADER"
        raise Invalid("the header", "no column is recognised as a well's name, API number or position", hint)


def _find(header: str, headers: list[str], column: str) -> int:
    for same in (str.strip, alphanumeric):
        if len(found := [index for index, each in enumerate(headers) if same(each) == same(header)]) == 1:
            return found[0]
    raise Invalid(column, f"the file has no column {header!r}", suggest(header, headers))


def _distinct(cells: Sequence[str]) -> list[str]:
    headers: dict[str, None] = {}
    for number, cell in enumerate(cells, 1):
        name = cell.strip() or f"(column {number})"
        while name in headers:
            name += f" (column {number})"
        headers[name] = None
    return list(headers)

"""Reads users' sheets of status and operator aliases, and looks operators up in them."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypedDict

from onewell.core.errors import Invalid
from onewell.core.text import alphanumeric
from onewell.wells.companies import company_key
from onewell.wells.places import state_letters
from onewell.wells.statuses import STATUSES, StatusAliases, status_key

MAX_ALIASES = 20_000
_MAX_CHARACTERS = 256
_OTHER_REGULATORS = ("BSEE", "NO")
_STATUS_NAMES = {status.casefold(): status for status in STATUSES}


class AliasRow(TypedDict, total=False):
    """One row of a sheet of aliases. It is about a status, an operator or both."""

    STATUS: str
    STATE: str
    """The regulator that uses the status in this way. By default, any."""
    STANDARD_STATUS: str
    OPERATOR: str
    STANDARD_OPERATOR: str
    PARENT_OPERATOR: str


type AliasTable = dict[str, AliasRow]
"""Rows, each by the text that all spellings of its status or operator share."""

_HEADERS = {alphanumeric(name): name for name in AliasRow.__annotations__} | {
    "currentoperator": "OPERATOR",
    "parent": "PARENT_OPERATOR",
    "regulator": "STATE",
    "province": "STATE",
}
HOW_TO_HEAD = "head it STATUS, STANDARD_STATUS or OPERATOR, STANDARD_OPERATOR, PARENT_OPERATOR"


def alias_column(header: str) -> str | None:
    """Return the column of an `AliasRow` that a header stands for."""
    return _HEADERS.get(alphanumeric(header))


class Sheet(NamedTuple):
    """The changes that a sheet asks for. An empty cell removes what was there; a missing column leaves it."""

    statuses: AliasTable
    operators: AliasTable


def read_sheet(rows: object) -> Sheet:
    """Validate rows. An error names its row by index."""
    if not isinstance(rows, list) or not 0 < len(rows) <= MAX_ALIASES:
        raise Invalid("the body", f"must be an array of 1 to {MAX_ALIASES:,} rows")
    sheet = Sheet({}, {})
    for index, row in enumerate(rows):
        try:
            _add_row(sheet, _cells(row))
        except Invalid as error:
            raise error.within(f"[{index}]") from error
    return sheet


def updated(table: AliasTable, changes: AliasTable) -> AliasTable:
    """Lay a sheet's rows over a stored table, leaving out those that then say nothing."""
    rows = {key: {**table.get(key, {}), **changes.get(key, {})} for key in sorted({*table, *changes})}
    kept = {
        key: AliasRow(**{name: text for name, text in row.items() if text})  # type: ignore[typeddict-item]
        for key, row in rows.items()
        if any(row.get(name) for name in ("STANDARD_STATUS", "STANDARD_OPERATOR", "PARENT_OPERATOR"))
    }
    if len(kept) > MAX_ALIASES:
        raise Invalid("", f"there may be at most {MAX_ALIASES:,} aliases of each kind")
    return kept


def status_aliases(table: AliasTable) -> StatusAliases:
    """Index stored status aliases by regulator."""
    by_regulator: dict[str, dict[str, str]] = {}
    for row in table.values():
        by_regulator.setdefault(row.get("STATE", ""), {})[status_key(row["STATUS"])] = row["STANDARD_STATUS"]
    return by_regulator


class Operators:
    """Finds an operator's standard name and its parent."""

    def __init__(self, table: AliasTable) -> None:
        self._table = table
        self._spellings = {
            company_key(name): name
            for row in reversed(table.values())
            for name in (row.get("PARENT_OPERATOR"), row.get("STANDARD_OPERATOR"))
            if name
        }

    def standard(self, *names: str) -> str:
        """Return the standard name of an operator. Without an alias for any of its names, that is the first."""
        name = next((each for each in names if "STANDARD_OPERATOR" in self._table.get(company_key(each), {})), names[0])
        return self._follow(name, ("STANDARD_OPERATOR",))

    def parent(self, *names: str) -> str | None:
        """Return the company at the top of an operator's line of parents."""
        standard = self.standard(*names)
        parents = (self._table.get(company_key(each), {}).get("PARENT_OPERATOR") for each in (*names, standard))
        parent = next(filter(None, parents), None)
        return parent and self._follow(parent, ("PARENT_OPERATOR", "STANDARD_OPERATOR"))

    def check(self) -> None:
        """Refuse a table in which names lead round in a circle."""
        for row in self._table.values():
            self.parent(row["OPERATOR"])

    def _follow(self, name: str, columns: Iterable[str]) -> str:
        seen = [key := company_key(name)]
        while True:
            row: Mapping[str, object] = self._table.get(key, {})
            onward = (str(row[each]) for each in columns if each in row and company_key(str(row[each])) != key)
            if not (following := next(onward, None)):
                return str(row.get("STANDARD_OPERATOR") or self._spellings.get(key, name))
            if (key := company_key(name := following)) in seen:
                raise Invalid("", f"the aliases or parents of {name!r} lead back to it")
            seen.append(key)


def _cells(row: object) -> dict[str, str]:
    if not isinstance(row, dict):
        raise Invalid("", "must be an object")
    for name, text in row.items():
        if name not in AliasRow.__annotations__:
            raise Invalid(name[:100], "is not a column of aliases", HOW_TO_HEAD)
        if not isinstance(text, str) or len(text) > _MAX_CHARACTERS:
            raise Invalid(name, f"must be text of at most {_MAX_CHARACTERS} characters")
    return {name: " ".join(text.split()) for name, text in row.items()}


def _add_row(sheet: Sheet, cells: dict[str, str]) -> None:
    of_operator: dict[str, str] = {
        name: cells[name] for name in ("STANDARD_OPERATOR", "PARENT_OPERATOR") if name in cells
    }
    if "STANDARD_STATUS" not in cells and not of_operator:
        raise Invalid("", "has no standard value", HOW_TO_HEAD)
    for subject, said in (("STATUS", cells.get("STANDARD_STATUS")), ("OPERATOR", any(of_operator.values()))):
        if said and not cells.get(subject):
            raise Invalid(subject, "is required, to say what the standard value is for")
    if cells.get("STATUS") and "STANDARD_STATUS" in cells:
        regulator = _regulator(cells.get("STATE", ""))
        row = {"STATUS": cells["STATUS"], "STATE": regulator, "STANDARD_STATUS": _status(cells["STANDARD_STATUS"])}
        _put(sheet.statuses, f"{regulator}|{status_key(cells['STATUS'])}", row, "STATUS")
    if cells.get("OPERATOR") and of_operator:
        _put(
            sheet.operators, company_key(cells["OPERATOR"]), {"OPERATOR": cells["OPERATOR"], **of_operator}, "OPERATOR"
        )


def _put(table: AliasTable, key: str, row: dict[str, str], subject: str) -> None:
    earlier: dict[str, str] = table.setdefault(key, {})  # type: ignore[assignment]
    for name, text in row.items():
        if name != subject and text and earlier.get(name) and company_key(earlier[name]) != company_key(text):
            raise Invalid(name, f"an earlier row gives {earlier[name]!r} for {earlier[subject]!r}")
        earlier[name] = earlier.get(name) or text


def _status(text: str) -> str:
    if text and text.casefold() not in _STATUS_NAMES:
        raise Invalid("STANDARD_STATUS", f"{text!r} is not a standard status", f"use one of {', '.join(STATUSES)}")
    return _STATUS_NAMES.get(text.casefold(), "")


def _regulator(text: str) -> str:
    if not text or text.upper() in _OTHER_REGULATORS:
        return text.upper()
    if not (letters := state_letters(text)):
        raise Invalid("STATE", f"{text!r} is not a US state, a Canadian province, BSEE or NO", "or leave it empty")
    return letters

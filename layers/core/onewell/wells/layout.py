"""Records which header of a table is which `WELL_HEADERS` column."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypedDict

from onewell.core.errors import Invalid
from onewell.core.text import alphanumeric
from onewell.core.validation import suggest
from onewell.wells.columns import AUDIT, KEY, OPTIONAL
from onewell.wells.lengths import Unit
from onewell.wells.placeholders import is_placeholder

NOT_KNOWN = "its header is not known"

_INVISIBLE = str.maketrans(
    {"\u00a0": " ", "\0": "", "\u200b": "", "\ufeff": "", **{chr(0xFF10 + digit): str(digit) for digit in range(10)}}
)
"""Characters that look like others, or like nothing: no-break and zero-width spaces, and full-width digits."""
_KEY_AND_AUDIT = frozenset(["id", *map(alphanumeric, (*KEY, *AUDIT))])


class ColumnReport(TypedDict):
    """How one column of a file was read."""

    header: str
    readAs: list[str]
    """The columns that it gave or helped to give. Empty if it was left out."""
    why: str
    sample: str | None


@dataclass(frozen=True)
class Layout:
    """How to get each column's value from a table's rows."""

    headers: list[str]
    """As in the file, but each distinct and none blank."""
    columns: dict[str, int]
    is_list: bool
    id_column: int | None
    """In a well list, the column of its own ids."""
    joined: dict[str, list[int | str]] = field(default_factory=dict)
    """For a value that is spread over several cells, their indexes and any text to put between them."""
    constants: dict[str, str] = field(default_factory=dict)
    """What the file says once for all its rows, such as a datum in a header."""
    units: dict[str, Unit | int] = field(default_factory=dict)
    """For a length, its stated unit, or the index of the column that has it."""
    second_columns: dict[str, int] = field(default_factory=dict)
    """For some columns, the index of another that fills their blanks."""
    never_zero: list[str] = field(default_factory=list)
    """The lengths for which this file writes 0 where it has none."""

    @property
    def recognised(self) -> dict[str, str]:
        """Each known column's header, in the file's order."""
        return {name: self.headers[at] for name, at in sorted(self.columns.items(), key=lambda each: each[1])}

    @property
    def unknown(self) -> list[int]:
        """The indexes of the columns that are not read."""
        used = {*self.columns.values(), *self.units.values(), *(at for each in self.joined.values() for at in each)}
        used.update(self.second_columns.values())
        return [index for index in range(len(self.headers)) if index not in used]

    def text(self, column: str, cells: Sequence[str | None]) -> str:
        """Return a column's text in a row, or "" if it has none."""
        text = plain_text(cells[self.columns[column]])
        if text and column in self.joined:
            return "".join(present(cells[at]) if isinstance(at, int) else at for at in self.joined[column]).strip()
        if column in self.second_columns and is_placeholder(text):
            return plain_text(cells[self.second_columns[column]])
        return text


def distinct_headers(cells: Sequence[str]) -> list[str]:
    """Name each blank or repeated header by its column's number."""
    headers: dict[str, None] = {}
    for number, cell in enumerate(cells, 1):
        name = cell.strip() or f"(column {number})"
        while name in headers:
            name += f" (column {number})"
        headers[name] = None
    return list(headers)


def present(cell: str | None) -> str:
    """Return a cell's trimmed text, or "" if it is NULL."""
    text = cell.strip() if cell else ""
    return "" if text == "NULL" else text


def plain_text(cell: str | None) -> str:
    """Return a cell's trimmed text, with plain characters in place of their look-alikes."""
    text = present(cell)
    if text.isascii() and "\0" not in text:
        return text
    return unicodedata.normalize("NFC", text.translate(_INVISIBLE)).strip()


def familiarity(cells: Sequence[str], chosen: Mapping[str, str]) -> int:
    """Count the distinct cells of a line that are known headers."""
    from onewell.wells.headers import matches  # Only a planner needs the vocabulary.

    named = _KEY_AND_AUDIT.union(map(alphanumeric, chosen.values())) - {""}
    short = (cell for cell in cells if len(cell) < 80)
    known = (
        cell for cell in short if alphanumeric(cell) in named or not all(each.needs_proof for each in matches(cell))
    )
    return len(set(map(alphanumeric, known)))


def check_target(target: str) -> str:
    """Return the column that a user named, or raise `Invalid` with the nearest."""
    column = target.strip().upper()
    if column not in OPTIONAL and column not in (*KEY, *AUDIT):
        raise Invalid("", f"{target!r} is not a WELL_HEADERS column", suggest(column, [*OPTIONAL, *KEY, *AUDIT]))
    return column

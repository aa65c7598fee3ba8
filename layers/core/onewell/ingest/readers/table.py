"""Defines the table that every reader returns: a header, and numbered rows of text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple, TypedDict

from onewell.core.errors import Invalid
from onewell.wells.source_document import MAX_COLUMNS, Dialect

MAX_BYTES = 2 * 1024**3
"""Of a file, unpacked."""
MAX_ROWS = 5_000_000


class Row(NamedTuple):
    """A row of a file, with the line on which it starts."""

    line: int
    cells: Sequence[str | None]
    """None is NULL. A row with a fault has one cell: its text."""
    fault: str = ""


class ReadOptions(NamedTuple):
    """What the user has said about a file."""

    familiarity: Callable[[Sequence[str]], int]
    """How much a row looks like the header."""
    dialect: Dialect = "plain"
    header: Sequence[str] | None = None
    """For a file that has none."""
    sheet: str | None = None
    """The sheet of a workbook, layer of a GeoPackage or file of a ZIP archive."""
    header_line: int | None = None
    """The line of the header, from 1, or 0 if there is none. By default it is looked for."""


class FirstLine(TypedDict):
    """One of a file's first lines, cut short if it is long."""

    line: int
    cells: list[str]


class Preview(TypedDict, total=False):
    """What a user needs to see to choose a file's sheet and header row."""

    headerLine: int
    """0 if the file has no header row. Absent for a format that names its own columns."""
    firstLines: list[FirstLine]
    sheet: str
    """The one that was read."""
    sheets: list[str]
    """The sheets, layers or archived files to choose from."""


class EmptyFile(Invalid):
    """A file or a sheet has nothing in it."""

    def __init__(self) -> None:
        super().__init__("", "the file is empty")


class UnclearTable(Invalid):
    """The user must choose a sheet or a header row, with the help of the preview."""

    def __init__(self, at: str, problem: str, hint: str, preview: Preview) -> None:
        super().__init__(at, problem, hint)
        self.preview = preview


@dataclass
class Table:
    """A header, and a function that reads the rows under it, from the first, each time that it is called."""

    header: Sequence[str]
    rows: Callable[[], Iterator[Row]]
    separator: str = ""
    """Empty for a format with typed values, whose numbers therefore have a decimal point."""
    remarks: list[str] = field(default_factory=list)
    """What was passed over. It is complete once the rows have been read to their end."""
    preview: Preview = field(default_factory=Preview)
    geometry: tuple[int, int] | None = None
    """The columns of latitude and longitude that were made from a map layer's points. They are in WGS 84."""

    def __post_init__(self) -> None:
        if len(self.header) > MAX_COLUMNS:
            raise Invalid("the header", f"there are more than {MAX_COLUMNS:,} columns")

    def remark(self, text: str) -> None:
        """Say in the report what was passed over, once however often the rows are read."""
        if text not in self.remarks:
            self.remarks.append(text)


class Records(NamedTuple):
    """A file of OSDU records."""

    texts: Iterator[tuple[int, str]]
    """The line, or the number in the array, and the text of each record."""


def too_many_rows() -> Invalid:
    return Invalid("", f"the file has more than {MAX_ROWS:,} rows", "split it")


def too_large() -> Invalid:
    return Invalid("", f"unpacked, the file is larger than {MAX_BYTES // 1024**3} GiB", "split it")


def typed_rows(rows: Iterable[Sequence[Any]]) -> Iterator[Row]:
    """Number rows of typed values, and turn them into text."""
    return (Row(line, [cell_text(value) for value in values]) for line, values in enumerate(rows, 1))


def cell_text(value: Any) -> str | None:
    """Write a typed value as CSV would hold it. A float too large to have kept its digits gets an exponent."""
    if value is None or type(value) is str:
        return value
    if type(value) is float:
        return None if value != value else f"{value:.15g}" if value.is_integer() else repr(value)
    return value.isoformat() if isinstance(value, date) else str(value).lower()

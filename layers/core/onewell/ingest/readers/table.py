"""What every format is read as: a header, and numbered rows of text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

from onewell.core.errors import Invalid
from onewell.wells.source_document import MAX_COLUMNS, Dialect

MAX_BYTES = 2 * 1024**3
"""Of a file, unpacked."""
MAX_ROWS = 5_000_000
LINES_ABOVE_HEADER = 30


class Row(NamedTuple):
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


@dataclass
class Table:
    header: Sequence[str]
    rows: Callable[[], Iterator[Row]]
    separator: str = ""
    """Empty for a format with typed values, whose numbers therefore have a decimal point."""
    remarks: Sequence[str] = ()

    def __post_init__(self) -> None:
        if len(self.header) > MAX_COLUMNS:
            raise Invalid("the header", f"there are more than {MAX_COLUMNS:,} columns")


class Records(NamedTuple):
    """A file of OSDU records."""

    texts: Iterator[tuple[int, str]]
    """Each after its line, or its number in the array."""


def too_many_rows() -> Invalid:
    return Invalid("", f"the file has more than {MAX_ROWS:,} rows", "split it")


def too_large() -> Invalid:
    return Invalid("", f"unpacked, the file is larger than {MAX_BYTES // 1024**3} GiB", "split it")


def typed_rows(rows: Iterable[Sequence[Any]]) -> Iterator[Row]:
    return (Row(line, [cell_text(value) for value in values]) for line, values in enumerate(rows, 1))


def cell_text(value: Any) -> str | None:
    """A typed value as a CSV file would hold it. A float too large to have kept its digits gets an exponent."""
    if value is None or type(value) is str:
        return value
    if type(value) is float:
        return None if value != value else f"{value:.15g}" if value.is_integer() else repr(value)
    return value.isoformat() if isinstance(value, date) else str(value).lower()

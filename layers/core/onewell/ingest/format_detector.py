"""Finds how a file writes dates and numbers, as far as its own values prove it."""

from collections.abc import Sequence

from onewell.wells.columns import COORDINATES, OPTIONAL
from onewell.wells.dates import DateOrder, proven_order, short_year
from onewell.wells.layout import Layout
from onewell.wells.numbers import Mark, proven_mark

_BATCH = 2000
"""Rows are judged in batches, so that a value that many of them have is looked at once."""


class FormatDetector:
    """Is shown every row of a table, and then gives its order of dates, decimal marks and two-digit years."""

    def __init__(self, layout: Layout, separator: str) -> None:
        audit = [layout.columns[name] for name in ("__UPDATED_AT", "__CREATED_AT") if name in layout.columns]
        self._dates = [*audit, *(at for column, at in layout.columns.items() if OPTIONAL.get(column) == "date")]
        self._numbers = {column: at for column, at in layout.columns.items() if OPTIONAL.get(column) == "number"}
        self._unknown = layout.unknown if self._dates else []
        self._separator = separator
        self._rows: list[Sequence[str | None]] = []
        self._orders: set[DateOrder | None] = set()
        self._other_orders: set[DateOrder | None] = set()
        self._years: set[int | None] = set()
        self._marks: dict[str, set[Mark | None]] = {column: set() for column in self._numbers}

    def observe(self, cells: Sequence[str | None]) -> None:
        self._rows.append(cells)
        if len(self._rows) >= _BATCH:
            self._judge()

    def order(self) -> DateOrder | None:
        """Return the order of day and month that the date columns prove, or else the columns that are not read."""
        self._judge()
        proven = self._orders - {None} or self._other_orders - {None}
        return proven.pop() if len(proven) == 1 else None

    def short_years(self) -> list[int]:
        """Return the distinct two-digit years of the date columns."""
        self._judge()
        return sorted(year for year in self._years if year is not None)

    def marks(self) -> dict[str, Mark]:
        """Return each column's decimal mark: its own, or else that of the other numbers, or else of the coordinates."""
        self._judge()
        own = {column: {mark for mark in marks if mark} for column, marks in self._marks.items()}
        numbers = {mark for column in own.keys() - COORDINATES for mark in own[column]}
        coordinates = {mark for column in own.keys() & COORDINATES for mark in own[column]}
        usual: set[Mark] = {"."} if self._separator in (",", "") else set()
        settled = {column: marks or numbers or coordinates or usual for column, marks in own.items()}
        return {column: "both" if len(marks) > 1 else min(marks) for column, marks in settled.items() if marks}

    def _judge(self) -> None:
        dates = self._distinct(self._dates)
        self._orders.update(map(proven_order, dates))
        self._years.update(map(short_year, dates))
        if self._orders <= {None} and dates:
            self._other_orders.update(map(proven_order, self._distinct(self._unknown)))
        for column, index in self._numbers.items():
            marks = self._marks[column]
            # Once a mark is proven, only a value with the other one can add anything.
            other = "," if "." in marks else "." if "," in marks else ""
            marks.update(proven_mark(text) for text in self._distinct([index]) if other in text)
        self._rows = []

    def _distinct(self, indexes: Sequence[int]) -> set[str]:
        return {cell.strip() for cells in self._rows for index in indexes if (cell := cells[index])}

"""Reads a CSV file as numbered rows of text. A broken row costs that row alone."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from onewell.core.errors import Invalid
from onewell.ingest.readers.table import LINES_ABOVE_HEADER, ReadOptions, Row, Table
from onewell.ingest.readers.text import Text

_SEPARATORS = ",;\t|"
_NULL_MARKS = frozenset(["\\N", "\\\\N"])
_NULL = "\x00"
"""Stands for `\\N` while escapes are removed, which would otherwise turn it into `N`."""


def read_delimited(path: Path, options: ReadOptions) -> Table:
    """Read delimited text, finding its separator and its header."""
    file = _File(Text(path), options)
    return Table(file.header, file.rows, file.separator)


class _File:
    def __init__(self, text: Text, shape: ReadOptions) -> None:
        """The header is the line, among the first few, whose cells are most familiar."""
        self._lines, self._dialect = text.lines, shape.dialect
        top = [
            (number, line, *_split(line)) for number, line in islice(self._lines(), LINES_ABOVE_HEADER) if line.strip()
        ]
        top = [each for each in top if shape.header_line in (None, each[0])]
        if not top and not shape.header:
            raise Invalid("", "the file is empty")
        best = max(top, key=lambda each: shape.familiarity(each[3]), default=(0, "", ",", []))
        self._header_line, line, self.separator, self.header = best
        self._spaced = line.count(f"{self.separator} ") == line.count(self.separator) > 0
        # A value such as "Company" can look like a header, but not most of a row's values.
        if shape.header and 2 * shape.familiarity(self.header) <= shape.familiarity(shape.header):
            self._header_line, self.header, self._spaced = 0, list(shape.header), False
            self.separator = max(_SEPARATORS, key="".join(row[1] for row in top).count)
        self._named_width = max((n for n, cell in enumerate(self.header, 1) if cell.strip()), default=0)
        self._whole_null = re.compile(rf'(?<![^{self.separator}])(?<!\\.)("?)\\\\?N\1(?=[{self.separator}\r\n]|$)')

    def rows(self) -> Iterator[Row]:
        lines = _Lines(islice(self._lines(), self._header_line, None))
        reader = self._reader(lines)
        while True:
            lines.taken.clear()
            try:
                cells = next(reader)
                fault = self._miscount(cells)
            except StopIteration:
                return
            except csv.Error as error:
                cells = self._with_bare_quotes(lines.taken[0][1]) if len(lines.taken) == 1 else []
                fault = "" if cells else f"the row's quotes are broken, or a value is too long ({error})"
                reader = self._reader(lines)
            number, text = lines.taken[0]
            if fault:
                # An unclosed quote swallows the lines after it, which deserve their own try.
                lines.again.extendleft(reversed(lines.taken[1:]))
                yield Row(number, [text], fault)
            elif any(map(str.strip, cells)) and cells != self.header:
                yield Row(number, self._with_nulls(cells))

    def _reader(self, lines: Iterator[str]) -> Iterator[list[str]]:
        if self._dialect == "plain":
            return csv.reader(lines, delimiter=self.separator, strict=True, skipinitialspace=self._spaced)
        marked = (self._whole_null.sub(_NULL, line) for line in lines)
        return csv.reader(marked, delimiter=self.separator, strict=True, escapechar="\\")

    def _with_bare_quotes(self, line: str) -> list[str]:
        """Some regulators write `"STATE "A" 1"` without doubling the inner quotes. The field count confirms it."""
        doubled = re.sub(rf'(?<=[^{self.separator}])"(?=[^{self.separator}\r\n])', '""', line)
        try:
            cells = next(self._reader(iter([doubled])))
        except csv.Error:
            return []
        return cells if len(cells) == len(self.header) else []

    def _miscount(self, cells: list[str]) -> str:
        # A surplus field counts even when empty: a stray separator would shift values into the wrong columns.
        if self._named_width <= len(cells) <= len(self.header) or not any(map(str.strip, cells)):
            return ""
        return f"the row has {len(cells)} fields, and the header has {len(self.header)}"

    def _with_nulls(self, cells: list[str]) -> list[str | None]:
        padded = cells + [""] * (len(self.header) - len(cells))
        if self._dialect == "plain":
            return [None if not cell or cell in _NULL_MARKS else cell for cell in padded]
        return [None if cell == _NULL else cell for cell in padded]


class _Lines(Iterator[str]):
    """Remembers the lines of the current row, and can hand some out again."""

    def __init__(self, source: Iterator[tuple[int, str]]) -> None:
        self._source = source
        self.again: deque[tuple[int, str]] = deque()
        self.taken: list[tuple[int, str]] = []

    def __next__(self) -> str:
        line = self.again.popleft() if self.again else next(self._source)
        self.taken.append(line)
        return line[1]


def _split(line: str) -> tuple[str, list[str]]:
    line = line.rstrip("\r\n")
    try:
        separator = csv.Sniffer().sniff(line[:8192].replace('"', "").replace("'", ""), _SEPARATORS).delimiter
    except csv.Error:
        separator = ","  # A line with one cell has none.
    try:
        return separator, next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return separator, []

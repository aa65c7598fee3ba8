"""Reads a CSV file as numbered rows of text. A broken row costs that row alone."""

import csv
import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from onewell.ingest.readers.body import Body
from onewell.ingest.readers.header import preview, texts
from onewell.ingest.readers.separator import Division, divide, split_line
from onewell.ingest.readers.table import ReadOptions, Row, Table
from onewell.ingest.readers.text import Line, Text

_NULL_MARKS = frozenset(["", "\\N", "\\\\N"])
_NULL = "\x00"
"""Stands for `\\N` while escapes are removed, which would otherwise turn it into `N`."""


def read_delimited(path: Path, options: ReadOptions) -> Table:
    """Read delimited text, finding its separator and its header."""
    division = divide(text := Text(path), options)
    header, top = division.header, division.top
    body = Body(header, top, options)
    rows = _File(text, division, body, options).rows
    return Table(texts(header), rows, division.separator, body.remarks, preview(top, header))


class _File:
    """Reads the rows under a header."""

    def __init__(self, text: Text, division: Division, body: Body, options: ReadOptions) -> None:
        self._text, self._body, self._dialect = text, body, options.dialect
        self._separator, self._spaced = division.separator, division.is_spaced
        self._skipped, self._width = division.last_header_line, len(division.header.cells)
        named = (number for number, cell in enumerate(texts(division.header), 1) if cell.strip())
        self._named_width = max(named, default=self._width)
        mark = re.escape(self._separator)
        self._whole_null = re.compile(rf'(?<![^{mark}])(?<!\\.)("?)\\\\?N\1(?=[{mark}\r\n]|$)')
        self._bare_quote = re.compile(rf'(?<=[^{mark}])"(?=[^{mark}\r\n])')

    def rows(self) -> Iterator[Row]:
        return self._body.rows(self._all_rows(), self._parts)

    def _parts(self, row: Row) -> Row:
        return split_line(row.line, row.cells[0] or "", self._separator) if row.fault else row

    def _all_rows(self) -> Iterator[Row]:
        lines = _Lines(islice(self._text.lines(), self._skipped, None))
        reader, taken = self._reader(lines), lines.taken
        width, is_plain = self._width, self._dialect == "plain"
        while True:
            taken.clear()
            try:
                cells = next(reader)
                number, text = taken[-1]
                if is_plain and len(cells) == width and len(taken) == 1 and cells[0].strip() and "\\" not in text:
                    yield Row(number, [cell or None for cell in cells])  # Nearly every row, so it skips the checks.
                    continue
                fault = self._miscount(cells) or (self._stray_quote(taken) if len(taken) > 1 else "")
            except StopIteration:
                return
            except csv.Error as error:
                cells = self._with_bare_quotes(taken[0][1]) if len(taken) == 1 else []
                fault = "" if cells else f"the row's quotes are broken, or a value is too long ({error})"
                reader = self._reader(lines)
            number, text = taken[0]
            if fault:
                # An unclosed quote swallows the lines after it, which deserve their own try.
                lines.again.extendleft(reversed(taken[1:]))
                yield Row(number, [text], fault)
            else:
                yield Row(number, self._with_nulls(cells) if any(map(str.strip, cells)) else ())

    def _reader(self, lines: Iterator[str]) -> Iterator[list[str]]:
        if self._dialect == "plain":
            return csv.reader(lines, delimiter=self._separator, strict=True, skipinitialspace=self._spaced)
        marked = (self._whole_null.sub(_NULL, line) for line in lines)
        return csv.reader(marked, delimiter=self._separator, strict=True, escapechar="\\")

    def _stray_quote(self, lines: Sequence[Line]) -> str:
        """Tell two stray quotes from a value of several lines: the lines between them are whole rows."""
        first, *others = (split_line(*line, self._separator) for line in lines)
        if '"' in lines[0][1] and len(first.cells) >= self._named_width and any(map(self._body.fits, others)):
            return f"a quote opens a value that would take in the rows down to line {lines[-1][0]}; remove it"
        return ""

    def _with_bare_quotes(self, line: str) -> list[str]:
        """Read `"STATE "A" 1"`, whose inner quotes some regulators do not double, if the field count confirms it."""
        try:
            cells = next(self._reader(iter([self._bare_quote.sub('""', line)])))
        except csv.Error:
            return []
        return cells if len(cells) == self._width else []

    def _miscount(self, cells: list[str]) -> str:
        # A surplus field counts even when empty: a stray separator would shift values into the wrong columns.
        if self._named_width <= len(cells) <= self._width or not any(map(str.strip, cells)):
            return ""
        return f"the row has {len(cells)} fields, and the header has {self._width}"

    def _with_nulls(self, cells: list[str]) -> list[str | None]:
        cells += [""] * (self._width - len(cells))
        if self._dialect == "plain":
            return [None if cell in _NULL_MARKS else cell for cell in cells]
        return [None if cell == _NULL else cell for cell in cells]


class _Lines(Iterator[str]):
    """Remembers the lines of the current row, and can hand some out again."""

    def __init__(self, source: Iterator[Line]) -> None:
        self._source = source
        self.again: deque[Line] = deque()
        self.taken: list[Line] = []

    def __next__(self) -> str:
        line = self.again.popleft() if self.again else next(self._source)
        self.taken.append(line)
        return line[1]

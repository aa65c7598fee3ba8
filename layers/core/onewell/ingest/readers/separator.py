"""Finds the separator of a CSV file, and with it the header, from the file's first lines."""

import csv
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from onewell.ingest.readers.header import NO_HEADER, TOP_ROWS, filled, find_header, texts
from onewell.ingest.readers.table import EmptyFile, ReadOptions, Row
from onewell.ingest.readers.text import Line, Text

_SEPARATORS = ",;\t|^~"
_TOP_CHARACTERS = 1024 * 1024


class Division(NamedTuple):
    """A file's first rows and its header, as one separator divides them."""

    separator: str
    top: list[Row]
    header: Row
    last_header_line: int
    is_spaced: bool = False
    """Whether a space follows each separator."""


def divide(text: Text, options: ReadOptions) -> Division:
    """Choose the separator that gives the most familiar header, and then the most rows of the header's width."""

    def merit(division: Division) -> tuple[int, int, int]:
        width, known = len(division.header.cells), options.familiarity(texts(division.header))
        alike = sum(len(row.cells) == width for row in division.top if row.line >= division.header.line)
        # An undivided line counts only if it is a name as a whole, in a file whose values may hold commas.
        is_divided = width > 1 or (known and not set(_SEPARATORS) & set(texts(division.header)[0]))
        return known if is_divided else -1, alike + bool(division.header.line), width

    lines = _first_lines(text, TOP_ROWS + (options.header_line or 0))
    content = "".join(line for _, line in lines)
    tops = {each: _top_rows(lines, each) for each in _SEPARATORS if each == "," or each in content}
    if not all(tops.values()):
        if not options.header:
            raise EmptyFile
        return Division(",", [], Row(NO_HEADER, options.header), NO_HEADER)
    divisions = []
    for separator, ends in tops.items():
        top = [row for row, _ in ends]
        header = find_header(top, options)
        last = next((end for row, end in ends if row.line == header.line), NO_HEADER)
        line = dict(lines).get(header.line, "")
        divisions.append(
            Division(separator, top, header, last, line.count(f"{separator} ") == line.count(separator) > 0)
        )
    best = max(divisions, key=merit)
    if not options.header:
        return _with_closing_separator(best)
    if options.header_line:
        return best._replace(header=Row(best.header.line, options.header))
    # A value such as "Company" can look like a header, but not most of a row's values.
    if 2 * options.familiarity(texts(best.header)) > options.familiarity(options.header):
        return best
    best = max(divisions, key=lambda each: content.count(each.separator))
    return best._replace(header=Row(NO_HEADER, options.header), last_header_line=NO_HEADER, is_spaced=False)


def _with_closing_separator(division: Division) -> Division:
    """Give the header a blank last column if, unlike it, nearly all rows end with a separator."""
    header = division.header
    below = [texts(row) for row in division.top if row.line > header.line and len(row.cells) > 1]
    closed = sum(len(cells) == len(header.cells) + 1 and not cells[-1].strip() for cells in below)
    if closed < 2 or 10 * closed < 9 * len(below):
        return division
    return division._replace(header=header._replace(cells=[*header.cells, ""]))


def _first_lines(text: Text, count: int) -> list[Line]:
    lines: list[Line] = []
    size, left = 0, count
    for number, line in text.lines():
        size += len(line)
        if line.strip() or (lines and number < 10 * count):
            lines.append((number, line))
            left -= bool(line.strip())
        if not left or (size > _TOP_CHARACTERS * count / TOP_ROWS and count - left > 2):
            break
    return lines


def _top_rows(lines: Sequence[Line], separator: str) -> list[tuple[Row, int]]:
    """Split a file's first lines into rows that are not blank, each with its last line."""
    rows, at = [], 0
    while at < len(lines):
        rest = (line for _, line in islice(lines, at, None))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            row, taken = Row(lines[at][0], next(reader)), reader.line_num
        except csv.Error:
            row, taken = split_line(*lines[at], separator), 1
        if taken > 1 and sum(line.count(separator) for _, line in lines[at : at + taken]) >= 2 * len(row.cells) - 2 > 0:
            row, taken = split_line(*lines[at], separator), 1  # Stray quotes have joined whole rows.
        at += taken
        if filled(row):
            rows.append((row, lines[at - 1][0]))
    return rows


def split_line(number: int, line: str, separator: str) -> Row:
    """Split one line, taking quotes as text if they do not pair up."""
    line = line.rstrip("\r\n")
    if line.count('"') % 2 or len(line) > csv.field_size_limit():
        return Row(number, line.split(separator))
    return Row(number, next(csv.reader([line], delimiter=separator, skipinitialspace=True), []))

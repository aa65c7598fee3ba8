"""Finds the header among the first rows of a CSV file or a sheet, by their shape and their words."""

import re
from collections.abc import Callable, Sequence
from itertools import dropwhile, takewhile
from statistics import median_high

from onewell.ingest.readers.table import FirstLine, Preview, ReadOptions, Row, UnclearTable
from onewell.wells.source_document import MAX_COLUMNS

TOP_ROWS = 100
"""The header is looked for in this many rows."""
NO_HEADER = 0

is_value = re.compile(r"\W*+\d[\W\d]*+(?:[eET][\W\d]++Z?)?|(?=(?:\D*+\d){9})\d(?:[\W\d]*+[A-Z]){1,3}[\W\d]*").fullmatch
"""Matches a number, a date, an API number or a UWI, which a column is seldom called."""

_is_id_or_degrees = re.compile(r"(\d-?){10,14}|-?\d+\.\d{3,}").fullmatch
_PREVIEW_ROWS, _PREVIEW_CELLS, _PREVIEW_CHARACTERS = 40, 12, 80

type Familiarity = Callable[[Sequence[str]], int]


def texts(row: Row) -> list[str]:
    """Return a row's cells, with NULL as an empty string."""
    return [cell or "" for cell in row.cells]


def filled(row: Row) -> list[str]:
    """Return a row's cells that are not blank, trimmed."""
    return [text for cell in row.cells if cell and (text := cell.strip())]


def find_header(top: Sequence[Row], options: ReadOptions) -> Row:
    """Return the header among a file's first rows, none of them blank. If it has none, a blank one on line 0."""
    if options.header_line:
        if chosen := next((row for row in top if row.line == options.header_line), None):
            return chosen
        problem = f"line {options.header_line} is blank, or past the end of the file"
        raise UnclearTable("--header-line", problem, "", {"firstLines": _first_lines(top, len(top))})
    first = _first_wide(top)
    found = None if options.header_line == NO_HEADER else _likeliest(top, first, options.familiarity)
    return _with_group_names(found, top) if found else Row(NO_HEADER, [""] * len(top[first].cells))


def preview(top: Sequence[Row], header: Row) -> Preview:
    """Describe a file's first rows, down to well below the header, for a user who may choose another."""
    above = sum(row.line <= header.line for row in top)
    return {"headerLine": header.line, "firstLines": _first_lines(top, above + 6)}


def _first_lines(top: Sequence[Row], count: int) -> list[FirstLine]:
    return [
        {"line": row.line, "cells": [text[:_PREVIEW_CHARACTERS] for text in texts(row)[:_PREVIEW_CELLS]]}
        for row in top[:count][-_PREVIEW_ROWS:]
    ]


def _first_wide(top: Sequence[Row]) -> int:
    """Return the index of the first row that is about as full as the table's, and so is no title."""
    counts = [len(filled(row)) for row in top]
    # A row has a vote for each cell, and a title's lone cells have none, so that it cannot outvote a short table.
    voters = list(dropwhile(lambda count: count == 1, counts)) if sum(count > 2 for count in counts) > 1 else counts
    usual = median_high(count for count in voters for _ in range(min(count, MAX_COLUMNS)))
    wide = [at for at, count in enumerate(counts) if 4 * count >= 3 * usual]
    return next(at for at in wide if at == wide[-1] or not _is_title(top[at], top[at + 1]))


def _is_title(row: Row, following: Row) -> bool:
    """Tell whether a row stands apart above a fuller row of names."""
    return following.line > row.line + 1 and _is_names(following) and len(filled(following)) > len(filled(row))


def _likeliest(top: Sequence[Row], first: int, familiarity: Familiarity) -> Row | None:
    """Choose the row with the most familiar names or, if names do not tell, the one that heads the full rows."""
    scores = {
        at: familiarity(texts(row))
        for at, row in enumerate(top)
        if (_is_names(row) or (at <= first + 1 and not _is_data(top, at))) and (at >= first or _heads_next(top, at))
    }
    best = max(scores, key=lambda at: (scores[at], at == first), default=first)
    if scores.get(best, 0) >= 2 and (best <= first or _is_names(top[best]) or first not in scores):
        return top[best]
    if first in scores:
        # Of a few rows of names above the values, one is the header. In a table of words, the first row is.
        names = list(takewhile(_is_names, top[first:]))
        if not (1 < len(names) <= 3 and first + len(names) < len(top)):
            return top[first]
        stacked = range(first, first + len(names))
        in_order = reversed(stacked) if len(filled(top[first])) == 1 else stacked  # A lone word may be a title.
        return top[max(in_order, key=lambda at: (scores[at], len(filled(top[at]))))]
    # The full rows are values, so the header is a narrower row right above values, if there is one.
    narrow = [at for at in scores if at < first and not _is_names(top[at + 1])]
    return next((top[at] for at in reversed(narrow) if scores[at] or len(filled(top[at])) > 1), None)


def _is_names(row: Row) -> bool:
    """Tell whether a row has only words."""
    return not any(map(is_value, filled(row)))


def _heads_next(top: Sequence[Row], at: int) -> bool:
    """Tell a narrow header from a line of a title, such as `Operator:,Acme`."""
    row, following = top[at : at + 2]
    return len(row.cells) == len(following.cells) and not (filled(row)[0].endswith(":") or _is_title(row, following))


def _is_data(top: Sequence[Row], at: int) -> bool:
    """Tell whether a row is data: it has a value that no column is called, or words only where the next row has."""
    if any(map(_is_id_or_degrees, filled(top[at]))):
        return True
    below = texts(top[at + 1]) if at + 1 < len(top) else []
    pairs = zip(texts(top[at]), below, strict=False)
    return not any(upper.strip() and not is_value(upper) and is_value(lower) for upper, lower in pairs)


def _with_group_names(header: Row, top: Sequence[Row]) -> Row:
    """Complete blank and repeated names from the row above, as in `Surface` and `Bottom` over two of `Latitude`."""
    above = next((row for row in top if row.line == header.line - 1), None)
    if not above or len(filled(above)) < 2 or not _is_names(above):
        return header
    names, group, completed = texts(header), "", []
    for name, label in zip(names, texts(above) + [""] * len(names), strict=False):
        group = label.strip() or group
        completed.append(label if not name.strip() else f"{group} {name}".strip() if names.count(name) > 1 else name)
    return header._replace(cells=completed)

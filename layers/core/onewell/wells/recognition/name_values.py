"""Finds the wells' names by their values, in a list whose headers give none."""

import re

from onewell.wells.recognition.draft import Draft
from onewell.wells.recognition.values import Column

_WORDS = r"[^\W\d_]{3}(?:[^\W\d_]|[ .'&-]){0,40}"
_NAME = re.compile(
    rf"{_WORDS}[ #-][0-9]{{1,3}}(-[0-9]{{1,3}})?[A-Za-z]{{0,2}}|[0-9]{{1,3}}-[0-9]{{1,3}}[A-Z]{{0,2}} {_WORDS}"
)
"""`Aster 12-3H`, or `12-3H Aster`. The number of a street address has no dash."""
_FEWEST_STEMS = 3
"""Blocks, licences and samples are numbered under one or two words, and wells under many."""


def find_names_by_values(draft: Draft) -> None:
    """Take for the name the one column, under a header that says nothing, whose values are like wells' names."""
    if "WELL_NAME" in {*draft.columns, *draft.settled}:
        return
    found = [
        index
        for index, header in enumerate(draft.headers)
        if draft.is_free(index) and header.words <= {"well", "wellbore"} and _holds_names(draft.samples[index])
    ]
    if len(found) == 1:
        draft.take("WELL_NAME", found[0], "its values")


def _holds_names(column: Column) -> bool:
    if len(column.filled) < 0.9 * len(column.cells) or column.variety < 0.9 or column.share(_NAME.fullmatch) < 0.7:
        return False
    stems = {match[0].casefold() for value in column.values if (match := re.search(r"[^\W\d_]{3,}", value))}
    return len(stems) >= _FEWEST_STEMS

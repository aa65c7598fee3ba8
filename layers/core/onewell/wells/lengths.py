"""Parses lengths and their units, and says in which unit a row's lengths are."""

import re
from typing import Literal, cast

from onewell.core.json import Json
from onewell.wells.numbers import Mark, parse_number
from onewell.wells.source_document import Source

type Unit = Literal["feet", "metres"]

METRES_IN_A_FOOT = 0.3048
UNITS = "units"
"""The key, in a parsed row, of the unit that the file states for each length."""
USUAL_UNIT = "usualUnit"
"""The key, in a parsed row, of the unit that is usual in the file's country, where that is not feet."""

UNIT_WORDS: dict[str, Unit] = {
    **dict.fromkeys(["ft", "f", "feet", "foot", "ftus", "usft", "pies", "pes", "imperial", "'"], "feet"),
    **dict.fromkeys(["m", "mts", "metre", "metres", "meter", "meters", "metros", "metric"], "metres"),
}
_WITH_UNIT = re.compile(r"(.*[0-9]) ?([a-z]+|')\.?")


def unit_named(text: str) -> Unit | None:
    """Read a cell that names a unit, such as `m` or `(ft)`."""
    return UNIT_WORDS.get(text.strip(" ()[].").lower())


def parse_length(text: str, mark: Mark | None) -> tuple[int | float, Unit | None]:
    """Read a number, and the unit that follows it if there is one."""
    if not text[-1:].isdigit() and (match := _WITH_UNIT.fullmatch(text[:50].lower())) and match[2] in UNIT_WORDS:
        return parse_number(match[1], mark), UNIT_WORDS[match[2]]
    return parse_number(text, mark), None


def unit_of(parsed: Json, column: str, source: Source) -> Unit:
    """Return the unit that the file states, or else the source document's, or else the country's."""
    if stated := parsed.get(UNITS, {}).get(column):
        return cast("Unit", stated)
    declared = source.declared
    return declared.depth_unit if "depth_unit" in declared.model_fields_set else parsed.get(USUAL_UNIT, "feet")

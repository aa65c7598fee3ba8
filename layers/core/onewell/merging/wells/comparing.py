"""Says whether two statements agree, within the tolerance of their fact, and which is the more precise."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from typing import Any

from onewell.core.paths import parse_path, value_at
from onewell.core.text import alphanumeric
from onewell.merging.wells.statements import Statement
from onewell.osdu.comparison import comparable
from onewell.wells.codes import trajectory_code
from onewell.wells.companies import company_key
from onewell.wells.facts import Fact
from onewell.wells.lengths import METRES_IN_A_FOOT
from onewell.wells.plausibility import metres_between, position_in
from onewell.wells.statuses import STANDARD_STATUS, VAGUE_STATUSES, status_key

_METRES_APART = 100
"""A forgotten datum shift moves a well by less than this in most of North America."""
_FEET_APART = 3
_SHARE_APART = 0.002
_DAYS_APART = 1
_MOST_DECIMALS = 5
"""Of a degree, this is about a metre. Further digits are seldom measured."""

_OPERATORS = ("CURRENT_OPERATOR", "PREVIOUS_OPERATOR")
_VAGUE_FIELDS = ("wildcat", "undesignated", "unnamed")
_RUNS = re.compile(r"[^\W\d_]+|[1-9][0-9]*|0+(?![0-9])")
_ISO_DAY = re.compile(r"[12][0-9]{3}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])")
_AS_GIVEN = parse_path("AsIngestedCoordinates.features[0].geometry.coordinates")


def value_of(fact: Fact, statement: Statement) -> Any:
    """Return the value that a statement gives: a name with its number, or a pair of coordinates."""
    if fact.attribute.unit == "degrees":
        return position_in(statement.columns, fact.column.partition("_")[0]) or statement.form
    if fact.column == "WELL_NAME" and statement.form is not None:
        return statement.form
    return statement.columns.get(fact.column, statement.form)


def agree(fact: Fact, one: Statement, other: Statement) -> bool:
    """Tell whether two statements say the same, though perhaps not in the same way."""
    if STANDARD_STATUS in one.columns and STANDARD_STATUS in other.columns:
        return bool(one.columns[STANDARD_STATUS] == other.columns[STANDARD_STATUS])
    return values_agree(fact, value_of(fact, one), value_of(fact, other))


def values_agree(fact: Fact, one: Any, other: Any) -> bool:
    if one == other:
        return True
    if type(one) is type(other) is tuple:
        return metres_between(one, other) <= _METRES_APART
    if _is_number(one) and _is_number(other):
        slack = max(_SHARE_APART * max(abs(one), abs(other)), _FEET_APART * (fact.attribute.unit == "ft"))
        return bool(abs(one - other) <= slack)
    if not type(one) is type(other) is str:
        return comparable(one) == comparable(other)
    if fact.attribute.type == "date" and _ISO_DAY.fullmatch(one) and _ISO_DAY.fullmatch(other):
        return abs(day_number(one) - day_number(other)) <= _DAYS_APART
    return bool(_text_key(fact.column, one) == _text_key(fact.column, other))


def is_vague(fact: Fact, statement: Statement) -> bool:
    """Tell whether a value, though real, says next to nothing: a confidential status, or a wildcat for a field."""
    if fact.column == "FIELD":
        return alphanumeric(str(statement.columns.get("FIELD"))).startswith(_VAGUE_FIELDS)
    return statement.columns.get(STANDARD_STATUS) in VAGUE_STATUSES


def precision(fact: Fact, statement: Statement, value: Any, among: Sequence[Any]) -> tuple[bool, int]:
    """Rank how much a statement with this value says. It means something only beside the fact's other values."""
    says_much = bool(statement.columns) and not is_vague(fact, statement)
    if fact.column == "STATUS":
        return says_much, STANDARD_STATUS in statement.columns
    if type(value) is tuple:
        given = value_at(statement.form, _AS_GIVEN)
        in_degrees = type(given) is list and given and all(_is_number(each) and abs(each) <= 180 for each in given)
        return says_much, min(_MOST_DECIMALS, max(map(_decimals, given if in_degrees else value)))
    if _is_number(value):
        if fact.attribute.unit != "ft":
            return says_much, _decimals(value)
        return says_much, min(_decimals(value), _decimals(round(value * METRES_IN_A_FOOT, 3)))
    if type(value) is not str:
        return says_much, 0
    if fact.attribute.type == "date":
        return says_much, -value.endswith("-01") - value.endswith("-01-01")
    own = _run_set(value)
    return says_much, -any(own < _run_set(each) for each in among if type(each) is str)


def day_number(day: str) -> int:
    """Count the days to an ISO date. The 31st of a short month runs over into the next."""
    return date(int(day[:4]), int(day[5:7]), 1).toordinal() + int(day[8:10]) - 1


@lru_cache(maxsize=4096)
def _text_key(column: str, text: str) -> Any:
    if column in _OPERATORS:
        return company_key(text)
    if column == "STATUS":
        return status_key(text)
    if column == "HOLE_DIRECTION" and (code := trajectory_code(text)):
        return code
    if column == "WELL_NAME":
        # Some lists put the number first, but 1-34 is not 34-1.
        return sorted(_runs(text), key=str.isdigit)
    return "".join(_runs(text)) if text[:1].isalpha() else _runs(text) or text


@lru_cache(maxsize=4096)
def _runs(text: str) -> tuple[str, ...]:
    return tuple(_RUNS.findall(unicodedata.normalize("NFKC", text).casefold()))


@lru_cache(maxsize=4096)
def _run_set(text: str) -> frozenset[str]:
    return frozenset(_runs(text))


def _decimals(number: float) -> int:
    """Count a number's decimal places. Each trailing zero of a whole number counts as one less."""
    whole, _, fraction = f"{number:.8f}".rstrip("0").partition(".")
    return len(fraction) or len(whole.rstrip("0")) - len(whole)


def _is_number(value: Any) -> bool:
    return type(value) is int or type(value) is float

"""Judges by a sample of a column's values whether it can be an attribute."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property

from onewell.core.errors import Invalid
from onewell.wells.attribute_definition import Attribute
from onewell.wells.counties import counties_named
from onewell.wells.countries import custom_of_state
from onewell.wells.dates import is_date
from onewell.wells.datums import is_datum_of_heights, names_a_datum
from onewell.wells.lengths import parse_length
from onewell.wells.north_sea import dutch_name
from onewell.wells.numbers import parse_boolean, proven_mark
from onewell.wells.placeholders import is_placeholder

_MOST_VALUES = 100
_NUMBER = re.compile(r"[-+]?[0-9]*[.,]?[0-9]+")
_SMALL_NUMBER = re.compile(r"[0-9]{1,7}(\.[0-9]*)?")
_CODE = re.compile(r"[A-Z]{0,3}-?[0-9][0-9A-Z.]{0,9}")
_WELL_NUMBER = re.compile(r"#? ?(?:[A-Za-z]{0,4}[ -]?[0-9]+[A-Za-z]{0,4}[ ./-]?){1,4}[A-Za-z]{0,3}")
_WELL_NAME = re.compile(r"[A-Za-z]{3}.*\d|\d/\d+.?-")
_COMPANY = re.compile(
    r"\b(llc|l\.l\.c|inc|corp|corporation|co|company|ltd|limited|lp|llp|ulc|plc|pty|as|asa|s\.?a|b\.?v|gmbh|oil|gas"
    r"|petroleum|energy|resources|operating|exploration|production|partners)\b",
    re.IGNORECASE,
)
_NOT_A_COMPANY = re.compile(r"#|\d|\b(wells?|field|pool|shows?|unit)\b|^(oil|gas)\W+(and\W+)?\w+$", re.IGNORECASE)
_STATUS = re.compile(
    r"activ|ativo|plug|aband|produ[ct]|shut|drill|dry|suspen|inje|complet(?!eness)|cancel|permit|orphan|idle|flow|pump|junk"
    r"|expir|cerrad|fechad|tapon|operando|extracci|parado|decommis|aban\b|^(pa|p ?& ?a|ta|si|pr|ac|abd|susp|d ?& ?a)\b",
    re.IGNORECASE,
)
_DIRECTION = re.compile(r"(vertical|horizontal|directional|deviated|slant|straight)( well| hole)?|[vhd]", re.IGNORECASE)
_WHOLE_DIRECTION = re.compile("vertical|horizontal|directional|deviated", re.IGNORECASE)


class Column:
    """A sample of one column's values."""

    def __init__(self, cells: Sequence[str]) -> None:
        self.cells = cells
        """Trimmed, and one for each row of the sample."""

    @cached_property
    def filled(self) -> list[str]:
        """The values that are neither empty nor a placeholder."""
        blanks = {cell for cell in set(self.cells) if not cell[-1:].isdigit() and is_placeholder(cell)}
        return [cell for cell in self.cells if cell not in blanks]

    @cached_property
    def values(self) -> list[str]:
        """Some of those, spread over the sample."""
        return spread(self.filled, _MOST_VALUES)

    @property
    def variety(self) -> float:
        """The share of the values that are distinct."""
        return len(set(self.filled)) / max(len(self.filled), 1)

    @cached_property
    def lengths(self) -> list[float]:
        """Each row's value as a number, or 0."""
        marks = {proven_mark(value) for value in self.values}
        numbers = dict.fromkeys(self.cells, 0.0)
        for cell in numbers:
            with suppress(Invalid):
                numbers[cell] = parse_length(cell, "," if "," in marks else ".")[0]
        return [numbers[cell] for cell in self.cells]

    def share(self, test: Callable[[str], object]) -> float:
        """Return the share of the values that pass a test, which may raise `Invalid` to fail one."""
        return share(self.values, test)

    @cached_property
    def is_numeric(self) -> bool:
        return self.share(_NUMBER.fullmatch) >= 0.9

    @property
    def has_well_numbers(self) -> bool:
        """Whether the values are like `1`, `12-3H` and `C-67`, with no lease before them."""
        return self.share(lambda value: len(value) < 14 and _WELL_NUMBER.fullmatch(value)) >= 0.7


def spread[T](items: Sequence[T], most: int) -> list[T]:
    """Pick at most so many items, at even steps."""
    return list(items[:: -(-len(items) // most) or 1])


def share[T](items: Iterable[T], test: Callable[[T], object]) -> float:
    """Return the share of items that pass a test, which may raise `Invalid` to fail one. Of none, it is 0."""
    passed = count = 0
    for item in items:
        count += 1
        with suppress(Invalid):
            passed += bool(test(item))
    return passed / max(count, 1)


def objection(attribute: Attribute, column: Column, *, is_own_name: bool) -> str:
    """Say why the values show that a column is not the attribute that its header suggests, or return ""."""
    if not column.values:
        return ""
    match attribute.type:
        case "date":
            return "" if column.share(is_date) >= 0.3 else "its values are not dates"
        case "boolean":
            return (
                ""
                if column.share(lambda text: parse_boolean(text) in (0, 1)) >= 0.3
                else "its values are not yes or no"
            )
        case "number":
            return _number_objection(attribute, column)
    match attribute.column:
        case "DATUM" if not column.share(names_a_datum) and (
            column.is_numeric or column.share(is_datum_of_heights) or column.share(is_date) > 0.5
        ):
            return "its values are not coordinate systems"
        case "STATE" if column.share(_STATUS.search) > 0.5 > column.share(custom_of_state):
            return "its values are statuses"
        case "CURRENT_OPERATOR" | "PREVIOUS_OPERATOR" if column.share(_CODE.fullmatch) >= 0.9:
            return "its values are codes, not names"
        case "STATE" | "COUNTY" | "COUNTRY" | "FIELD" | "BASIN" if column.is_numeric or (
            attribute.column == "COUNTRY" and max(map(len, column.values)) == 1
        ):
            return "its values are codes, not names"
        case "LEASE_NAME" | "FORMER_WELL_NAME" if column.is_numeric and not is_own_name:
            return "its values are numbers, not names"
        case "STATUS" | "LICENCE_NUMBER" if not column.is_numeric and column.share(is_date) > 0.5:
            return "its values are dates"
        case "LICENCE_NUMBER" if len(column.filled) > 20 and column.variety < 0.3 and not is_own_name:
            return "many wells share each value, so it is not a well's own licence"
    return ""


def holds_only(column: Column, attribute: str) -> bool:
    """Tell whether the values show a column to be an attribute, though its header does not."""
    if attribute == "CURRENT_OPERATOR":
        return column.share(_is_company) >= 0.7
    return column.share(_STATUS.search if attribute == "STATUS" else _WHOLE_DIRECTION.match) >= 0.7


def _is_company(text: str) -> bool:
    """Tell a company from a well that is named after one, which has a number."""
    return len(text) < 70 and " " in text and bool(_COMPANY.search(text)) and not _NOT_A_COMPANY.search(text)


def confirms(attribute: Attribute, column: Column) -> bool:
    """Tell whether the values alone are evidence for an attribute that the header only hints at."""
    if attribute.type == "date":
        return column.share(is_date) >= 0.8 and not column.share(_SMALL_NUMBER.fullmatch)
    test = _EVIDENCE.get(attribute.column)
    return bool(test and column.values and test(column))


def _number_objection(attribute: Attribute, column: Column) -> str:
    if column.share(lambda text: parse_length(text, ".")) < 0.3:
        return "its values are not numbers"
    least, most = attribute.plausible or (float("-inf"), float("inf"))
    numbers = [number for number in column.lengths if number and not -10_000 < number <= -999]
    return "its values are out of range" if numbers and share(numbers, lambda n: least <= n <= most) < 0.3 else ""


_EVIDENCE: dict[str, Callable[[Column], bool]] = {
    "WELL_NAME": lambda column: column.variety > 0.5 and column.share(_WELL_NAME.search) > 0.7,
    "WELL_NUMBER": lambda column: column.has_well_numbers,
    "CURRENT_OPERATOR": lambda column: column.share(_is_company) >= 0.5,
    "STATUS": lambda column: column.share(_STATUS.search) >= 0.6 > column.share(custom_of_state),
    "STATE": lambda column: column.share(custom_of_state) >= 0.8,
    "COUNTY": lambda column: column.share(counties_named) >= 0.8,
    "SECTION": lambda column: column.share(lambda text: text.isdecimal() and len(text) < 3 and int(text) <= 36) >= 0.9,
    "HOLE_DIRECTION": lambda column: column.share(_DIRECTION.fullmatch) >= 0.8,
    "WELL_TYPE": lambda column: (
        column.share(re.compile(r"oil|gas|inj|disposal|dry|explor|develop", re.I).search) >= 0.5
    ),
    "DATUM": lambda column: column.share(names_a_datum) >= 0.5,
    "NLOG_CODE": lambda column: column.share(lambda text: re.match(r"[A-Z]\w\w-", text) and dutch_name(text)) >= 0.8,
    "RANGE": lambda column: column.share(re.compile(r"\d{1,3}(\.\d)? ?[EW]?").fullmatch) >= 0.9,
    "LICENCE_NUMBER": lambda column: column.share(re.compile(r"\d{3}").search) >= 0.8,
}

"""Parses numbers with either decimal mark, and booleans."""

import math
import re
from typing import Literal

from onewell.core.errors import Invalid

Mark = Literal[".", ",", "both"]
"""A decimal mark. In a column that has both, 20.415 cannot be read."""

_BOOLEANS = {
    **dict.fromkeys(["true", "t", "yes", "y", "1"], True),
    **dict.fromkeys(["false", "f", "no", "n", "0"], False),
}
_SPACED = re.compile(r"(?<=\d)[ \u00a0\u202f'\u2019](?=\d{3}(?!\d))")
_NEGATIVE = re.compile(r"\((.+)\)|(.+)-")
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}", re.ASCII)
_READINGS: dict[Mark, re.Pattern[str]] = {
    ".": re.compile(r"[+-]?((\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?|\.\d+)([eE][+-]?\d{1,3})?", re.ASCII),
    ",": re.compile(r"[+-]?((\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?|,\d+)([eE][+-]?\d{1,3})?", re.ASCII),
}


def proven_mark(text: str) -> Mark | None:
    """Return the decimal mark that a value such as 48,7189 proves."""
    marks = [mark for mark, reading in _READINGS.items() if reading.fullmatch(text)]
    return marks[0] if len(marks) == 1 else None


def parse_number(text: str, mark: Mark | None, *, is_coordinate: bool = False) -> int | float:
    """Read a number. `mark` is its column's decimal mark, which settles values such as 2,500."""
    if text[-1:] in ")-" and (negative := _NEGATIVE.fullmatch(text)):
        text = f"-{negative[1] or negative[2]}"
    if not text.isascii() or " " in text or "'" in text:
        text = _SPACED.sub("", text).replace("\u2212", "-").removesuffix("°" * is_coordinate)
    if either := _EITHER.fullmatch(text):
        if is_coordinate or (mark is None and either[1] == "."):
            mark = "." if either[1] == "." else ","
        elif mark in (None, "both"):
            sign = "comma" if either[1] == "," else "point"
            raise Invalid("", f"the {sign} could be a decimal mark or a thousands separator", "remove separators")
    elif _READINGS["."].fullmatch(text):
        mark = "."
    elif _READINGS[","].fullmatch(text):
        mark = ","
    else:
        raise Invalid("", "not a number")
    number = float(text.replace(",", "") if mark == "." else text.replace(".", "").replace(",", "."))
    if not math.isfinite(number):
        raise Invalid("", "the number is too large")
    return tidy(number)


def tidy(number: float) -> int | float:
    """Make a whole number an int, so that 2512.0 and 2512 are stored alike."""
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def parse_boolean(text: str) -> bool:
    """Read true or false in their usual spellings."""
    if (value := _BOOLEANS.get(text.strip().lower())) is None:
        raise Invalid("", "not a boolean", "write true or false")
    return value

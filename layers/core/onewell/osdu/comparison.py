"""Turns a value into the text by which match rules and merge rules compare it."""

from decimal import Decimal
from typing import Any

from onewell.core.json import canonical_json
from onewell.osdu.conditions import without_final_colon


def comparable(value: Any) -> str:
    """Return text that is equal for values that match: case and padding aside, and 12 the same as "12"."""
    if type(value) is str:
        return without_final_colon(value.strip()).casefold()
    if type(value) is float:
        return str(int(value)) if value.is_integer() else format(Decimal(repr(value)), "f")
    if type(value) is list:
        return " " + canonical_json([comparable(item) for item in value]).decode()
    if type(value) is dict:
        return " " + canonical_json({name: comparable(item) for name, item in value.items()}).decode()
    return canonical_json(value).decode()

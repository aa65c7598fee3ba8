"""JSON values: reading them from users, and comparing them."""

import hashlib
import json
import math
from collections.abc import Container
from contextlib import suppress
from decimal import Decimal
from typing import Any

import orjson

from onewell.core.errors import Invalid

Json = dict[str, Any]

MAX_NESTING = 64

_OUTLINE = bytes.maketrans(b"123456789.E{", b"0000000000e[")


def parse_json(text: bytes | str) -> Any:
    """Read a user's JSON, refusing what could not be stored and returned with the same value."""
    with suppress(ValueError):
        if _can_skip_checks(text.encode() if isinstance(text, str) else text):
            return orjson.loads(text)
    try:
        value = json.loads(text, parse_int=_parse_integer, parse_float=_parse_float, parse_constant=_refuse_constant)
        _check_nesting(value)
        orjson.dumps(value)
    except json.JSONDecodeError as error:
        raise Invalid(f"line {error.lineno}, column {error.colno}", f"not JSON: {error.msg}") from error
    except (UnicodeDecodeError, orjson.JSONEncodeError) as error:
        raise Invalid("", "the JSON is not valid Unicode text", "save it as UTF-8") from error
    except RecursionError as error:
        raise _too_deep() from error
    return value


def _can_skip_checks(text: bytes) -> bool:
    """Tell whether the text has too few digits in a row, and too few brackets, to need the slow checks."""
    outline = text.translate(_OUTLINE, b"+-")
    return b"0" * 16 not in outline and b"0e000" not in outline and outline.count(b"[") <= MAX_NESTING


def _parse_integer(text: str) -> int:
    if len(text) > 20 or not -(2**63) <= (number := int(text)) < 2**64:
        raise Invalid("", f"the number {text[:40]} does not fit in 64 bits", "send it as a string")
    return number


def _parse_float(text: str) -> float:
    number = float(text)
    if (shortest := repr(number)) != text:
        # Many programs print a double with all 17 digits, which is that same number.
        exact = len(text) < 400 and len(text.lower().partition("e")[2]) < 6 and math.isfinite(number)
        if not (exact and Decimal(text) in (Decimal(shortest), Decimal(f"{number:.17g}"))):
            raise Invalid("", f"the number {text[:40]} cannot be kept exactly as a double", "send it as a string")
    return number


def _refuse_constant(text: str) -> None:
    raise Invalid("", f"{text} is not a JSON value")


def _check_nesting(value: Any) -> None:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        containers = [node.values() if type(node) is dict else node for node in level if is_container(node)]
        if not containers:
            return
        level = [child for container in containers for child in container]
    raise _too_deep()


def _too_deep() -> Invalid:
    return Invalid("", f"the JSON is nested more than {MAX_NESTING} levels deep")


def is_container(value: Any) -> bool:
    return type(value) is dict or type(value) is list


def is_empty(value: Any) -> bool:
    """Tell whether a value is null, a blank string, `[]` or `{}`. Zero and false are ordinary values."""
    if type(value) is str:
        return not value or value.isspace()
    return not value and value != 0


def filled_members(node: Json, besides: Container[str]) -> Json:
    """Return an object's members that are not empty, other than those named in `besides`.

    Most are told apart without a call, as merging asks this of every value.
    """
    return {
        name: value
        for name, value in node.items()
        if name not in besides and ((value and not (type(value) is str and value.isspace())) or not is_empty(value))
    }


def canonical_json(value: Any) -> bytes:
    """Serialise a value so that equal bytes mean equal values. Python's `==` takes `true` for `1`."""
    return orjson.dumps(value, option=orjson.OPT_SORT_KEYS)


def digest(value: Any) -> str:
    """Return the SHA-256 of a value's canonical JSON, in hexadecimal."""
    return hashlib.sha256(canonical_json(value)).hexdigest()


def clone(value: Any) -> Any:
    """Make a deep copy of a JSON value."""
    return orjson.loads(orjson.dumps(value)) if is_container(value) else value

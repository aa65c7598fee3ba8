"""Match keys: reading a record's values for a key, in the form in which they are compared."""

from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any

from pydantic import Field

from onewell.errors import Invalid
from onewell.identifiers import api_number, canadian_uwi
from onewell.records.conditions import Conditional, compile_test, rule_operands, shared_arrays, without_final_colon
from onewell.records.paths import EACH, finder, markers, parse_path
from onewell.records.terms import search_term
from onewell.validation import located, suggest
from onewell.values import Json, canonical, digest, is_container, is_empty

MASTER = "master"
_LONGEST_KEPT_WHOLE = 200


class KeySpec(Conditional):
    match_key: str
    normalize: str | None = None
    ignore_values: list[Any] = Field(default_factory=list)
    default: Any = None


def _api(length: int) -> Callable[[str], str | None]:
    def normalise(text: str) -> str | None:
        try:
            number = api_number(text)
        except Invalid:
            return None
        return number[:length] if len(number) >= length else None

    return normalise


_NORMALISERS: dict[str, Callable[[str], str | None]] = {
    "alphanumeric": search_term,
    "api10": _api(10),
    "api12": _api(12),
    "api14": _api(14),
    "uwi": canadian_uwi,
}


class MatchKey:
    def __init__(self, spec: KeySpec, partition: str) -> None:
        with located("matchKey"):
            path = parse_path(spec.match_key)
            if path[0] != "data" or len(path) < 2:
                raise Invalid("", f"{spec.match_key!r} is not under data", "start it with 'data.'")
            if path[1] == "ExtensionProperties":
                raise Invalid("", "a match key cannot be under data.ExtensionProperties")
            if EACH in path or any(type(step) is int for step in path):
                raise Invalid("", "the only array marker of a match key is [#]")
        if spec.normalize not in (None, MASTER, *_NORMALISERS):
            hint = suggest(spec.normalize or "", [*_NORMALISERS, MASTER])
            raise Invalid("normalize", f"{spec.normalize!r} is not a normaliser", hint)
        tests = []
        for place, condition, attribute in spec.conditions(("equals", "contains")):
            if not isinstance(condition.value, str):
                raise Invalid(f"{place}.value", "is required, and must be a string")
            depth, rest = shared_arrays(path, attribute)
            if markers(path) and not depth:
                raise Invalid(f"{place}.attribute", f"must be in the same array as {spec.match_key}")
            tests.append(compile_test(condition.type, rule_operands(condition, partition), depth, rest))

        self.id = digest(spec.model_dump(exclude_defaults=True))[:8]
        self.label = spec.match_key
        self.follows_masters = spec.normalize == MASTER
        self._find, self._test = finder(path), spec.combine(tests)
        self._normalise = _NORMALISERS.get(spec.normalize or "")
        self._ignored = {comparable(value) for value in spec.ignore_values if not is_empty(value)}
        self._default = [] if is_empty(spec.default) else [comparable(spec.default)]

    def found(self, record: Json) -> list[Any]:
        test = self._test
        return [
            value
            for value, _, elements in self._find(record)
            if not is_empty(value) and (test is None or test(record, elements))
        ]

    def values(self, record: Json, masters: Mapping[str, str]) -> list[str]:
        """`masters` gives the master of each reference that has one."""
        values = set()
        for value in self.found(record):
            text: str | None = comparable(value)
            if text in self._ignored:
                continue
            if self.follows_masters and type(value) is str:
                text = masters.get(value, text)
            elif self._normalise and text:
                text = None if is_container(value) else self._normalise(text)
            if text and text not in self._ignored:
                values.add(text if len(text) <= _LONGEST_KEPT_WHOLE else digest(text))
        return sorted(values) or self._default


def comparable(value: Any) -> str:
    """Text that is equal for values that match: case and padding aside, and 12 the same as "12"."""
    if type(value) is str:
        return without_final_colon(value.strip()).casefold()
    if type(value) is float:
        return str(int(value)) if value.is_integer() else format(Decimal(repr(value)), "f")
    if type(value) is list:
        return " " + canonical([comparable(item) for item in value]).decode()
    if type(value) is dict:
        return " " + canonical({name: comparable(item) for name, item in value.items()}).decode()
    return canonical(value).decode()

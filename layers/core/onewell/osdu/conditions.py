"""Conditions on records and array elements, for mappings, match rules and merge rules."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from pydantic import Field

from onewell.core.errors import Invalid
from onewell.core.json import canonical_json, is_empty
from onewell.core.paths import Marker, Path, finder, getter, markers, parse_path
from onewell.core.validation import Model, errors_at, suggest

PARTITION_PLACEHOLDER = "{datapartition}"

RecordTest = Callable[[Any, tuple[Any, ...]], bool]
"""Takes the record, and the elements that the subject's path went through."""


class Condition(Model):
    type: str
    attribute: str
    value: Any = None
    values: list[Any] | None = Field(None, min_length=1)

    def operands(self) -> list[Any]:
        if self.type in ("exists", "notExists"):
            if self.value is not None or self.values:
                raise Invalid("value", f"{self.type} takes no value")
            return []
        if (self.value is None) == (self.values is None):
            raise Invalid("value", "give either value or values" if self.values else "is required")
        return self.values or [self.value]


class Conditional(Model):
    and_condition: list[Condition] | None = Field(None, min_length=1)
    or_condition: list[Condition] | None = Field(None, min_length=1)

    def conditions(self, types: Collection[str]) -> list[tuple[str, Condition, Path]]:
        """Each condition, checked, with its place in the document and its attribute."""
        if self.and_condition and self.or_condition:
            raise Invalid("orCondition", "cannot be used together with andCondition")
        field = "orCondition" if self.or_condition else "andCondition"
        checked = []
        for index, condition in enumerate(self.and_condition or self.or_condition or ()):
            place = f"{field}[{index}]"
            if condition.type not in types:
                problem = f"{condition.type!r} is not a condition type here"
                raise Invalid(f"{place}.type", problem, suggest(condition.type, types))
            with errors_at(place):
                condition.operands()
            with errors_at(f"{place}.attribute"):
                checked.append((place, condition, parse_path(condition.attribute)))
        return checked

    def combine(self, tests: Sequence[RecordTest]) -> RecordTest | None:
        if self.or_condition and len(tests) > 1:
            return _any_of(tests)
        return all_of(tests)


def _any_of(tests: Sequence[RecordTest]) -> RecordTest:
    if len(tests) == 1:
        return tests[0]
    first, second = _any_of(tests[: len(tests) // 2]), _any_of(tests[len(tests) // 2 :])
    return lambda record, elements: first(record, elements) or second(record, elements)


def all_of(tests: Sequence[RecordTest]) -> RecordTest | None:
    if len(tests) > 1:
        return lambda record, elements: all(test(record, elements) for test in tests)
    return tests[0] if tests else None


def shared_arrays(subject: Path, attribute: Path) -> tuple[int, Path]:
    """How many of the subject's markers the attribute also runs through, and the rest of the attribute."""
    count, rest = 0, attribute
    for position, (ours, theirs) in enumerate(zip(subject, attribute, strict=False)):
        if isinstance(ours, Marker) and isinstance(theirs, Marker):
            count, rest = count + 1, attribute[position + 1 :]
        elif ours != theirs:
            break
    return count, rest


def compile_test(type: str, operands: Sequence[Any], depth: int, rest: Path) -> RecordTest:
    """Tests `rest`, read from the subject's element number `depth`, or from the record if that is 0."""
    holds = _predicate(type, operands)
    if markers(rest):
        find = finder(rest)

        def on_some(record: Any, elements: tuple[Any, ...]) -> bool:
            hits = find(elements[depth - 1] if depth else record)
            return any(holds(hit.value) for hit in hits) if hits else holds(None)

        return on_some
    get = getter(rest)
    if depth:
        return lambda record, elements: holds(get(elements[depth - 1]))
    return lambda record, elements: holds(get(record))


def rule_operands(condition: Condition, partition: str) -> list[Any]:
    """In a rule, a value passes as written or with the partition put in, and with or without a final `:`."""
    operands = []
    for operand in condition.operands():
        if not isinstance(operand, str):
            operands.append(operand)
            continue
        for text in {operand, operand.replace(PARTITION_PLACEHOLDER, partition)}:
            bare = without_final_colon(text)
            operands += [bare, f"{bare}:"] if bare.count(":") >= 2 else [text]
    return operands


def without_final_colon(text: str) -> str:
    """A record reference is written both as `id` and as `id:`."""
    return text[:-1] if text.endswith(":") and text.count(":") >= 3 else text


def _predicate(kind: str, operands: Sequence[Any]) -> Callable[[Any], bool]:
    texts = frozenset(operand for operand in operands if type(operand) is str)
    others = frozenset(_comparable(operand) for operand in operands if type(operand) is not str)

    def equals(value: Any) -> bool:
        return value in texts if type(value) is str else value is not None and _comparable(value) in others

    def contains(value: Any) -> bool:
        if type(value) is str:
            return any(text in value for text in texts)
        return type(value) is list and any(map(equals, value))

    predicates: dict[str, Callable[[Any], bool]] = {
        "equals": equals,
        "notEquals": lambda value: not equals(value),
        "contains": contains,
        "exists": lambda value: not is_empty(value),
        "notExists": is_empty,
    }
    return predicates[kind]


def _comparable(value: Any) -> Any:
    """12 equals 12.0, but neither equals true."""
    return value if type(value) in (int, float) else canonical_json(value)

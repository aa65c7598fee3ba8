"""Validates and compiles conditions on records and array elements, for mappings, match rules and merge rules."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from pydantic import Field

from onewell.core.errors import Invalid
from onewell.core.json import canonical_json, is_empty
from onewell.core.paths import Marker, Path, finder, getter, markers, parse_path
from onewell.core.predicates import all_of, any_of
from onewell.core.validation import Model, errors_at, suggest

PARTITION_PLACEHOLDER = "{datapartition}"

type RecordTest = Callable[[Any, tuple[Any, ...]], bool]
"""A compiled condition. It takes the record, and the array elements that the subject's path went through."""


class Condition(Model):
    type: str
    attribute: str
    value: Any = None
    values: list[Any] | None = Field(None, min_length=1)

    def operands(self) -> list[Any]:
        """Return the values to compare with, checking that they suit the condition's type."""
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
        """Validate and list the conditions, each with its location in the document and its attribute's path."""
        if self.and_condition and self.or_condition:
            raise Invalid("orCondition", "cannot be used together with andCondition")
        field = "orCondition" if self.or_condition else "andCondition"
        checked = []
        for index, condition in enumerate(self.and_condition or self.or_condition or ()):
            at = f"{field}[{index}]"
            if condition.type not in types:
                problem = f"{condition.type!r} is not a condition type here"
                raise Invalid(f"{at}.type", problem, suggest(condition.type, types))
            with errors_at(at):
                condition.operands()
            with errors_at(f"{at}.attribute"):
                checked.append((at, condition, parse_path(condition.attribute)))
        return checked

    def combine(self, tests: Sequence[RecordTest]) -> RecordTest | None:
        """Join the conditions' compiled tests with "and" or "or". None if there are no tests."""
        if not tests:
            return None
        return any_of(tests) if self.or_condition else all_of(tests)


def shared_arrays(subject: Path, attribute: Path) -> tuple[int, Path]:
    """Count the subject's array markers that the attribute also runs through, and return the rest of the attribute."""
    count, rest = 0, attribute
    for position, (ours, theirs) in enumerate(zip(subject, attribute, strict=False)):
        if isinstance(ours, Marker) and isinstance(theirs, Marker):
            count, rest = count + 1, attribute[position + 1 :]
        elif ours != theirs:
            break
    return count, rest


def compile_test(type: str, operands: Sequence[Any], depth: int, rest: Path) -> RecordTest:
    """Compile a test of the path `rest`, read from the subject's element number `depth`, or from the record if 0."""
    predicate = _compile_predicate(type, operands)
    if markers(rest):
        find = finder(rest)

        def on_some(record: Any, elements: tuple[Any, ...]) -> bool:
            hits = find(elements[depth - 1] if depth else record)
            return any(predicate(hit.value) for hit in hits) if hits else predicate(None)

        return on_some
    get = getter(rest)
    if depth:
        return lambda record, elements: predicate(get(elements[depth - 1]))
    return lambda record, elements: predicate(get(record))


def rule_operands(condition: Condition, partition: str) -> list[Any]:
    """List the values that a rule's condition accepts.

    A value passes as written or with the partition put in, and a record reference with or without its final `:`.
    """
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
    """Drop the final `:` of a record reference, which is written both as `id` and as `id:`."""
    return text[:-1] if text.endswith(":") and text.count(":") >= 3 else text


def _compile_predicate(kind: str, operands: Sequence[Any]) -> Callable[[Any], bool]:
    texts = frozenset(operand for operand in operands if type(operand) is str)
    others = frozenset(_equality_key(operand) for operand in operands if type(operand) is not str)

    def equals(value: Any) -> bool:
        return value in texts if type(value) is str else value is not None and _equality_key(value) in others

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


def _equality_key(value: Any) -> Any:
    """Return a key by which 12 equals 12.0, but neither equals true."""
    return value if type(value) in (int, float) else canonical_json(value)

"""The source side of an operation: which values of the raw record it takes."""

from collections.abc import Callable, Sequence
from typing import Any

import orjson

from onewell.errors import Invalid
from onewell.records.conditions import PARTITION_PLACEHOLDER, Conditional, Test, all_of, compile_test, shared_arrays
from onewell.records.paths import EACH, PICK, Hit, Path, finder, getter, markers, parse_path
from onewell.validation import located
from onewell.values import Json

Origin = tuple[Path, tuple[int, ...]]
"""A source path, and the index taken at each of its markers."""

Value = tuple[Any, tuple[int, ...], Origin | None]
"""A value, its position at each `[]`, and where it was copied from."""

Reader = Callable[[Json], Sequence[Value]]

_CONDITION_TYPES = ("equals", "notEquals", "contains", "exists", "notExists")


def source_path(text: Any, at: str) -> Path:
    if not isinstance(text, str):
        raise Invalid(at, "must be a path, such as data.name")
    with located(at):
        return parse_path(text)


def literal(value: Any, partition: str) -> Any:
    return orjson.loads(orjson.dumps(value).replace(PARTITION_PLACEHOLDER.encode(), partition.encode()))


def conditions_test(subject: Path, owners: Sequence[Conditional], partition: str) -> Test | None:
    """The conditions of all owners, each read from the subject's own element where it shares an array."""
    tests = []
    for owner in owners:
        each = [
            compile_test(condition.type, literal(condition.operands(), partition), *shared_arrays(subject, path))
            for _, condition, path in owner.conditions(_CONDITION_TYPES)
        ]
        if test := owner.combine(each):
            tests.append(test)
    return all_of(tests)


def literal_reader(value: Any, owners: Sequence[Conditional], partition: str) -> Reader:
    found = ((literal(value, partition), (), None),)
    if test := conditions_test((), owners, partition):
        return lambda record: found if test(record, ()) else ()
    return lambda record: found


def path_reader(path: Path, owners: Sequence[Conditional], partition: str) -> Reader:
    test = conditions_test(path, owners, partition)
    kinds = markers(path)
    if not kinds:
        get, origin = getter(path), (path, ())

        def read_one(record: Json) -> Sequence[Value]:
            value = get(record)
            return () if value is None or (test and not test(record, ())) else ((value, (), origin),)

        return read_one

    find = finder(path)
    picks = [depth for depth, kind in enumerate(kinds) if kind is PICK]
    each = [depth for depth, kind in enumerate(kinds) if kind is EACH]

    def read_many(record: Json) -> Sequence[Value]:
        hits = find(record)
        if test:
            hits = [hit for hit in hits if test(record, hit.elements)]
        if not picks:
            return [(value, indexes, (path, indexes)) for value, indexes, _ in hits]
        for depth in picks:
            hits = _first_elements(hits, depth)
        return [(value, tuple(indexes[depth] for depth in each), (path, indexes)) for value, indexes, _ in hits]

    return read_many


def _first_elements(hits: list[Hit], depth: int) -> list[Hit]:
    first: dict[tuple[int, ...], int] = {}
    return [hit for hit in hits if first.setdefault(hit.indexes[:depth], hit.indexes[depth]) == hit.indexes[depth]]

"""Generates the source side of an operation: code that visits each value that it takes from the raw record."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile
from typing import Any, NamedTuple

import orjson

from onewell.core.errors import Invalid
from onewell.core.paths import EACH, Marker, Path, Step, markers, parse_path
from onewell.core.predicates import all_of
from onewell.core.validation import errors_at
from onewell.mapping.codegen import Code, tuple_of
from onewell.osdu.conditions import PARTITION_PLACEHOLDER, Conditional, RecordTest, compile_test, shared_arrays

MAX_MARKERS = 6

_CONDITION_TYPES = ("equals", "notEquals", "contains", "exists", "notExists")


class FoundValue(NamedTuple):
    """The expressions for a value that a reader has found. They are valid inside the blocks that it opened."""

    value: str
    positions: list[str]
    """The index at each `[]`."""
    origin: str = "None"
    """For a value that is still the source's own: its path, and the index at each marker."""


type Reader = Callable[[Code], FoundValue]
"""Generates code that opens a block for each value that it finds."""


def parse_source_path(text: Any, at: str) -> Path:
    """Parse a path in a definition. `at` names its field in errors."""
    if not isinstance(text, str):
        raise Invalid(at, "must be a path, such as data.name")
    with errors_at(at):
        if len(markers(path := parse_path(text))) > MAX_MARKERS:
            raise Invalid("", f"a path has at most {MAX_MARKERS} array markers")
    return path


def with_partition(value: Any, partition: str) -> Any:
    """Copy a value, with the partition in place of each `{datapartition}`."""
    return orjson.loads(orjson.dumps(value).replace(PARTITION_PLACEHOLDER.encode(), partition.encode()))


def compile_conditions(subject: Path, owners: Sequence[Conditional], partition: str) -> RecordTest | None:
    """Compile the conditions of all owners to one test, or None if they have none.

    Each is read from the subject's own element where it shares an array with the subject.
    """
    tests = []
    for owner in owners:
        each = [
            compile_test(condition.type, with_partition(condition.operands(), partition), *shared_arrays(subject, path))
            for _, condition, path in owner.conditions(_CONDITION_TYPES)
        ]
        if test := owner.combine(each):
            tests.append(test)
    return all_of(tests) if tests else None


def literal_reader(value: Any, owners: Sequence[Conditional], partition: str) -> Reader:
    """Build a reader of a fixed value, which it gives if the owners' conditions hold."""
    test = compile_conditions((), owners, partition)

    def read(code: Code) -> FoundValue:
        if test:
            code.open(f"if {code.constant(test)}(record, ())")
        return FoundValue(code.constant(with_partition(value, partition)), [])

    return read


def path_reader(path: Path, owners: Sequence[Conditional], partition: str) -> Reader:
    """Build a reader of the values at a path that pass the owners' conditions."""
    test = compile_conditions(path, owners, partition)
    names = tuple(takewhile(lambda step: isinstance(step, str), path))

    def read(code: Code) -> FoundValue:
        rest, indexes, elements, positions, picked = path[len(names) :], [], [], [], []
        if code.shared_loop:
            index, node = code.shared_loop
            rest, indexes, elements, positions = rest[1:], [index], [node], [index]
        else:
            node = _member(code, names)
        for step in rest:
            if not isinstance(step, Marker):
                node = step_into(code, node, step)
                continue
            done = None if step is EACH else code.variable("False")
            index, node = _each_element(code, node)
            if done:
                code.line(f"if {done}: break")
                picked.append(done)
            else:
                positions.append(index)
            indexes.append(index)
            elements.append(node)
        passes = f" and {code.constant(test)}(record, {tuple_of(elements)})" if test else ""
        code.open(f"if {node} is not None{passes}")
        for done in picked:
            code.line(f"{done} = True")
        return FoundValue(node, positions, f"({code.constant(path)}, {tuple_of(indexes)})")

    return read


@contextmanager
def shared_loop(code: Code, array: Path) -> Iterator[None]:
    """Open one loop over an array for all the readers inside, which take turns at each element."""
    with code.scope():
        code.shared_loop = _each_element(code, _member(code, array))
        yield
        code.shared_loop = None


def _member(code: Code, names: Path) -> str:
    return code.variable(f"{code.raw_object(names[:-1])}.get({code.constant(names[-1])})")


def _each_element(code: Code, array: str) -> tuple[str, str]:
    code.open(f"if type({array}) is list")
    index, element = code.variable(), code.variable()
    code.open(f"for {index}, {element} in enumerate({array})")
    return index, element


def step_into(code: Code, node: str, step: Step) -> str:
    """Assign the node's member or element to a variable, and return its name. It is None if that is absent."""
    if isinstance(step, int):
        return code.variable(f"{node}[{step:d}] if type({node}) is list and len({node}) > {step:d} else None")
    return code.variable(f"{node}.get({code.constant(step)}) if type({node}) is dict else None")


def is_filled(value: str) -> str:
    """Write the source of `not is_empty(value)`, for a value that is not None."""
    return f"({value}.strip() if type({value}) is str else {value} or {value} == 0)"

"""The source side of an operation: code that visits each value that it takes from the raw record."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile
from typing import Any, NamedTuple

import orjson

from onewell.core.errors import Invalid
from onewell.core.paths import EACH, Marker, Path, Step, markers, parse_path
from onewell.core.validation import errors_at
from onewell.mapping.codegen import Code, tuple_of
from onewell.osdu.conditions import PARTITION_PLACEHOLDER, Conditional, RecordTest, all_of, compile_test, shared_arrays

MAX_MARKERS = 6

_CONDITION_TYPES = ("equals", "notEquals", "contains", "exists", "notExists")


class Found(NamedTuple):
    """Expressions that hold inside the blocks that a reader has opened."""

    value: str
    positions: list[str]
    """The index at each `[]`."""
    origin: str = "None"
    """For a value that is still the source's own: its path, and the index at each marker."""


Reader = Callable[[Code], Found]


def source_path(text: Any, at: str) -> Path:
    if not isinstance(text, str):
        raise Invalid(at, "must be a path, such as data.name")
    with errors_at(at):
        if len(markers(path := parse_path(text))) > MAX_MARKERS:
            raise Invalid("", f"a path has at most {MAX_MARKERS} array markers")
    return path


def literal(value: Any, partition: str) -> Any:
    return orjson.loads(orjson.dumps(value).replace(PARTITION_PLACEHOLDER.encode(), partition.encode()))


def conditions_test(subject: Path, owners: Sequence[Conditional], partition: str) -> RecordTest | None:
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
    test = conditions_test((), owners, partition)

    def read(code: Code) -> Found:
        if test:
            code.open(f"if {code.constant(test)}(record, ())")
        return Found(code.constant(literal(value, partition)), [])

    return read


def path_reader(path: Path, owners: Sequence[Conditional], partition: str) -> Reader:
    test = conditions_test(path, owners, partition)
    names = tuple(takewhile(lambda step: isinstance(step, str), path))

    def read(code: Code) -> Found:
        rest, indexes, elements, positions, picked = path[len(names) :], [], [], [], []
        if code.visiting:
            index, node = code.visiting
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
        return Found(node, positions, f"({code.constant(path)}, {tuple_of(indexes)})")

    return read


@contextmanager
def one_pass(code: Code, array: Path) -> Iterator[None]:
    """The readers that run inside all start from this array, and take their turns at each element."""
    with code.scope():
        code.visiting = _each_element(code, _member(code, array))
        yield
        code.visiting = None


def _member(code: Code, names: Path) -> str:
    return code.variable(f"{code.raw_object(names[:-1])}.get({code.constant(names[-1])})")


def _each_element(code: Code, array: str) -> tuple[str, str]:
    code.open(f"if type({array}) is list")
    index, element = code.variable(), code.variable()
    code.open(f"for {index}, {element} in enumerate({array})")
    return index, element


def step_into(code: Code, node: str, step: Step) -> str:
    """A variable for the node's member or element, which is None if that is absent."""
    if isinstance(step, int):
        return code.variable(f"{node}[{step:d}] if type({node}) is list and len({node}) > {step:d} else None")
    return code.variable(f"{node}.get({code.constant(step)}) if type({node}) is dict else None")


def is_filled(value: str) -> str:
    """An expression for `not is_empty(value)`, for a value that is not None."""
    return f"({value}.strip() if type({value}) is str else {value} or {value} == 0)"

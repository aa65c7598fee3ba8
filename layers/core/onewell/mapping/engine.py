"""Compiles a mapping definition once, and applies it to raw records. Nothing here does I/O."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import orjson

from onewell.mapping.definition import Definition, identify
from onewell.mapping.meta import destinations
from onewell.mapping.operations import Operation, Run, Surroundings, compile_operation
from onewell.mapping.output import Output, Written
from onewell.mapping.reading import Value
from onewell.mapping.relationship_block import BLOCK, block_operation
from onewell.records.meta import renamed
from onewell.records.paths import EACH, PICK, Path, format_path
from onewell.validation import located
from onewell.values import Json, clone


class Mapped(NamedTuple):
    data: Json
    meta: list[Json]
    warnings: list[str]


class _Step(NamedTuple):
    operation: Operation
    is_constant: bool
    needs_copy: bool
    """A later operation may write inside this value, which must not change the raw record."""
    companions: tuple[int, ...]
    """For a constant: the entry's other operations that aim at the same `[#]` element."""
    shared_depth: int
    """How many `[]` come before that element."""


class _Entry(NamedTuple):
    steps: list[_Step]
    reading: list[tuple[int, Operation]]
    stands_alone: bool
    """Whether some constant is written even if the raw record gives the entry nothing."""


class Mapping:
    def __init__(self, document: Any, partition: str) -> None:
        definition = Definition.parse(document)
        self.identity = identify(definition)
        entries = []
        for number, entry in enumerate(definition.mappings):
            operations = []
            for index, spec in enumerate(entry.operations):
                with located(f"mappings[{number}].operations[{index}]"):
                    operations.append(compile_operation(spec, entry.identifier, partition))
            entries.append(operations)
        paths = [path for each in entries for op in each for path in (op.target.path, *op.sources)]
        if not any(path[: len(BLOCK)] == BLOCK for path in paths):
            entries.append([block_operation()])
        self.operations = [operation for operations in entries for operation in operations]
        targets = [_shape(operation.target.path) for operation in self.operations]
        passed_through = {target[:length] for target in targets for length in range(len(target))}
        self._entries = [_entry(operations, passed_through) for operations in entries]
        self._reference_readers = [each.references for each in self.operations if each.references]

    def references(self, record: Json) -> list[str]:
        """What `apply` will ask `Surroundings.related` about, so that it can be fetched in one batch."""
        return [value for read in self._reference_readers for value, _, _ in read(record) if type(value) is str]

    def apply(self, record: Json, surroundings: Surroundings) -> Mapped:
        run, output = Run(surroundings, []), Output()
        meta = record.get("meta")
        writes: list[Written] | None = [] if meta else None
        for entry in self._entries:
            produced = {index: found for index, each in entry.reading if (found := each.produce(record, run))}
            if produced or entry.stands_alone:
                output.appended.clear()
                for index, step in enumerate(entry.steps):
                    values = (
                        _constants(step, record, run, output, produced) if step.is_constant else produced.get(index)
                    )
                    if values:
                        _write(step, values, run, output, writes)
        kept = renamed(meta, lambda name: destinations(name, writes or (), output)) if meta else []
        return Mapped(output.close(), kept, list(dict.fromkeys(run.warnings)))


def compile_mapping(document: Json, partition: str) -> Mapping:
    return _compiled(orjson.dumps(document), partition)


@lru_cache(maxsize=256)
def _compiled(document: bytes, partition: str) -> Mapping:
    return Mapping(orjson.loads(document), partition)


def _constants(
    step: _Step, record: Json, run: Run, output: Output, produced: dict[int, Sequence[Value]]
) -> Sequence[Value]:
    """An element is not made for constants alone when other operations were meant to fill it."""
    filled = [value for index in step.companions for value in produced.get(index, ())]
    if step.companions and not filled:
        return ()
    values = step.operation.produce(record, run)
    path = step.operation.target.path
    if not values or EACH not in path:
        return values
    places = {positions[: step.shared_depth] for _, positions, _ in filled}
    return [
        (values[0][0], positions, None)
        for positions in output.positions(path)
        if not step.companions or positions[: step.shared_depth] in places
    ]


def _write(step: _Step, values: Iterable[Value], run: Run, output: Output, writes: list[Written] | None) -> None:
    target = step.operation.target
    for value, positions, origin in values:
        at = output.write(target, clone(value) if step.needs_copy else value, positions)
        if at is None:
            run.warnings.append(
                f"{step.operation.label}: {format_path(target.path)} cannot be reached, "
                "because of an earlier value or a missing element"
            )
        elif writes is not None:
            writes.append(Written(origin, at, target, value))


def _entry(operations: list[Operation], passed_through: set[Path]) -> _Entry:
    reading = [(index, operation) for index, operation in enumerate(operations) if operation.type != "CONSTANT"]
    steps = []
    for operation in operations:
        path, is_constant = operation.target.path, operation.type == "CONSTANT"
        companions: tuple[int, ...] = ()
        element: Path = ()
        for length in reversed(range(1, len(path)) if is_constant else ()):
            if path[length - 1] is PICK and not companions:
                element = path[:length]
                companions = tuple(index for index, other in reading if other.target.path[:-1][:length] == element)
        steps.append(_Step(operation, is_constant, _shape(path) in passed_through, companions, element.count(EACH)))
    return _Entry(steps, reading, any(step.is_constant and not step.companions for step in steps))


def _shape(path: Path) -> Path:
    return tuple(step if type(step) is str else EACH for step in path)

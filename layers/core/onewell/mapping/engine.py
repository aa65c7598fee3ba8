"""Compiles a mapping definition once, and applies it to raw records. Nothing here does I/O."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import groupby
from typing import Any

import orjson

from onewell.core.json import Json
from onewell.core.paths import EACH, PICK, Path, with_indexes
from onewell.core.validation import errors_at
from onewell.mapping.codegen import Code, tuple_of
from onewell.mapping.definition import Definition, identify
from onewell.mapping.meta import find_destinations
from onewell.mapping.operations import Operation, compile_operation
from onewell.mapping.readers import FoundValue, shared_loop
from onewell.mapping.relationship_block import RELATIONSHIPS_PATH, block_operation
from onewell.mapping.runtime import Resolver, Run
from onewell.mapping.writers import TracedWrite, Writer, close_gaps, path_shape
from onewell.osdu.meta import renamed
from onewell.osdu.types import RecordContent


@dataclass(slots=True)
class Mapped:
    """The result of applying a mapping to a raw record."""

    data: Json
    meta: list[Json]
    warnings: list[str]


class Mapping:
    """A validated mapping definition, which is compiled to Python on first use."""

    def __init__(self, document: Any, partition: str) -> None:
        definition = Definition.parse(document)
        self.identity = identify(definition)
        self._entries: list[list[Operation]] = []
        for number, entry in enumerate(definition.mappings):
            self._entries.append(operations := [])
            for index, spec in enumerate(entry.operations):
                with errors_at(f"mappings[{number}].operations[{index}]"):
                    operations.append(compile_operation(spec, entry.identifier, partition))
        paths = (
            path for each in self._operations() for path in (each.target.path, *(part.path for part in each.sources))
        )
        if not any(path and path[: len(RELATIONSHIPS_PATH)] == RELATIONSHIPS_PATH for path in paths):
            self._entries.append([block_operation()])

    def references(self, record: RecordContent) -> list[str]:
        """List what `apply` will ask `Resolver.related` about, so that it can be fetched in one batch."""
        found: list[str] = []
        self._find_references(record, None, found)
        return found

    def paths_read(self, record: RecordContent) -> set[Path]:
        """Return the paths in a raw record whose values some operation reads."""
        code = Code()
        for source in (source for operation in self._operations() for source in operation.sources):
            with code.scope():
                origin = source.read(code).origin
                code.line(f"found.add({code.constant(with_indexes)}(*{origin}))")
        found: set[Path] = set()
        code.build("found")(record, None, found)
        return found

    def apply(self, record: RecordContent, resolver: Resolver) -> Mapped:
        """Run the operations on a raw record, which is left unchanged."""
        run = Run(resolver, [])
        data: Json = {}
        gapped: list[list[Any]] = []
        if meta := record.get("meta"):
            writes: list[TracedWrite] = []
            self._traced(record, run, data, gapped, {}, writes)
            meta = renamed(meta, partial(find_destinations, writes, data if gapped else None))
        else:
            self._plain(record, run, data, gapped, {}, None)
        if gapped:
            close_gaps(gapped)
        return Mapped(data, meta or [], run.warnings and list(dict.fromkeys(run.warnings)))

    @cached_property
    def _plain(self) -> Callable[..., None]:
        return self._build(traced=False)

    @cached_property
    def _traced(self) -> Callable[..., None]:
        """The compiled function that also lists each write, so that `meta` can follow its values."""
        return self._build(traced=True)

    @cached_property
    def _find_references(self) -> Callable[[RecordContent, None, list[str]], None]:
        code = Code()
        for read in (operation.references for operation in self._operations() if operation.references):
            with code.scope():
                value = read(code).value
                code.line(f"if type({value}) is str: found.append({value})")
        return code.build("found")

    def _build(self, *, traced: bool) -> Callable[..., None]:
        code = Code()
        targets = [path_shape(operation.target.path) for operation in self._operations()]
        passed_through = {target[:length] for target in targets for length in range(len(target))}
        for operations in self._entries:
            _EntryCompiler(code, Writer(code, passed_through, traced=traced), operations).emit(traced=traced)
        return code.build("data", "gapped", "appended", "writes")

    def _operations(self) -> list[Operation]:
        return [operation for operations in self._entries for operation in operations]


class _EntryCompiler:
    """Generates the code for one entry's operations.

    A `[#]` element is not made for constants alone, when other operations were meant to fill it.
    """

    def __init__(self, code: Code, writer: Writer, operations: list[Operation]) -> None:
        self._code, self._writer, self._operations = code, writer, operations
        aimed_at = {element for each in operations if each.type != "CONSTANT" for element in _picked_elements(each)}
        self._awaited = {
            index: shared[-1]
            for index, each in enumerate(operations)
            if each.type == "CONSTANT"
            and (shared := [element for element in _picked_elements(each) if element in aimed_at])
        }
        self._filled = {
            element: code.variable("set()" if EACH in element else "False")
            for element in dict.fromkeys(self._awaited.values())
        }

    def emit(self, *, traced: bool) -> None:
        code = self._code
        first_waiting = min(self._awaited, default=len(self._operations))
        for operation in self._operations[first_waiting:]:
            # A constant comes before this operation, and must know ahead whether it will write.
            if operation.type != "CONSTANT" and not self._filled.keys().isdisjoint(_picked_elements(operation)):
                with code.scope():
                    self._mark_filled(operation, operation.read(code))
        # With `meta` to follow, the order of the writes matters.
        for arrays, group in groupby(enumerate(self._operations), lambda each: not traced and _paired_arrays(each[1])):
            with shared_loop(code, arrays[0]) if arrays else nullcontext():
                for index, operation in group:
                    with code.scope():
                        self._emit(index, operation)

    def _emit(self, index: int, operation: Operation) -> None:
        code = self._code
        found = operation.read(code)
        if operation.type != "CONSTANT":
            self._mark_filled(operation, found)
        else:
            found = found._replace(positions=self._writer.loop_over_written(operation.target.path))
        if element := self._awaited.get(index):
            at = found.positions[: element.count(EACH)]
            code.open(f"if {tuple_of(at)} in {self._filled[element]}" if at else f"if {self._filled[element]}")
        self._writer.write(operation.target, found, operation.label)

    def _mark_filled(self, operation: Operation, found: FoundValue) -> None:
        for element in _picked_elements(operation):
            if filled := self._filled.get(element):
                at = found.positions[: element.count(EACH)]
                self._code.line(f"{filled}.add({tuple_of(at)})" if at else f"{filled} = True")


def _paired_arrays(operation: Operation) -> tuple[Path, Path] | None:
    """Return the two arrays, if the operation copies each element of one to the same element of the other."""
    if operation.type != "COPY":
        return None
    paths = operation.sources[0].path or (), operation.target.path
    if any([step for step in path if type(step) is not str] != [EACH] for path in paths):
        return None
    source, target = (path[: path.index(EACH)] for path in paths)
    return source, target


def _picked_elements(operation: Operation) -> list[Path]:
    """List the `[#]` elements that an operation writes into, outermost first."""
    path = operation.target.path
    return [path[:length] for length in range(1, len(path)) if path[length - 1] is PICK]


def compile_mapping(document: object, partition: str) -> Mapping:
    """Validate and compile a definition, or return the cached result for an equal one."""
    return _compile_cached(orjson.dumps(document), partition)


@lru_cache(maxsize=256)
def _compile_cached(document: bytes, partition: str) -> Mapping:
    return Mapping(orjson.loads(document), partition)

"""The ten operations. Each is checked once and turned into a function from a raw record to values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import orjson
from pydantic.alias_generators import to_camel

from onewell.errors import Invalid
from onewell.mapping.definition import OperationSpec
from onewell.mapping.output import Target
from onewell.mapping.reading import Reader, Value, conditions_test, literal, literal_reader, path_reader, source_path
from onewell.records.conditions import Conditional
from onewell.records.kinds import Kind, parse_pattern
from onewell.records.paths import EACH, PICK, Path, markers
from onewell.validation import located, suggest
from onewell.values import Json, canonical, is_container, is_empty

_LOOKUP_PROPERTIES = ("data.Code", "data.Name", "data.NameAlias[].AliasName")


class Surroundings(Protocol):
    """What a mapping may ask about other records."""

    def related(self, reference: str, entity: str | None) -> str | None:
        """The id of the WKS record for a reference, or None while it is pending. May raise `Invalid`."""

    def look_up(self, kind: Kind, properties: tuple[Path, ...], text: str) -> Sequence[str]:
        """The ids of the records that have the text, at the first property where any has it."""


class Run(NamedTuple):
    surroundings: Surroundings
    warnings: list[str]


Convert = Callable[[Any, Run], Any]
"""Turns one source value into the value to write, or into None."""

Produce = Callable[[Json, Run], Sequence[Value]]


@dataclass
class Operation:
    type: str
    label: str
    target: Target
    produce: Produce
    sources: list[Path] = field(default_factory=list)
    references: Reader | None = None
    """Reads the values that the operation will ask `Surroundings.related` about."""


class Candidate(Conditional):
    source_property: str | None = None
    value: Any = None


class Part(NamedTuple):
    path: Path | None
    read: Reader


def compile_operation(spec: OperationSpec, label: str, partition: str) -> Operation:
    name = "COPY_SUBSTRUCTURE" if spec.type == "COPY_SUBSTRUCURE" else spec.type
    if name not in _OPERATIONS:
        raise Invalid("type", f"{name!r} is not an operation", suggest(name, _OPERATIONS))
    build, required, optional = _OPERATIONS[name]
    for given in sorted(spec.model_fields_set - {"type", "target_property", "and_condition", "or_condition"}):
        if given not in (*required, *optional):
            raise Invalid(to_camel(given), f"is not a field of {name}")
    for needed in required:
        if getattr(spec, needed) is None:
            raise Invalid(to_camel(needed), f"is required by {name}")
    return build(_Builder(spec, name, label, partition))


class _Builder:
    def __init__(self, spec: OperationSpec, name: str, label: str, partition: str) -> None:
        self._spec, self._name, self._label, self._partition = spec, name, label, partition
        self._target = source_path(spec.target_property, "targetProperty")
        if self._target[0] != "data" or len(self._target) < 2 or not isinstance(self._target[1], str):
            raise Invalid("targetProperty", f"{spec.target_property!r} is not under data", "start it with 'data.'")
        self._sources: list[Path] = []
        conditions_test((), [spec], partition)

    def copy(self) -> Operation:
        read = self._paired_source()
        return self._operation(lambda record, run: read(record))

    def copy_substructure(self) -> Operation:
        def convert(value: Any, run: Run) -> Any:
            return value if is_container(value) else self._skip(run, "the source is not an object or array")

        return self._operation(_converted(self._paired_source(), convert, carries=True), merges=True)

    def constant(self) -> Operation:
        read = literal_reader(self._spec.source_property, [self._spec], self._partition)
        return self._operation(lambda record, run: read(record))

    def relationship(self, *, of_array: bool = False) -> Operation:
        if of_array and not markers(self._target):
            self._target += (EACH,)
        read = self._paired_source(of_array=of_array)

        def convert(value: Any, run: Run) -> Any:
            if is_empty(value):
                return None
            if not isinstance(value, str):
                return self._skip(run, "the source is not a string")
            id = related_id(value, self._spec.related_entity_type, self._label, run)
            return f"{id}:" if id else value

        operation = self._operation(_converted(read, convert))
        operation.references = read
        return operation

    def aggregate(self) -> Operation:
        self._refuse_each(self._target, "targetProperty")
        if self._target[-1] is not PICK:
            self._target += (PICK,)
        readers, distinct = [part.read for part in self._parts(objects=False)], self._spec.distinct

        def produce(record: Json, run: Run) -> Sequence[Value]:
            found = [each for read in readers for each in read(record) if not is_empty(each[0])]
            if not distinct:
                return found
            first: dict[bytes, Value] = {}
            return [each for each in found if first.setdefault(canonical(each[0]), each) is each]

        return self._operation(produce)

    def concatenate(self) -> Operation:
        parts, depth = self._parts(objects=True), self._target.count(EACH)
        depths = {part.path.count(EACH) for part in parts if part.path}
        if depth and (depth not in depths or depths - {0, depth}):
            raise Invalid("targetProperty", "its [] must pair with those of the parts that have some")
        delimiter, require_all = self._spec.delimiter, self._spec.require_all

        def produce(record: Json, run: Run) -> Sequence[Value]:
            texts = [self._texts(part.read(record), depth, run) for part in parts]
            positions = sorted({at for each in texts for at in each if at}) if depth else [()]
            joined: list[Value] = []
            for at in positions:
                pieces = [each.get(at) or each.get((), []) for each in texts]
                filled = [bool(piece) for part, piece in zip(parts, pieces, strict=True) if part.path]
                if any(pieces) and (all(filled) if require_all or not filled else any(filled)):
                    joined.append((delimiter.join([text for piece in pieces for text in piece]), at, None))
            return joined

        return self._operation(produce)

    def copy_array_index(self) -> Operation:
        read, index = self._paired_source(), self._spec.index or 0

        def produce(record: Json, run: Run) -> Sequence[Value]:
            found: list[Value] = []
            for array, at, origin in read(record):
                if type(array) is not list:
                    self._skip(run, "the source is not an array")
                elif -len(array) <= index < len(array) and array[index] is not None and origin:
                    found.append((array[index], at, ((*origin[0], index % len(array)), origin[1])))
            return found

        return self._operation(produce)

    def conditional_priority(self) -> Operation:
        parts = self._parts(objects=True)
        self._refuse_each(self._target, "targetProperty")
        for number, part in enumerate(parts):
            self._refuse_each(part.path or (), f"sourceProperties[{number}]")

        def produce(record: Json, run: Run) -> Sequence[Value]:
            for _, read in parts:
                if (found := read(record)) and not is_empty(found[0][0]):
                    return found
            return ()

        return self._operation(produce)

    def reference_lookup(self) -> Operation:
        with located("referenceKind"):
            kind = parse_pattern(self._spec.reference_kind or "")
        named = self._spec.lookup_properties or _LOOKUP_PROPERTIES
        properties = tuple(source_path(text, f"lookupProperties[{n}]") for n, text in enumerate(named))
        default = literal(self._spec.default, self._partition)

        def convert(value: Any, run: Run) -> Any:
            if is_empty(value):
                return None
            ids = run.surroundings.look_up(kind, properties, text := as_text(value))
            if len(ids) == 1:
                return f"{ids[0]}:"
            self._skip(run, f"{text[:100]!r} matches {len(ids) or 'no'} {kind.entity} records")
            return default

        return self._operation(_converted(self._paired_source(), convert))

    def _operation(self, produce: Produce, *, merges: bool = False) -> Operation:
        return Operation(self._name, self._label, Target(self._target, merges), produce, self._sources)

    def _paired_source(self, *, of_array: bool = False) -> Reader:
        path = source_path(self._spec.source_property, "sourceProperty")
        if of_array and not markers(path):
            path += (EACH,)
        if path.count(EACH) != self._target.count(EACH):
            problem = f"has {self._target.count(EACH)} [] where the source has {path.count(EACH)}"
            raise Invalid("targetProperty", problem, "give both as many, or pick one element with [#] or [0]")
        self._sources.append(path)
        return path_reader(path, [self._spec], self._partition)

    def _parts(self, *, objects: bool) -> list[Part]:
        parts = []
        for number, given in enumerate(self._spec.source_properties or ()):
            with located(f"sourceProperties[{number}]"):
                parts.append(self._candidate(given) if objects and isinstance(given, dict) else self._part(given))
        return parts

    def _part(self, text: Any, *owners: Conditional) -> Part:
        self._sources.append(path := source_path(text, ""))
        return Part(path, path_reader(path, [self._spec, *owners], self._partition))

    def _candidate(self, given: Json) -> Part:
        candidate = Candidate.parse(given)
        if (candidate.source_property is None) == (candidate.value is None):
            raise Invalid("", "needs either sourceProperty or value")
        if candidate.source_property is None:
            return Part(None, literal_reader(candidate.value, [self._spec, candidate], self._partition))
        return self._part(candidate.source_property, candidate)

    def _texts(self, found: Sequence[Value], depth: int, run: Run) -> dict[tuple[int, ...], list[str]]:
        texts: dict[tuple[int, ...], list[str]] = {}
        for value, at, _ in found:
            if is_container(value):
                self._skip(run, "a part is an object or array")
            elif not is_empty(value):
                texts.setdefault(at[:depth], []).append(as_text(value))
        return texts

    def _refuse_each(self, path: Path, at: str) -> None:
        if EACH in path:
            raise Invalid(at, f"{self._name} does not allow [] here")

    def _skip(self, run: Run, why: str) -> Any:
        run.warnings.append(f"{self._label}: {why}")


def related_id(reference: str, entity: str | None, label: str, run: Run) -> str | None:
    try:
        id = run.surroundings.related(reference, entity)
    except Invalid:
        run.warnings.append(f"{label}: {reference[:100]!r} cannot be a record id in this partition")
        return None
    if id is None:
        run.warnings.append(f"{label}: the link to {reference} is pending")
    return id


def as_text(value: Any) -> str:
    return value if type(value) is str else orjson.dumps(value).decode()


def _converted(read: Reader, convert: Convert, *, carries: bool = False) -> Produce:
    """`carries`: the value is still the source's, so its meta item goes with it."""

    def produce(record: Json, run: Run) -> Sequence[Value]:
        if not (found := read(record)):
            return found
        return [
            (converted, at, origin if carries else None)
            for value, at, origin in found
            if (converted := convert(value, run)) is not None
        ]

    return produce


_ONE, _MANY = ("source_property",), ("source_properties",)
_OPERATIONS: dict[str, tuple[Callable[[_Builder], Operation], tuple[str, ...], tuple[str, ...]]] = {
    "COPY": (_Builder.copy, _ONE, ()),
    "COPY_SUBSTRUCTURE": (_Builder.copy_substructure, _ONE, ()),
    "CONSTANT": (_Builder.constant, _ONE, ()),
    "RELATIONSHIP": (_Builder.relationship, _ONE, ("related_entity_type",)),
    "RELATIONSHIP_ARRAY": (lambda each: each.relationship(of_array=True), _ONE, ("related_entity_type",)),
    "AGGREGATE": (_Builder.aggregate, _MANY, ("distinct",)),
    "CONCATENATE": (_Builder.concatenate, _MANY, ("delimiter", "require_all")),
    "COPY_ARRAY_INDEX": (_Builder.copy_array_index, (*_ONE, "index"), ()),
    "CONDITIONAL_PRIORITY": (_Builder.conditional_priority, _MANY, ()),
    "REFERENCE_LOOKUP": (_Builder.reference_lookup, (*_ONE, "reference_kind"), ("lookup_properties", "default")),
}
"""How each is built, with its required and its optional fields."""

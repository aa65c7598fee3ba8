"""The ten operations. Each is validated once, and becomes code that visits the values to write."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from pydantic.alias_generators import to_camel

from onewell.core.errors import Invalid
from onewell.core.json import Json
from onewell.core.paths import EACH, PICK, Path, markers
from onewell.core.validation import errors_at, suggest
from onewell.mapping import runtime
from onewell.mapping.codegen import Code, tuple_of
from onewell.mapping.definition import OperationSpec
from onewell.mapping.readers import (
    FoundValue,
    Reader,
    compile_conditions,
    is_filled,
    literal_reader,
    parse_source_path,
    path_reader,
    with_partition,
)
from onewell.mapping.writers import Target
from onewell.osdu.conditions import Conditional
from onewell.osdu.kinds import parse_pattern

_LOOKUP_PROPERTIES = ("data.Code", "data.Name", "data.NameAlias[].AliasName")


@dataclass
class Operation:
    """A validated operation: what it reads, and where it writes."""

    type: str
    label: str
    target: Target
    read: Reader
    sources: list[OperationInput]
    references: Reader | None = None
    """Visits the values that the operation will ask `Resolver.related` about."""


class Candidate(Conditional):
    source_property: str | None = None
    value: Any = None


class OperationInput(NamedTuple):
    """One input of an operation. A literal has no path."""

    path: Path | None
    read: Reader


def compile_operation(spec: OperationSpec, label: str, partition: str) -> Operation:
    """Validate an operation and prepare its reader. `label` names it in warnings."""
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
    return build(_OperationBuilder(spec, name, label, partition))


def converting_reader(read: Reader, convert: Callable[[Any, runtime.Run], Any]) -> Reader:
    """Wrap a reader so that each value goes through `convert`, which gives the value to write, or None."""

    def read_converted(code: Code) -> FoundValue:
        found = read(code)
        value = code.variable(f"{code.constant(convert)}({found.value}, run)")
        code.open(f"if {value} is not None")
        return FoundValue(value, found.positions)

    return read_converted


class _OperationBuilder:
    """Builds an operation from its spec, with a method for each type."""

    def __init__(self, spec: OperationSpec, name: str, label: str, partition: str) -> None:
        self._spec, self._name, self._label, self._partition = spec, name, label, partition
        self._target = parse_source_path(spec.target_property, "targetProperty")
        if self._target[0] != "data" or len(self._target) < 2 or not isinstance(self._target[1], str):
            raise Invalid("targetProperty", f"{spec.target_property!r} is not under data", "start it with 'data.'")
        self._sources: list[OperationInput] = []
        compile_conditions((), [spec], partition)

    def copy(self) -> Operation:
        return self._operation(self._paired_source())

    def copy_substructure(self) -> Operation:
        source = self._paired_source()

        def read(code: Code) -> FoundValue:
            found = source(code)
            self._skip_if(code, f"type({found.value}) not in (dict, list)", "the source is not an object or array")
            return found

        return self._operation(read, merges=True)

    def constant(self) -> Operation:
        return self._operation(literal_reader(self._spec.source_property, [self._spec], self._partition))

    def relationship(self, *, of_array: bool = False) -> Operation:
        if of_array and not markers(self._target):
            self._target += (EACH,)
        source = self._paired_source(of_array=of_array)
        relate = partial(runtime.relate, self._spec.related_entity_type, self._label)
        operation = self._operation(converting_reader(source, relate))
        operation.references = source
        return operation

    def aggregate(self) -> Operation:
        self._refuse_each(self._target, "targetProperty")
        if self._target[-1] is not PICK:
            self._target += (PICK,)
        parts = self._parts(objects=False)

        def read(code: Code) -> FoundValue:
            collected = code.variable("[]")
            for part in parts:
                with code.scope():
                    found = part.read(code)
                    code.line(f"if {is_filled(found.value)}: {collected}.append(({found.value}, {found.origin}))")
            value, origin = code.variable(), code.variable()
            kept = f"{code.constant(runtime.distinct)}({collected})" if self._spec.distinct else collected
            code.open(f"for {value}, {origin} in {kept}")
            return FoundValue(value, [], origin)

        return self._operation(read)

    def concatenate(self) -> Operation:
        parts, depth = self._parts(objects=True), self._target.count(EACH)
        depths = {part.path.count(EACH) for part in parts if part.path}
        if depth and (depth not in depths or depths - {0, depth}):
            raise Invalid("targetProperty", "its [] must pair with those of the parts that have some")

        def read(code: Code) -> FoundValue:
            texts = [self._collect_texts(code, part, positioned=depth > 0) for part in parts]
            positions = [code.variable() for _ in range(depth)]
            if depth:
                collected, texts = texts, [code.variable() for _ in parts]
                each = f"{code.constant(runtime.texts_by_position)}({tuple_of(collected)})"
                code.open(f"for {tuple_of(positions)}, {tuple_of(texts)} in {each}")
            of_paths = [text for text, part in zip(texts, parts, strict=True) if part.path]
            code.open("if " + (" and " if self._spec.require_all and of_paths else " or ").join(of_paths or texts))
            pieces = ", ".join(f"*{text}" for text in texts)
            return FoundValue(code.variable(f"{code.constant(self._spec.delimiter)}.join([{pieces}])"), positions)

        return self._operation(read)

    def copy_array_index(self) -> Operation:
        source = self._paired_source()

        def read(code: Code) -> FoundValue:
            array, positions, origin = source(code)
            index = code.constant(self._spec.index)
            self._skip_if(code, f"type({array}) is not list", "the source is not an array")
            code.open(f"if -len({array}) <= {index} < len({array}) and {array}[{index}] is not None")
            element = f"((*{origin}[0], {index} % len({array})), {origin}[1])"
            return FoundValue(code.variable(f"{array}[{index}]"), positions, element)

        return self._operation(read)

    def conditional_priority(self) -> Operation:
        parts = self._parts(objects=True)
        self._refuse_each(self._target, "targetProperty")
        for number, part in enumerate(parts):
            self._refuse_each(part.path or (), f"sourceProperties[{number}]")

        def read(code: Code) -> FoundValue:
            value, origin = code.variable("None"), code.variable()
            for part in parts:
                with code.scope(f"if {value} is None"):
                    found = part.read(code)
                    code.line(f"if {is_filled(found.value)}: {value}, {origin} = {found.value}, {found.origin}")
            code.open(f"if {value} is not None")
            return FoundValue(value, [], origin)

        return self._operation(read)

    def reference_lookup(self) -> Operation:
        with errors_at("referenceKind"):
            kind = parse_pattern(self._spec.reference_kind or "")
        named = self._spec.lookup_properties or _LOOKUP_PROPERTIES
        properties = tuple(parse_source_path(text, f"lookupProperties[{n}]") for n, text in enumerate(named))
        look_up = partial(
            runtime.look_up,
            kind,
            properties,
            with_partition(self._spec.default, self._partition),
            self._label,
            self._spec.hint,
        )
        return self._operation(converting_reader(self._paired_source(), look_up))

    def _operation(self, read: Reader, *, merges: bool = False) -> Operation:
        return Operation(self._name, self._label, Target(self._target, merges), read, self._sources)

    def _paired_source(self, *, of_array: bool = False) -> Reader:
        path = parse_source_path(self._spec.source_property, "sourceProperty")
        if of_array and not markers(path):
            path += (EACH,)
        if path.count(EACH) != self._target.count(EACH):
            problem = f"has {self._target.count(EACH)} [] where the source has {path.count(EACH)}"
            raise Invalid("targetProperty", problem, "give both as many, or pick one element with [#] or [0]")
        self._sources.append(source := OperationInput(path, path_reader(path, [self._spec], self._partition)))
        return source.read

    def _parts(self, *, objects: bool) -> list[OperationInput]:
        parts = []
        for number, given in enumerate(self._spec.source_properties or ()):
            with errors_at(f"sourceProperties[{number}]"):
                parts.append(self._candidate(given) if objects and isinstance(given, dict) else self._part(given))
        return parts

    def _part(self, text: Any, *owners: Conditional) -> OperationInput:
        path = parse_source_path(text, "")
        self._sources.append(part := OperationInput(path, path_reader(path, [self._spec, *owners], self._partition)))
        return part

    def _candidate(self, given: Json) -> OperationInput:
        candidate = Candidate.parse(given)
        if (candidate.source_property is None) == (candidate.value is None):
            raise Invalid("", "needs either sourceProperty or value")
        if candidate.source_property is None:
            return OperationInput(None, literal_reader(candidate.value, [self._spec, candidate], self._partition))
        return self._part(candidate.source_property, candidate)

    def _collect_texts(self, code: Code, part: OperationInput, *, positioned: bool) -> str:
        """Collect the part's texts in a variable, and return its name: a list, or a list for each position."""
        texts = code.variable("{}" if positioned else "[]")
        with code.scope():
            value, positions, _ = part.read(code)
            other = f"{code.constant(runtime.non_string_text)}({value}, {code.constant(self._label)}, run)"
            text = code.variable(f"{value} if type({value}) is str else {other}")
            into = f"{texts}.setdefault({tuple_of(positions)}, [])" if positioned else texts
            code.line(f"if {text}.strip(): {into}.append({text})")
        return texts

    def _skip_if(self, code: Code, condition: str, why: str) -> None:
        code.line(f"if {condition}: run.skip({code.constant(self._label)}, {code.constant(why)})")
        code.open("else")

    def _refuse_each(self, path: Path, at: str) -> None:
        if EACH in path:
            raise Invalid(at, f"{self._name} does not allow [] here")


class _OperationType(NamedTuple):
    build: Callable[[_OperationBuilder], Operation]
    required_fields: tuple[str, ...]
    optional_fields: tuple[str, ...]


_ONE, _MANY = ("source_property",), ("source_properties",)
_OPERATIONS = {
    "COPY": _OperationType(_OperationBuilder.copy, _ONE, ()),
    "COPY_SUBSTRUCTURE": _OperationType(_OperationBuilder.copy_substructure, _ONE, ()),
    "CONSTANT": _OperationType(_OperationBuilder.constant, _ONE, ()),
    "RELATIONSHIP": _OperationType(_OperationBuilder.relationship, _ONE, ("related_entity_type",)),
    "RELATIONSHIP_ARRAY": _OperationType(lambda each: each.relationship(of_array=True), _ONE, ("related_entity_type",)),
    "AGGREGATE": _OperationType(_OperationBuilder.aggregate, _MANY, ("distinct",)),
    "CONCATENATE": _OperationType(_OperationBuilder.concatenate, _MANY, ("delimiter", "require_all")),
    "COPY_ARRAY_INDEX": _OperationType(_OperationBuilder.copy_array_index, (*_ONE, "index"), ()),
    "CONDITIONAL_PRIORITY": _OperationType(_OperationBuilder.conditional_priority, _MANY, ()),
    "REFERENCE_LOOKUP": _OperationType(
        _OperationBuilder.reference_lookup, (*_ONE, "reference_kind"), ("lookup_properties", "default", "hint")
    ),
}

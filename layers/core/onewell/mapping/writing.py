"""The target side of an operation: code that puts a value into `data`, making the containers on its way."""

from typing import Any, NamedTuple

from onewell.mapping.code import Code, tuple_of
from onewell.mapping.reading import Found, step_into
from onewell.records.paths import EACH, PICK, Path, format_path, value_at
from onewell.values import Json, clone

_HOLE = object()
"""Keeps an array position that nothing has written to yet."""


class Target(NamedTuple):
    path: Path
    merges: bool = False
    """Whether an object is merged into one that is already there."""


Written = tuple[tuple[Path, tuple[int, ...]] | None, Path, Target, Any]
"""A value's origin, where it went, the target that took it there, and the value."""


class Writer:
    """Writes for one entry. The code uses `data`, `gapped`, `appended` and, if traced, `writes`."""

    def __init__(self, code: Code, passed_through: set[Path], *, traced: bool) -> None:
        self._code, self._passed_through, self._traced = code, passed_through, traced
        self._arrays: dict[Path, str] = {}

    def write(self, target: Target, found: Found, label: str) -> None:
        code, path, value = self._code, target.path, found.value
        if shape(path) in self._passed_through:
            # A later operation may write inside this value, which must not change the raw record.
            value = code.variable(f"{code.constant(clone)}({value})")
        if len(path) == 2:
            self._descend(target, value, found)
            return
        with code.scope("try"):
            self._descend(target, value, found)
        problem = f"{label}: {format_path(path)} cannot be reached, because of an earlier value or a missing element"
        code.line(f"except (TypeError, AttributeError, LookupError): run.warnings.append({code.constant(problem)})")

    def each_written(self, path: Path) -> list[str]:
        """Opens loops over the elements already written at each `[]` of the path, and returns their indexes."""
        code, node = self._code, "data"
        positions: list[str] = []
        for depth, step in enumerate(path[1:], 1):
            if EACH not in path[depth:]:
                break
            if step is not EACH and step is not PICK:
                node = step_into(code, node, step)
                continue
            code.open(f"if type({node}) is list")
            if step is EACH:
                positions.append(index := code.variable())
                code.open(f"for {index} in range(len({node}))")
            else:
                index = code.variable(f"appended.get({self._array(path[:depth], positions)}, len({node}))")
            code.open(f"if {index} < len({node}) and {node}[{index}] is not {code.constant(_HOLE)}")
            node = code.variable(f"{node}[{index}]")
        return positions

    def _descend(self, target: Target, value: str, found: Found) -> None:
        code, path, node = self._code, target.path, "data"
        # Element n can only be reached if all that leads to it is there, so nothing is made for it in vain.
        made_from = max((depth for depth, step in enumerate(path) if type(step) is int and step > 0), default=0)
        keys = [code.constant("data")]
        for depth, step in enumerate(path[1:], 1):
            keys.append(key := self._key(path, depth, node, found.positions))
            last, named = depth == len(path) - 1, isinstance(step, str)
            new = value if last else "{}" if isinstance(path[depth + 1], str) else "[]"
            if last and target.merges:
                old = f"{node}.get({key})" if named else f"{node}[{key}] if {key} < len({node}) else None"
                new = code.variable(f"{code.constant(_merged)}({old}, {value})")
            if depth < made_from:
                node = code.variable(f"{node}[{key}]")
            elif named and last:
                code.line(f"{node}[{key}] = {new}")
            elif named:
                node = code.variable(f"{node}.setdefault({key}, {new})")
            else:
                node = self._element(node, key, new, replace=last)
        if self._traced:
            written = f"{found.origin}, {tuple_of(keys)}, {code.constant(target)}, {value}"
            code.line(f"writes.append(({written}))")

    def _key(self, path: Path, depth: int, node: str, positions: list[str]) -> str:
        code, step = self._code, path[depth]
        if isinstance(step, str):
            return code.constant(step)
        code.line(f"if type({node}) is not list: raise TypeError")
        if isinstance(step, int):
            code.line(f"if {step:d} > len({node}): raise IndexError")
            return f"{step:d}"
        if step is EACH:
            return positions[path[:depth].count(EACH)]
        if depth == len(path) - 1:
            return code.variable(f"len({node})")
        return code.variable(f"appended.setdefault({self._array(path[:depth], positions)}, len({node}))")

    def _element(self, array: str, index: str, new: str, *, replace: bool) -> str:
        code = self._code
        element = code.variable()
        code.line(f"if {index} == len({array}): {array}.append({element} := {new})")
        missing = f"{index} > len({array}) or ({element} := {array}[{index}]) is {code.constant(_HOLE)}"
        fill = f"{code.constant(_fill)}({array}, {index}, {element} := {new}, gapped)"
        code.line(f"else: {fill}" if replace else f"elif {missing}: {fill}")
        return element

    def _array(self, path: Path, positions: list[str]) -> str:
        """The key under which `appended` has the element that this entry added to an array."""
        if path not in self._arrays:
            self._arrays[path] = self._code.constant(object())
        enclosing = positions[: path.count(EACH)]
        return tuple_of([self._arrays[path], *enclosing]) if enclosing else self._arrays[path]


def shape(path: Path) -> Path:
    return tuple(step if type(step) is str else EACH for step in path)


def once_closed(at: Path, data: Json) -> Path:
    """Where a place will be after `close_gaps`."""
    closed = list(at)
    for depth, step in enumerate(at):
        if type(step) is int and type(array := value_at(data, at[1:depth])) is list:
            closed[depth] = step - sum(element is _HOLE for element in array[:step])
    return tuple(closed)


def close_gaps(gapped: list[list[Any]]) -> None:
    for array in gapped:
        array[:] = [element for element in array if element is not _HOLE]


def _fill(array: list[Any], index: int, value: Any, gapped: list[list[Any]]) -> None:
    if index >= len(array):
        array.extend([_HOLE] * (index + 1 - len(array)))
        if not gapped or gapped[-1] is not array:
            gapped.append(array)
    array[index] = value


def _merged(old: Any, new: Any) -> Any:
    if type(old) is not dict or type(new) is not dict:
        return new
    return {**old, **{name: _merged(old.get(name), value) for name, value in new.items()}}

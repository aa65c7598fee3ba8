"""Generates the target side of an operation: code that puts a value into `data`, making the containers on its way."""

from typing import Any, NamedTuple

from onewell.core.json import Json, clone
from onewell.core.paths import EACH, PICK, Path, format_path, value_at
from onewell.mapping.codegen import Code, tuple_of
from onewell.mapping.readers import FoundValue, step_into

_GAP = object()
"""Keeps an array position that nothing has written to yet."""


class Target(NamedTuple):
    """Where an operation writes."""

    path: Path
    merges: bool = False
    """Whether an object is merged into one that is already there."""


type TracedWrite = tuple[tuple[Path, tuple[int, ...]] | None, Path, Target, Any]
"""A value's origin, where it went, the target that took it there, and the value."""


class Writer:
    """Generates one entry's writes. The code uses `data`, `gapped`, `appended` and, if traced, `writes`."""

    def __init__(self, code: Code, passed_through: set[Path], *, traced: bool) -> None:
        self._code, self._passed_through, self._traced = code, passed_through, traced
        self._arrays: dict[Path, str] = {}
        self._visited: set[Path] = set()

    def write(self, target: Target, found: FoundValue, label: str) -> None:
        """Generate code that writes a value to the target, or warns if the target cannot be reached."""
        code, path, value = self._code, target.path, found.value
        if path_shape(path) in self._passed_through:
            # A later operation may write inside this value, which must not change the raw record.
            value = code.variable(f"{code.constant(clone)}({value})")
        if len(path) == 2:
            self._descend(target, value, found)
            return
        with code.scope("try"):
            self._descend(target, value, found)
        problem = f"{label}: {format_path(path)} cannot be reached, because of an earlier value or a missing element"
        code.line(f"except (TypeError, AttributeError, LookupError): run.warnings.append({code.constant(problem)})")

    def loop_over_written(self, path: Path) -> list[str]:
        """Open loops over the elements already written at each `[]` of the path, and return their indexes."""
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
                code.open(f"for {index}, {(element := code.variable())} in enumerate({node})")
            else:
                index = code.variable(f"appended.get({self._array(path[:depth], positions)}, len({node}))")
                code.open(f"if {index} < len({node})")
                element = code.variable(f"{node}[{index}]")
            code.open(f"if {element} is not {code.constant(_GAP)}")
            node = element
        return positions

    def _descend(self, target: Target, value: str, found: FoundValue) -> None:
        code, path, node = self._code, target.path, "data"
        # Element n can only be reached if all that leads to it is there, so nothing is made for it in vain.
        made_from = max((depth for depth, step in enumerate(path) if type(step) is int and step > 0), default=0)
        keys = [code.constant("data")]
        start = 1 if made_from or EACH not in path else next(n for n, step in enumerate(path) if type(step) is not str)
        if start > 1:
            node = self._outermost_array(path[1:start])
            keys += map(code.constant, path[1:start])
        with code.scope():
            self._steps(target, value, found.positions, node, keys, made_from)
        if self._traced:
            written = f"{found.origin}, {tuple_of(keys)}, {code.constant(target)}, {value}"
            code.line(f"writes.append(({written}))")

    def _steps(
        self, target: Target, value: str, positions: list[str], node: str, keys: list[str], made_from: int
    ) -> None:
        """Generate the steps from `node`, which `keys` lead to, down to the value, adding each new key to `keys`."""
        code, path, start = self._code, target.path, len(keys)
        for depth, step in enumerate(path[start:], start):
            if not isinstance(step, str) and (depth > start or start == 1):
                code.line(f"if type({node}) is not list: raise TypeError")
            keys.append(key := self._key(path, depth, node, positions))
            last, named = depth == len(path) - 1, isinstance(step, str)
            new = value if last else "{}" if isinstance(path[depth + 1], str) else "[]"
            if last and target.merges:
                old = f"{node}.get({key})" if named else f"{node}[{key}] if {key} < len({node}) else None"
                new = code.variable(f"{code.constant(_merge)}({old}, {value})")
            if depth < made_from:
                node = code.variable(f"{node}[{key}]")
            elif named and last:
                code.line(f"{node}[{key}] = {new}")
            elif named:
                node = code.variable(f"{node}.setdefault({key}, {new})")
            else:
                is_revisit = path[:depth] in self._visited
                self._visited.add(path[:depth])
                if is_revisit and depth == len(path) - 2 and new == "{}" and not target.merges:
                    # Most often an earlier operation has made the element, and this one only adds a member.
                    code.line(f"try: {node}[{key}][{code.constant(path[-1])}] = {value}")
                    code.open("except (TypeError, IndexError)")
                node = self._element(node, key, new, replace=last, is_revisit=is_revisit)

    def _outermost_array(self, names: Path) -> str:
        """Find or make the target's outermost array. A loop does so once, as nothing that it writes can replace it."""
        code, array, node = self._code, self._code.unset_variable(), "data"
        with code.scope(f"if {array} is None"):
            for depth, name in enumerate(names, 1):
                node = code.variable(
                    f"{node}.setdefault({code.constant(name)}, {'[]' if depth == len(names) else '{}'})"
                )
            code.line(f"if type({node}) is not list: raise TypeError")
            code.line(f"{array} = {node}")
        return array

    def _key(self, path: Path, depth: int, node: str, positions: list[str]) -> str:
        code, step = self._code, path[depth]
        if isinstance(step, str):
            return code.constant(step)
        if isinstance(step, int):
            code.line(f"if {step:d} > len({node}): raise IndexError")
            return f"{step:d}"
        if step is EACH:
            return positions[path[:depth].count(EACH)]
        if depth == len(path) - 1:
            return code.variable(f"len({node})")
        return code.variable(f"appended.setdefault({self._array(path[:depth], positions)}, len({node}))")

    def _element(self, array: str, index: str, new: str, *, replace: bool, is_revisit: bool) -> str:
        """Find or make an array's element, and return its variable.

        The likelier case is tested first: the element is there if the entry has written to this array before.
        """
        code = self._code
        element = code.variable()
        fill = f"{code.constant(_fill)}({array}, {index}, {element} := {new}, gapped)"
        missing = f"{index} >= len({array}) or ({element} := {array}[{index}]) is {code.constant(_GAP)}"
        if is_revisit and not replace:
            code.line(f"if {missing}: {fill}")
        else:
            code.line(f"if {index} == len({array}): {array}.append({element} := {new})")
            code.line(f"else: {fill}" if replace else f"elif {missing}: {fill}")
        return element

    def _array(self, path: Path, positions: list[str]) -> str:
        """Write the key under which `appended` has the element that this entry added to an array."""
        if path not in self._arrays:
            self._arrays[path] = self._code.constant(object())
        enclosing = positions[: path.count(EACH)]
        return tuple_of([self._arrays[path], *enclosing]) if enclosing else self._arrays[path]


def path_shape(path: Path) -> Path:
    """Replace every index and marker of a path with `[]`."""
    return tuple(step if type(step) is str else EACH for step in path)


def path_without_gaps(at: Path, data: Json) -> Path:
    """Return what a path will be after `close_gaps`."""
    closed = list(at)
    for depth, step in enumerate(at):
        if type(step) is int and type(array := value_at(data, at[1:depth])) is list:
            closed[depth] = step - sum(element is _GAP for element in array[:step])
    return tuple(closed)


def close_gaps(gapped: list[list[Any]]) -> None:
    """Remove the array positions that nothing wrote to."""
    for array in gapped:
        array[:] = [element for element in array if element is not _GAP]


def _fill(array: list[Any], index: int, value: Any, gapped: list[list[Any]]) -> None:
    if index == len(array):
        array.append(value)
    elif index > len(array):
        array.extend([_GAP] * (index + 1 - len(array)))
        if not gapped or gapped[-1] is not array:
            gapped.append(array)
    array[index] = value


def _merge(old: Any, new: Any) -> Any:
    if type(old) is not dict or type(new) is not dict:
        return new
    return {**old, **{name: _merge(old.get(name), value) for name, value in new.items()}}

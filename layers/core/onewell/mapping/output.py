"""The target side of an operation: the record under construction."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from onewell.mapping.reading import Origin
from onewell.records.paths import EACH, PICK, Path, value_at
from onewell.values import Json

_HOLE = object()
"""Keeps an array position that nothing has written to yet."""


class Target(NamedTuple):
    path: Path
    merges: bool = False
    """Whether an object is merged into one that is already there."""


class Written(NamedTuple):
    origin: Origin | None
    at: Path
    target: Target
    value: Any


class Output:
    __slots__ = ("_gapped", "appended", "root")

    def __init__(self) -> None:
        self.root: Json = {}
        self.appended: dict[Path, int] = {}
        """The element that the current entry has added to each array that it reached by `[#]`."""
        self._gapped: list[list[Any]] = []

    def write(self, target: Target, value: Any, positions: tuple[int, ...]) -> Path | None:
        """Returns where the value went, or None if there is no way to get there."""
        path = target.path
        last = len(path) - 1
        remaining = iter(positions)
        node: Any = self.root
        trail: list[Any] = []
        for depth, step in enumerate(path):
            key: Any = step
            if type(step) is str:
                if type(node) is not dict:
                    return None
                child = node.get(step)
            elif type(node) is not list:
                return None
            else:
                if step is EACH:
                    key = next(remaining)
                elif step is PICK:
                    key = len(node) if depth == last else self.appended.setdefault(tuple(trail), len(node))
                elif key > len(node):
                    return None
                child = node[key] if key < len(node) and node[key] is not _HOLE else None
            trail.append(key)
            if depth == last:
                self._set(node, key, _merged(child, value) if target.merges else value)
            elif child is None:
                if any(type(later) is int and later > 0 for later in path[depth + 1 :]):
                    return None
                child = {} if type(path[depth + 1]) is str else []
                self._set(node, key, child)
            node = child
        return tuple(trail)

    def _set(self, node: Any, key: Any, value: Any) -> None:
        if type(key) is str or key < len(node):
            node[key] = value
            return
        if key > len(node):
            node.extend([_HOLE] * (key - len(node)))
            self._gapped.append(node)
        node.append(value)

    def positions(self, path: Path, trail: Path = ()) -> Iterator[tuple[int, ...]]:
        """The positions, at each `[]` of the path, of the elements already written."""
        if EACH not in path:
            yield ()
        elif path[0] is not EACH:
            step = self.appended.get(trail) if path[0] is PICK else path[0]
            if step is not None:
                yield from self.positions(path[1:], (*trail, step))
        elif type(array := value_at(self.root, trail)) is list:
            for index, element in enumerate(list(array)):
                if element is not _HOLE:
                    yield from ((index, *rest) for rest in self.positions(path[1:], (*trail, index)))

    def once_closed(self, at: Path) -> Path:
        """Where a place will be after `close`."""
        if not self._gapped:
            return at
        closed = list(at)
        for depth, step in enumerate(at):
            if type(step) is int and type(array := value_at(self.root, at[:depth])) is list:
                closed[depth] = step - sum(element is _HOLE for element in array[:step])
        return tuple(closed)

    def close(self) -> Json:
        for array in self._gapped:
            array[:] = [element for element in array if element is not _HOLE]
        data: Json = self.root.get("data", {})
        return data


def _merged(old: Any, new: Any) -> Any:
    if type(old) is not dict or type(new) is not dict:
        return new
    return {**old, **{name: _merged(old.get(name), value) for name, value in new.items()}}

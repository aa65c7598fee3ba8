"""Paths into a record, such as `data.NameAliases[#].AliasName`. Mappings and rules share them."""

import json
import re
from collections.abc import Callable, Sequence
from enum import Enum
from functools import lru_cache
from typing import Any, NamedTuple

from onewell.core.errors import Invalid


class Marker(Enum):
    """A step into an array that names no index: every element, or the one that a condition picks."""

    EACH = "[*]"
    PICK = "[#]"

    __hash__ = object.__hash__  # Enum's own is written in Python, and paths are hashed in hot loops.


EACH, PICK = Marker.EACH, Marker.PICK

type Step = str | int | Marker
type Path = tuple[Step, ...]
type Getter = Callable[[Any], Any]

MAX_STEPS = 32

_NAME = re.compile(r"\s*([^.\[\]]*[^.\[\]\s])")
_BRACKET = re.compile(r'\s*\[\s*(\*|#|[0-9]{1,6}|"(?:[^"\\\x00-\x1f]|\\["\\/])*"|)\s*\]')
_DOT = re.compile(r"\s*\.")
_PLAIN_NAME = re.compile(r"[^.\[\]\s]([^.\[\]]*[^.\[\]\s])?")


@lru_cache(maxsize=4096)
def parse_path(text: str) -> Path:
    """Parse a path into its names, indexes and markers, or raise `Invalid`."""
    steps: list[Step] = []
    position, end = 0, len(text.rstrip())
    while position < end or not steps:
        bracket = _BRACKET.match(text, position)
        if bracket and (steps or bracket[1].startswith('"')):
            steps.append(_parse_bracket(bracket[1]))
            position = bracket.end()
        else:
            dot = _DOT.match(text, position) if steps else None
            name = _NAME.match(text, dot.end() if dot else position) if dot or not steps else None
            if not name:
                problem = f"{text[:200]!r} is not a path: it goes wrong at character {position + 1}"
                raise Invalid("", problem, "write names joined by dots, such as data.tops[].depth")
            steps.append(name[1])
            position = name.end()
        if len(steps) > MAX_STEPS:
            raise Invalid("", f"a path has at most {MAX_STEPS} steps")
    return tuple(steps)


def _parse_bracket(inside: str) -> Step:
    if inside.startswith('"'):
        return str(json.loads(inside))
    return int(inside) if inside.isdigit() else PICK if inside == "#" else EACH


@lru_cache(maxsize=4096)
def format_path(path: Path) -> str:
    text = ""
    for step in path:
        if isinstance(step, Marker):
            text += "[]" if step is EACH else step.value
        elif isinstance(step, str) and _PLAIN_NAME.fullmatch(step):
            text += f".{step}" if text else step
        else:
            text += f"[{json.dumps(step, ensure_ascii=False)}]"
    return text


def markers(path: Path) -> list[Marker]:
    return [step for step in path if isinstance(step, Marker)]


def split_at_markers(path: Path) -> list[Path]:
    """Split a path into the segments before, between and after its markers."""
    segments: list[list[Step]] = [[]]
    for step in path:
        if isinstance(step, Marker):
            segments.append([])
        else:
            segments[-1].append(step)
    return [tuple(segment) for segment in segments]


def with_indexes(path: Path, indexes: Sequence[int]) -> Path:
    """Replace a path's markers with indexes, in order."""
    remaining = iter(indexes)
    return tuple(next(remaining) if isinstance(step, Marker) else step for step in path)


def value_at(node: Any, path: Path) -> Any:
    """Return the value at a path without markers, or None if it is absent."""
    for step in path:
        if type(step) is str:
            if type(node) is not dict:
                return None
            node = node.get(step)
        elif type(node) is list and type(step) is int and step < len(node):
            node = node[step]
        else:
            return None
    return node


def getter(path: Path) -> Getter:
    """Compile `value_at` for one path, with the loop unrolled for the usual lengths."""
    match path:
        case (str(a),):
            return lambda node: node.get(a) if type(node) is dict else None
        case (str(a), str(b)):
            return lambda node: n.get(b) if type(node) is dict and type(n := node.get(a)) is dict else None
        case (str(a), str(b), str(c)):
            return lambda node: (
                m.get(c)
                if type(node) is dict and type(n := node.get(a)) is dict and type(m := n.get(b)) is dict
                else None
            )
    return lambda node: value_at(node, path)


class Hit(NamedTuple):
    """A value that a path leads to, with the index and the element taken at each marker."""

    value: Any
    indexes: tuple[int, ...]
    elements: tuple[Any, ...]


@lru_cache(maxsize=4096)
def finder(path: Path) -> Callable[[Any], list[Hit]]:
    """Compile a function that finds every value at a path, trying all elements at each marker."""
    *to_arrays, to_value = map(getter, split_at_markers(path))

    def find(root: Any) -> list[Hit]:
        reached: list[tuple[Any, tuple[int, ...], tuple[Any, ...]]] = [(root, (), ())]
        for to_array in to_arrays:
            reached = [
                (element, (*indexes, index), (*elements, element))
                for node, indexes, elements in reached
                if type(array := to_array(node)) is list
                for index, element in enumerate(array)
            ]
        return [
            Hit(value, indexes, elements)
            for node, indexes, elements in reached
            if (value := to_value(node)) is not None
        ]

    return find


def values_at(node: Any, names: tuple[str, ...], nulls: bool = False) -> list[Any]:
    """List the values at a path of names. Any array on the way, or at its end, gives each of its elements.

    With `nulls`, a value that is null or absent is listed as None, and not left out.
    """
    if type(node) is list:
        return [value for element in node for value in values_at(element, names, nulls)]
    if not names:
        return [] if node is None and not nulls else [node]
    if type(node) is dict and names[0] in node:
        return values_at(node[names[0]], names[1:], nulls)
    return [None] if nulls else []

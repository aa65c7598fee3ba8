"""Builds the Python function that a mapping definition compiles to.

No text from a definition ever enters the source. Names, literals and labels go through `constant`, which
gives each a variable, so the source holds only this package's own text and integers.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from onewell.core.paths import Path

_EMPTY_OBJECT: dict[str, Any] = {}


class Code:
    """Collects the source of a function of `record` and `run`, and of the parameters that `build` names."""

    def __init__(self) -> None:
        self._prologue: list[str] = []
        self._lines: list[str] = []
        self._depth = 1
        self._constants: dict[str, Any] = {}
        self._variables = 0
        self._objects: dict[Path, str] = {(): "record"}
        self.shared_loop: tuple[str, str] | None = None
        """The index and the element, while several operations share one pass over their source array."""

    def constant(self, value: Any) -> str:
        """Bind a value to a new name, which the generated code can use."""
        name = f"k{len(self._constants)}"
        self._constants[name] = value
        return name

    def variable(self, expression: str | None = None) -> str:
        """Name a new variable, assigning the expression to it if one is given."""
        self._variables += 1
        name = f"v{self._variables}"
        if expression is not None:
            self.line(f"{name} = {expression}")
        return name

    def unset_variable(self) -> str:
        """Name a new variable that is None at the start of the function."""
        name = self.variable()
        self._prologue.append(f"    {name} = None")
        return name

    def line(self, text: str) -> None:
        self._lines.append("    " * self._depth + text)

    def open(self, header: str) -> None:
        """Start a block, which lasts until the enclosing `scope` ends."""
        self.line(f"{header}:")
        self._depth += 1

    @contextmanager
    def scope(self, header: str | None = None) -> Iterator[None]:
        """Close, on exit, every block that was opened inside, including `header` if it is given."""
        depth = self._depth
        if header:
            self.open(header)
        yield
        self._depth = depth

    def raw_object(self, names: Path) -> str:
        """Name a variable with the raw record's object at a path, or an empty one. It is fetched once, at the start."""
        if names not in self._objects:
            parent = self.raw_object(names[:-1])
            name = self._objects[names] = self.variable()
            self._prologue += [
                f"    {name} = {parent}.get({self.constant(names[-1])})",
                f"    if type({name}) is not dict: {name} = {self.constant(_EMPTY_OBJECT)}",
            ]
        return self._objects[names]

    def build(self, *parameters: str) -> Callable[..., Any]:
        """Compile the source, and return the function."""
        header = f"def mapping({', '.join(['record', 'run', *parameters])}):"
        source = "\n".join([header, *self._prologue, *self._lines, "    return"])
        namespace = dict(self._constants)
        exec(compile(source, "<mapping>", "exec"), namespace)
        function: Callable[..., Any] = namespace["mapping"]
        return function


def tuple_of(expressions: list[str]) -> str:
    """Write the source of a tuple of these expressions."""
    return "(" + "".join(f"{each}, " for each in expressions) + ")"

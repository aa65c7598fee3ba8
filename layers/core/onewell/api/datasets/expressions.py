"""Tests of records, joined by "and" and "or" with brackets."""

from collections.abc import Callable, Sequence
from typing import Any

from onewell.core.errors import Invalid
from onewell.datasets.ids import shown

Test = Callable[[Any], bool]

_MAX_DEPTH = 20


class Expression:
    """Tokens joined by `either` and `both`, with brackets. With no `both`, standing side by side means that."""

    def __init__(self, tokens: list[str], either: str, both: str | None, leaf: Callable[[str], Test]) -> None:
        self._tokens, self._either, self._both, self._leaf = tokens[::-1], either, both, leaf

    def parse(self) -> Test:
        test = self._alternatives(0)
        if self._tokens:
            raise Invalid("", f"{shown(self._tokens[-1])} is out of place")
        return test

    def _take(self, token: str) -> bool:
        return self._tokens[-1:] == [token] and bool(self._tokens.pop())

    def _alternatives(self, depth: int) -> Test:
        groups = [[self._term(depth)]]
        while self._tokens and self._tokens[-1] != ")":
            if self._take(self._either):
                groups.append([])
            elif self._both and not self._take(self._both):
                break
            groups[-1].append(self._term(depth))
        return any_of([all_of(group) for group in groups])

    def _term(self, depth: int) -> Test:
        if depth > _MAX_DEPTH:
            raise Invalid("", f"brackets nest at most {_MAX_DEPTH} deep")
        if not self._both and self._take("-"):
            unwanted = self._term(depth + 1)
            return lambda record: not unwanted(record)
        if self._take("("):
            test = self._alternatives(depth + 1)
            if not self._take(")"):
                raise Invalid("", "a bracket is not closed")
            return test
        if not self._tokens or self._tokens[-1] in (")", self._either, self._both):
            raise Invalid("", "a condition is missing")
        return self._leaf(self._tokens.pop())


def any_of(tests: Sequence[Test]) -> Test:
    return tests[0] if len(tests) == 1 else lambda record: any(test(record) for test in tests)


def all_of(tests: Sequence[Test]) -> Test:
    return tests[0] if len(tests) == 1 else lambda record: all(test(record) for test in tests)

"""Parses filter expressions: conditions joined by "and" and "or", with brackets."""

from collections.abc import Callable
from typing import Any

from onewell.core.errors import Invalid
from onewell.core.predicates import all_of, any_of
from onewell.datasets.text import quoted

type Predicate = Callable[[Any], bool]

_MAX_DEPTH = 20


class Expression:
    """Tokens joined by `either` and `both`, with brackets. With no `both`, standing side by side means that."""

    def __init__(
        self, tokens: list[str], or_token: str, and_token: str | None, leaf: Callable[[str], Predicate]
    ) -> None:
        self._tokens, self._or, self._and, self._leaf = tokens[::-1], or_token, and_token, leaf

    def parse(self) -> Predicate:
        test = self._alternatives(0)
        if self._tokens:
            raise Invalid("", f"{quoted(self._tokens[-1])} is out of place")
        return test

    def _take(self, token: str) -> bool:
        return self._tokens[-1:] == [token] and bool(self._tokens.pop())

    def _alternatives(self, depth: int) -> Predicate:
        groups = [[self._term(depth)]]
        while self._tokens and self._tokens[-1] != ")":
            if self._take(self._or):
                groups.append([])
            elif self._and and not self._take(self._and):
                break
            groups[-1].append(self._term(depth))
        return any_of([all_of(group) for group in groups])

    def _term(self, depth: int) -> Predicate:
        if depth > _MAX_DEPTH:
            raise Invalid("", f"brackets nest at most {_MAX_DEPTH} deep")
        if not self._and and self._take("-"):
            unwanted = self._term(depth + 1)
            return lambda record: not unwanted(record)
        if self._take("("):
            test = self._alternatives(depth + 1)
            if not self._take(")"):
                raise Invalid("", "a bracket is not closed")
            return test
        if not self._tokens or self._tokens[-1] in (")", self._or, self._and):
            raise Invalid("", "a condition is missing")
        return self._leaf(self._tokens.pop())

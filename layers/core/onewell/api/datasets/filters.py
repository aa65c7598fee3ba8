"""The conditions of a list: `field=value`, `field=fn(...)`, `_filter` and `_search`."""

import operator
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from onewell.api.datasets.expressions import Expression, Predicate
from onewell.core.errors import Invalid
from onewell.core.json import Json, parse_json
from onewell.core.paths import values_at
from onewell.core.predicates import all_of, any_of
from onewell.core.validation import suggest
from onewell.datasets.text import quoted

_ORDERINGS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}
_FUNCTIONS = ("ne", *_ORDERINGS, "in", "range", "regex")
_TYPES = {"score": float, "timings.late_delta": float, "complete": bool}
_CALL = re.compile(r"([a-z]+)\((.*)\)", re.DOTALL)
_QUOTED = r"""'[^']*'|"[^"]*\""""
_REGEX_SECONDS, _REGEX_STEPS = 3, 2000


class _Text(str):
    """A value from a query string, which takes the type of what it is compared with."""


class Filters:
    """Makes tests of records, and notes the fields that they read."""

    def __init__(self) -> None:
        self.fields: set[str] = set()
        self._regex_seconds = 0.0

    def condition(self, field: str, text: str) -> Predicate:
        if not (call := _CALL.fullmatch(text)):
            return self._comparison(field, "in", [_literal(field, text)])
        function, inside = call.groups()
        if function not in _FUNCTIONS:
            raise Invalid(field, f"{function!r} is not a filter function", suggest(function, _FUNCTIONS))
        if function == "regex":
            return self._regex(field, _unquoted(inside))
        texts = re.findall(rf"\s*({_QUOTED}|[^,]+)", inside) if function in ("in", "range") else [inside]
        if not inside.strip() or (function == "range" and len(texts) != 2):
            raise Invalid(field, f"{function} needs {'two values' if function == 'range' else 'a value'}")
        arguments = [_literal(field, each.strip()) for each in texts]
        if function == "range":
            return all_of(
                [self._comparison(field, "gte", arguments[:1]), self._comparison(field, "lte", arguments[1:])]
            )
        return self._comparison(field, function, arguments)

    def filter(self, text: str) -> Predicate:
        if text.lstrip().startswith("{"):
            return self._parse_json_filter(parse_json(text))
        tokens, rest = [], text.strip()
        while rest:
            length = (
                word.end()
                if (word := re.match(r"[()]|(and|or)(?=[\s(])", rest, re.IGNORECASE))
                else _condition_length(rest)
            )
            tokens.append(rest[:length].lower() if word else rest[:length].strip())
            rest = rest[length:].lstrip()
        return Expression(tokens, "or", "and", self._parse_condition).parse()

    def search(self, text: str) -> Predicate:
        tokens = re.findall(r'[()|]|-(?=\()|(?:"[^"]*"|[^\s()|])+', text)
        return Expression(tokens, "|", None, self._parse_search_term).parse()

    def _parse_condition(self, text: str) -> Predicate:
        field, equals, value = text.partition("=")
        if not equals or not re.fullmatch(r"[^\s<>!]+", field := field.strip()):
            raise Invalid("", f"{quoted(text)} is not a condition", "write field=value or field=gt(value)")
        return self.condition(field, value.strip())

    def _parse_search_term(self, word: str) -> Predicate:
        if word.startswith("-"):
            unwanted = self._parse_search_term(word.lstrip("-"))
            return lambda record: not unwanted(record)
        named = re.fullmatch(r'([^="]+)(==?)(.*)', word)
        fields, wanted = ([named[1]], named[3]) if named else (["_id", "name", "description"], word)
        fits = operator.eq if named and named[2] == "==" else operator.contains
        wanted, paths = wanted.replace('"', "").casefold(), [self._path(field) for field in fields]
        return lambda record: any(
            fits(str(value).casefold(), wanted) for path in paths for value in values_at(record, path)
        )

    def _parse_json_filter(self, given: Any) -> Predicate:
        if not isinstance(given, dict):
            raise Invalid("", f"{quoted(given)} is not an object")
        tests = []
        for field, wanted in given.items():
            if field in ("$and", "$or") and isinstance(wanted, list) and wanted:
                tests.append(
                    (all_of if field == "$and" else any_of)([self._parse_json_filter(each) for each in wanted])
                )
            elif field.startswith("$"):
                raise Invalid("", f"{quoted(field)} cannot stand here", "$and and $or take an array of objects")
            else:
                for name, value in (wanted if isinstance(wanted, dict) else {"$in": [wanted]}).items():
                    if name not in ("$ne", "$gt", "$gte", "$lt", "$lte", "$in") or (name == "$in") != isinstance(
                        value, list
                    ):
                        raise Invalid(
                            field, f"{quoted(name)} cannot be used so", "use $ne, $gt, $gte, $lt, $lte or $in"
                        )
                    tests.append(self._comparison(field, name[1:], value if name == "$in" else [value]))
        return all_of(tests)

    def _comparison(self, field: str, function: str, arguments: Sequence[Any]) -> Predicate:
        path, compare = self._path(field), _ORDERINGS.get(function, operator.eq)
        # For each type that a value may have, the arguments in that type.
        typed: dict[type, list[Any]] = {
            kind: [each for argument in arguments for each in _convert(kind, argument)] for kind in (str, bool, float)
        }
        typed |= {int: typed[float], type(None): [None] if None in arguments and compare is operator.eq else []}

        def holds(record: Json) -> bool:
            return any(
                compare(value, each)
                for value in values_at(record, path, nulls=True)
                for each in typed.get(type(value), ())
            )

        return (lambda record: not holds(record)) if function == "ne" else holds

    def _regex(self, field: str, pattern: str) -> Predicate:
        import re2

        options = re2.Options()
        options.log_errors, options.never_capture = False, True
        try:
            compiled, path = re2.compile(pattern, options), self._path(field)
        except re2.error as error:
            raise Invalid(field, f"{quoted(pattern)} is not a regular expression of RE2") from error
        if compiled.programsize > _REGEX_STEPS:
            raise Invalid(field, f"the regular expression {quoted(pattern)} is too large")

        def matches(text: str) -> bool:
            """Match a pattern within a time limit. RE2's time is linear in the text, but a list can hold much text."""
            if self._regex_seconds > _REGEX_SECONDS:
                raise Invalid(field, f"{quoted(pattern)} takes too long", "simplify it, or filter by more")
            start = time.monotonic()
            match = compiled.search(text)
            self._regex_seconds += time.monotonic() - start
            return bool(match)

        return lambda record: any(isinstance(value, str) and matches(value) for value in values_at(record, path))

    def _path(self, field: str) -> tuple[str, ...]:
        self.fields.add((path := tuple(field.split(".")))[0])
        return path


def is_plain(text: str) -> bool:
    """Tell whether a parameter's value is simply the text to equal."""
    return not _CALL.fullmatch(text) and _unquoted(text) == text != "null"


def _condition_length(text: str) -> int:
    """Measure the condition that the text starts with."""
    depth = 0
    for match in re.finditer(rf"\\.|{_QUOTED}|[()]|(?<=[\s)])(and|or)(?=[\s(]|$)", text, re.IGNORECASE):
        if depth == 0 and (match[1] or match[0] == ")"):
            return match.start()
        depth += {"(": 1, ")": -1}.get(match[0], 0)
    if depth:
        raise Invalid("", "a bracket is not closed")
    return len(text)


def _unquoted(text: str) -> str:
    return text[1:-1] if re.fullmatch(_QUOTED, text) else text


def _literal(field: str, text: str) -> _Text | None:
    if text == "null":
        return None
    value = _Text(_unquoted(text))
    if field in _TYPES and not _convert(_TYPES[field], value):
        raise Invalid(field, f"{quoted(text)} is not {'true or false' if _TYPES[field] is bool else 'a number'}")
    return value


def _convert(kind: type, argument: Any) -> list[Any]:
    """Convert the argument to a value of that type, if it can be one."""
    if not isinstance(argument, _Text):
        return [argument] if (float if type(argument) is int else type(argument)) is kind else []
    with suppress(ValueError, KeyError):
        return [{"true": True, "false": False}[argument.lower()] if kind is bool else kind(argument)]
    return []

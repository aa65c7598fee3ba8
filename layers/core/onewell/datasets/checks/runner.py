"""Checks: reading their expressions, which are parsed and never evaluated, and running them."""

import ast
import inspect
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from itertools import islice
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from onewell.core.errors import Invalid, NotFound
from onewell.core.json import Json
from onewell.core.validation import errors_at, suggest
from onewell.datasets.calendars.holiday_rules import WEEKDAYS
from onewell.datasets.checks.functions import FUNCTIONS, Day
from onewell.datasets.ids import shown

_RESERVED = ("id", "timestamp", "log")
_MAX_FAILURES = 100


class CheckCall(NamedTuple):
    function: str
    arguments: tuple[Any, ...]

    @property
    def calendar(self) -> str | None:
        return self.arguments[2] if self.function == "rollingOffDayTenors" else None


class CheckResult(NamedTuple):
    check: Json
    status: str
    failures: list[str]

    def to_json(self) -> Json:
        return {"_id": "#LOG", "ScriptReturnStatus": self.status, "failures": self.failures}


@lru_cache(1024)
def parse_expression(text: str) -> CheckCall:
    try:
        call = ast.parse(text.strip(), mode="eval").body
        if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Name)) or call.keywords:
            raise ValueError
        name, given = call.func.id, [ast.literal_eval(argument) for argument in call.args]
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError) as error:
        hint = "write one call with literal arguments, such as hasTenor('M01')"
        raise Invalid("", f"{shown(text)} is not a check", hint) from error
    if name not in FUNCTIONS:
        raise Invalid("", f"{shown(name)} is not a check function", suggest(name, FUNCTIONS))
    parameters = _parameters(name)
    usage = f"write {name}({', '.join(parameters)})"
    if len(given) != len(parameters):
        raise Invalid("", f"{name} cannot take {len(given)} arguments", usage)
    arguments = []
    for (parameter, adapter), value in zip(parameters.items(), given, strict=True):
        try:
            arguments.append(adapter.validate_python(value, strict=True))
        except ValidationError as error:
            raise Invalid(
                "", f"{shown(value)} will not do as {parameter}: {error.errors()[0]['msg']}", usage
            ) from error
    if name == "rangeCheck" and arguments[1] > arguments[2]:
        raise Invalid("", "the range ends before it starts", usage)
    return CheckCall(name, tuple(arguments))


@cache
def _parameters(function: str) -> dict[str, TypeAdapter[Any]]:
    _, *parameters = inspect.signature(FUNCTIONS[function]).parameters.values()
    return {each.name: TypeAdapter(each.annotation) for each in parameters}


def expand(checks: Iterable[Json], group: Callable[[str], Json | None]) -> list[Json]:
    """Each group gives way to its checks. One that is gone stays, to fail when it is run."""
    expanded = []
    for check in checks:
        if "group" in check and (found := group(check["group"])):
            inherited = {field: check[field] for field in ("group", "severity", "days", "critical") if field in check}
            expanded += [{**member, **inherited} for member in found["checks"]]
        else:
            expanded.append({"name": check.get("group"), **check})
    return expanded


def check_names(checks: Sequence[Json], at: str) -> None:
    """A run keeps each result under its check's name."""
    seen = set(_RESERVED)
    for check in checks:
        if (name := check["name"]) in seen:
            problem = "is reserved" if name in _RESERVED else "is used twice"
            raise Invalid(at, f"the check name {shown(name)} {problem}", "choose another")
        seen.add(name)


def check_expression(check: Json, has_calendar: Callable[[str], object]) -> None:
    with errors_at("expression"):
        if (calendar := parse_expression(check["expression"]).calendar) is not None and not has_calendar(calendar):
            raise Invalid("", f"there is no calendar {shown(calendar)}")


def run_checks(checks: Iterable[Json], day: Day) -> list[CheckResult]:
    weekday = WEEKDAYS[day.ondate.weekday()]
    return [_run(check, day) for check in checks if weekday in (check.get("days") or WEEKDAYS)]


def _run(check: Json, day: Day) -> CheckResult:
    try:
        if "expression" not in check:
            raise NotFound(f"there is no group {shown(check['group'])}")
        function, arguments = parse_expression(check["expression"])
        failures = [text[:300] for text in islice(FUNCTIONS[function](day, *arguments), _MAX_FAILURES)]
    except (Invalid, NotFound, ArithmeticError) as error:
        return CheckResult(check, "failed", [f"The check could not run: {error}"])
    return CheckResult(check, (check.get("severity") or "failed") if failures else "valid", failures)

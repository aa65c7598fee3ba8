"""Checks: reading their expressions, which are parsed and never evaluated, and running them."""

import ast
import inspect
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from itertools import islice
from typing import Any, NamedTuple, cast

from pydantic import TypeAdapter, ValidationError

from onewell.core.errors import Invalid, NotFound
from onewell.core.json import Json
from onewell.core.validation import errors_at, suggest
from onewell.datasets.calendars.types import WEEKDAYS
from onewell.datasets.checks.functions import FUNCTIONS, CheckInput
from onewell.datasets.checks.types import CheckDefinition, CheckOutcome, CheckStatus, QualityGroup, ResolvedCheck
from onewell.datasets.text import quoted

_RESERVED = ("id", "timestamp", "log")
_INHERITED = ("group", "severity", "days", "critical")
_MAX_FAILURES = 100


class CheckCall(NamedTuple):
    function: str
    arguments: tuple[Any, ...]

    @property
    def calendar(self) -> str | None:
        return self.arguments[2] if self.function == "rollingOffDayTenors" else None


class CheckResult(NamedTuple):
    check: ResolvedCheck
    status: CheckStatus
    failures: list[str]

    def to_json(self) -> CheckOutcome:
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
        raise Invalid("", f"{quoted(text)} is not a check", hint) from error
    if name not in FUNCTIONS:
        raise Invalid("", f"{quoted(name)} is not a check function", suggest(name, FUNCTIONS))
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
                "", f"{quoted(value)} will not do as {parameter}: {error.errors()[0]['msg']}", usage
            ) from error
    if name == "rangeCheck" and arguments[1] > arguments[2]:
        raise Invalid("", "the range ends before it starts", usage)
    return CheckCall(name, tuple(arguments))


@cache
def _parameters(function: str) -> dict[str, TypeAdapter[Any]]:
    _, *parameters = inspect.signature(FUNCTIONS[function]).parameters.values()
    return {each.name: TypeAdapter(each.annotation) for each in parameters}


def expand_groups(
    checks: Iterable[CheckDefinition], group: Callable[[str], QualityGroup | None]
) -> list[ResolvedCheck]:
    """Replace each group with its checks. One that is gone stays, to fail when it is run."""
    expanded: list[Json] = []
    for check in checks:
        if "group" in check and (definition := group(check["group"])):
            inherited = {field: check.get(field) for field in _INHERITED if field in check}
            expanded += [{**member, **inherited} for member in definition["checks"]]
        else:
            expanded.append({"name": check.get("group"), **check})
    return cast("list[ResolvedCheck]", expanded)


def check_names(checks: Sequence[CheckDefinition], at: str) -> None:
    """Refuse unusable names of checks, as a run keeps each result under its check's name."""
    seen = set(_RESERVED)
    for check in checks:
        if (name := check["name"]) in seen:
            problem = "is reserved" if name in _RESERVED else "is used twice"
            raise Invalid(at, f"the check name {quoted(name)} {problem}", "choose another")
        seen.add(name)


def check_expression(check: CheckDefinition, has_calendar: Callable[[str], object]) -> None:
    with errors_at("expression"):
        if (calendar := parse_expression(check["expression"]).calendar) is not None and not has_calendar(calendar):
            raise Invalid("", f"there is no calendar {quoted(calendar)}")


def run_checks(checks: Iterable[ResolvedCheck], day: CheckInput) -> list[CheckResult]:
    weekday = WEEKDAYS[day.ondate.weekday()]
    return [_run(check, day) for check in checks if weekday in (check.get("days") or WEEKDAYS)]


def _run(check: ResolvedCheck, day: CheckInput) -> CheckResult:
    try:
        if "expression" not in check:
            raise NotFound(f"there is no group {quoted(check['group'])}")
        function, arguments = parse_expression(check["expression"])
        failures = [text[:300] for text in islice(FUNCTIONS[function](day, *arguments), _MAX_FAILURES)]
    except (Invalid, NotFound, ArithmeticError) as error:
        return CheckResult(check, "failed", [f"The check could not run: {error}"])
    return CheckResult(check, (check.get("severity") or "failed") if failures else "valid", failures)

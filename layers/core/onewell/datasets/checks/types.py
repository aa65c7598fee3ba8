"""The JSON of checks, of their groups and of their results."""

from typing import Literal, NotRequired, TypedDict

from pydantic import with_config

from onewell.datasets.calendars.types import Weekday

type CheckStatus = Literal["valid", "warning", "failed"]


class CheckDefinition(TypedDict, total=False):
    """A check with a `name` and an `expression`, or a reference to a `group` of them."""

    type: Literal["function", "group"]
    name: str
    description: str
    script: str
    expression: str
    group: str
    severity: Literal["warning", "failed"]
    days: list[Weekday]


class ResolvedCheck(CheckDefinition, total=False):
    """A check as it is run. It always has a `name`, and `group` says where it came from."""

    critical: bool


@with_config(extra="allow")
class QualityGroup(TypedDict):
    """A named list of checks. It keeps any other fields that it was saved with."""

    _id: str
    type: Literal["quality"]
    category: Literal["dataset"]
    name: str
    description: NotRequired[str]
    checks: list[CheckDefinition]


class CheckOutcome(TypedDict):
    _id: Literal["#LOG"]
    ScriptReturnStatus: CheckStatus
    failures: list[str]

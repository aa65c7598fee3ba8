"""The JSON of feeds and datasets once it is validated. Each keeps any other fields that it was saved with."""

from typing import Literal, NotRequired, TypedDict

from pydantic import with_config

from onewell.core.json import Json
from onewell.datasets.checks.types import CheckDefinition

type DefinitionKind = Literal["feed", "dataset"]
type SettingKind = Literal["calendar", "group"]
type DefinitionSource = Literal["private", "common", "public"]
type TenorCounts = dict[str, int]
"""By tenor type, with `*` for the total."""


class _Definition(TypedDict):
    _id: str
    dsid: str
    provider: str
    feed: str
    name: str
    source: DefinitionSource
    description: NotRequired[str]
    category: NotRequired[str]
    priority: NotRequired[Literal["highest", "high", "medium", "low", "lowest"]]
    managed: NotRequired[bool]
    """Only in the lists that include what is not monitored."""


class LoaderRetries(TypedDict, total=False):
    strategy: Literal["linear", "random", "eager", "lazy"]
    retryMinutes: int


@with_config(extra="allow")
class LoaderDefinition(TypedDict):
    id: str
    process: str
    type: NotRequired[Literal["standard", "auto", "manual"]]
    calendar: NotRequired[str | None]
    start: NotRequired[str | None]
    retryStrategy: NotRequired[LoaderRetries | None]


@with_config(extra="allow")
class FeedDefinition(_Definition):
    _type: Literal["DatasetFeed"]
    calendar: str
    timezone: NotRequired[str]
    time: NotRequired[str]
    late: NotRequired[str]
    missing: NotRequired[str]
    smartFeed: NotRequired[bool]
    loaders: NotRequired[list[LoaderDefinition]]


@with_config(extra="allow")
class DatasetDefinition(_Definition):
    _type: Literal["Dataset"]
    product: str
    expected: TenorCounts
    qualityGroup: NotRequired[str]
    expectedChecks: NotRequired[list[CheckDefinition]]
    checks: NotRequired[list[CheckDefinition]]
    criticalChecks: NotRequired[list[CheckDefinition]]
    alerts: NotRequired[bool]


class AuditEntry(TypedDict):
    """Who changed a definition, when and why."""

    timestamp: str
    user: str
    reason: str
    saved: Json | None
    """The fields that were stored. Null after a removal."""

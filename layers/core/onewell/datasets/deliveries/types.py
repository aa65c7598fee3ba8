"""The JSON of deliveries and alerts, as the API returns it. The journal and alerts are also stored in this form."""

from typing import Any, Literal, NotRequired, TypedDict

from pydantic import with_config

from onewell.datasets.definitions.requirements import DeliveryStatus
from onewell.datasets.definitions.types import TenorCounts

type QualityStatus = Literal["unchecked", "valid", "warning", "failed", "severe"]
type SmartStatus = Literal["waiting", "running", "failed", "holiday", "loaded"]
type AlertKind = Literal["late", "missing", "quality", "manual", "held"]
type AlertImpact = Literal["critical", "high", "medium", "low"]
type Arrival = dict[str, DeliveryStatus]
"""The time of day of a load that brought new tenors, with the status after it."""


class DatasetAlert(TypedDict):
    _id: str
    type: Literal["DatasetAlert"]
    dsid: str
    ondate: str
    kind: AlertKind
    impact: AlertImpact
    status: Literal["open", "closed"]
    origin: str
    timestamp: str
    message: str
    request: NotRequired[str]
    """The id of the held load, or of the request for a manual alert, so that a retry does not raise it twice."""
    closed: NotRequired[str]
    closedBy: NotRequired[str]
    reason: NotRequired[str]


class DeliveredLoad(TypedDict):
    id: str
    timestamp: str
    reason: str
    origin: str
    tenors: TenorCounts
    """Those that were new."""


class DeliveryCorrection(TypedDict):
    """A change to a value that an earlier load reported."""

    timestamp: str
    load: str
    event: str | None
    property: str
    old: Any
    new: Any


@with_config(extra="allow")
class CheckRun(TypedDict):
    """One run of checks. Each check's outcome is a further field, under the check's name."""

    id: str
    timestamp: str
    log: list[str]


class Journal(TypedDict, total=False):
    """A page of the lists that only grow."""

    timeline: list[str]
    deliveries: list[DeliveredLoad]
    expectedChecks: list[CheckRun]
    checks: list[CheckRun]
    corrections: list[DeliveryCorrection]
    arrivals: list[Arrival]


class DeliveryTimings(TypedDict):
    expected: NotRequired[str]
    late: NotRequired[str]
    missing: NotRequired[str]
    loaded: NotRequired[str]
    timezone: str
    late_delta: int
    actual: NotRequired[list[Arrival]]
    """Left out of a summary."""


class DeliverySummary(TypedDict):
    """A delivery without its journal."""

    _id: str
    _type: Literal["DatasetDelivery"]
    dsid: str
    ondate: str
    complete: bool
    issues: list[str]
    status: DeliveryStatus
    statusinfo: str
    score: int
    scoreinfo: str
    qualityStatus: QualityStatus
    initialised: str
    timestamp: str
    loadedTimeUTC: NotRequired[str]
    expected: TenorCounts
    actual: TenorCounts
    timings: DeliveryTimings


class DeliveryRecord(DeliverySummary):
    """A delivery with its loads, check runs, corrections and timeline."""

    deliveries: dict[str, DeliveredLoad]
    expectedChecks: dict[str, CheckRun]
    checks: dict[str, CheckRun]
    corrections: list[DeliveryCorrection]
    timeline: list[str]
    smartStatus: NotRequired[SmartStatus]

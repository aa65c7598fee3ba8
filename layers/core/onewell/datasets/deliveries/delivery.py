"""A delivery as it is stored, and as the API shows it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import TypedDict, cast

from onewell.core.json import Json
from onewell.datasets.calendars.times import zone
from onewell.datasets.checks.tenors import TOTAL
from onewell.datasets.definitions.requirements import ON_TIME, SCORES, STATUSES, DeliveryStatus, Requirements
from onewell.datasets.definitions.types import TenorCounts
from onewell.datasets.deliveries.types import (
    DatasetAlert,
    DeliveredLoad,
    DeliveryRecord,
    DeliverySummary,
    DeliveryTimings,
    Journal,
    QualityStatus,
)
from onewell.datasets.ids import DeliveryId

JOURNAL_FIELDS = frozenset(("timeline", "deliveries", "expectedChecks", "checks", "corrections", "timings"))
"""The record's fields that `summary` leaves out, in whole or in part."""


@dataclass
class DeliveryState:
    """What a reset discards."""

    status: DeliveryStatus = "waiting"
    score: int = ON_TIME
    minutes_late: int = 0
    actual: TenorCounts = field(default_factory=lambda: {TOTAL: 0})
    rows: int = 0
    """Wells, which are counted in `actual` and have no events."""
    rejected_rows: int | None = None
    """In the latest load of wells."""
    failures: list[str] = field(default_factory=list)
    """Those of the latest completeness checks."""
    quality: QualityStatus = "unchecked"
    last_load: str = ""
    completed: str | None = None
    complete_notified: bool = False
    """Whether `complete` has been sent."""
    corrections: int = 0

    @property
    def arrived(self) -> bool:
        return any(self.actual.values())


@dataclass
class Delivery:
    dsid: str
    ondate: date
    requirements: Requirements
    initialised: str
    timestamp: str
    state: DeliveryState = field(default_factory=DeliveryState)
    journal: Journal = field(default_factory=Journal)
    """The newest page. `pages` counts the earlier ones, which are stored apart."""
    pages: int = 0
    reset_at_page: int = 0
    timer: str | None = None
    """The key of the timer that is set for its next change."""
    notices: int = 0
    """How many have been made, which numbers the next."""
    alerts: int = 0
    """How many have been raised, which numbers the next."""
    open_alerts: list[DatasetAlert] = field(default_factory=list)

    @property
    def id(self) -> DeliveryId:
        return DeliveryId(self.dsid, self.ondate)

    @property
    def complete(self) -> bool:
        return self.state.completed is not None

    @property
    def issues(self) -> list[str]:
        if self.complete or self.requirements.holiday:
            return []
        return self.requirements.missing_tenors(self.state.actual) + self.state.failures

    def summary(self) -> DeliverySummary:
        state, completed = self.state, self.state.completed
        loaded: _LoadedTime = {"loadedTimeUTC": completed} if completed else {}
        return {
            "_id": str(self.id),
            "_type": "DatasetDelivery",
            "dsid": self.dsid,
            "ondate": self.ondate.isoformat(),
            "complete": self.complete,
            "issues": self.issues,
            "status": state.status,
            "statusinfo": STATUSES[state.status],
            "score": state.score,
            "scoreinfo": SCORES[state.score],
            "qualityStatus": state.quality,
            "initialised": self.initialised,
            "timestamp": self.timestamp,
            **loaded,
            "expected": self.requirements.expected,
            "actual": state.actual,
            "timings": self._timings(),
        }

    def record(self, pages: Iterable[Journal]) -> DeliveryRecord:
        """Build the whole record, given the journal's earlier pages. Only the timeline goes back beyond a reset."""
        every = [*pages, self.journal]
        current, record = every[self.reset_at_page :], cast("DeliveryRecord", self.summary())
        record["timings"]["actual"] = [each for page in current for each in page.get("arrivals", ())]
        record["deliveries"] = _by_load(each for page in current for each in page.get("deliveries", ()))
        record["expectedChecks"] = {run["id"]: run for page in current for run in page.get("expectedChecks", ())}
        record["checks"] = {run["id"]: run for page in current for run in page.get("checks", ())}
        record["corrections"] = [each for page in current for each in page.get("corrections", ())]
        record["timeline"] = [line for page in every for line in page.get("timeline", ())]
        return record

    def _timings(self) -> DeliveryTimings:
        requirements, completed = self.requirements, self.state.completed
        loaded = completed and requirements.time_of_day(self.ondate, datetime.fromisoformat(completed))
        times = {
            "expected": requirements.time,
            "late": requirements.late,
            "missing": requirements.missing,
            "loaded": loaded,
        }
        timings: Json = {name: time for name, time in times.items() if time}
        timings["timezone"], timings["late_delta"] = zone(requirements.zone).key, self.state.minutes_late
        return cast("DeliveryTimings", timings)


class _LoadedTime(TypedDict, total=False):
    loadedTimeUTC: str


def _by_load(batches: Iterable[DeliveredLoad]) -> dict[str, DeliveredLoad]:
    """Index loads by id, adding up the tenors of batches that share one."""
    loads: dict[str, DeliveredLoad] = {}
    for batch in batches:
        if earlier := loads.get(batch["id"]):
            tenors = Counter(earlier["tenors"])
            tenors.update(batch["tenors"])
            batch = {**batch, "tenors": dict(tenors)}
        loads[batch["id"]] = batch
    return loads

"""A delivery as it is stored, and as the API shows it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

from onewell.core.json import Json
from onewell.datasets.calendars.times import zone
from onewell.datasets.checks.tenors import TOTAL
from onewell.datasets.definitions.terms import ON_TIME, SCORES, STATUSES, Terms
from onewell.datasets.ids import DeliveryId

Journal = dict[str, list[Any]]
"""What only grows: `timeline`, `deliveries`, `expectedChecks`, `checks`, `corrections` and `arrivals`."""

JOURNALLED = frozenset(("timeline", "deliveries", "expectedChecks", "checks", "corrections", "timings"))
"""The record's fields that `summary` leaves out, in whole or in part."""


@dataclass
class Findings:
    """What a reset discards."""

    status: str = "waiting"
    score: int = ON_TIME
    minutes_late: int = 0
    actual: dict[str, int] = field(default_factory=lambda: {TOTAL: 0})
    rows: int = 0
    """Wells, which are counted in `actual` and have no events."""
    rejected_rows: int | None = None
    """In the latest load of wells."""
    failures: list[str] = field(default_factory=list)
    """Those of the latest completeness checks."""
    quality: str = "unchecked"
    last_load: str = ""
    completed: str | None = None
    announced: bool = False
    """Whether `complete` has been sent."""
    corrections: int = 0

    @property
    def arrived(self) -> bool:
        return any(self.actual.values())


@dataclass
class Delivery:
    dsid: str
    ondate: date
    terms: Terms
    initialised: str
    timestamp: str
    found: Findings = field(default_factory=Findings)
    journal: Journal = field(default_factory=dict)
    """The newest part. The rest has gone to `pages` items of its own."""
    pages: int = 0
    reset_at_page: int = 0
    timer: str | None = None
    notices: int = 0
    alerts: int = 0
    open_alerts: list[Json] = field(default_factory=list)

    @classmethod
    def from_json(cls, stored: Json) -> Delivery:
        parsed = {
            "ondate": date.fromisoformat(stored["ondate"]),
            "terms": Terms(**stored["terms"]),
            "found": Findings(**stored["found"]),
        }
        return cls(**{**stored, **parsed})

    @property
    def id(self) -> DeliveryId:
        return DeliveryId(self.dsid, self.ondate)

    @property
    def complete(self) -> bool:
        return self.found.completed is not None

    @property
    def issues(self) -> list[str]:
        if self.complete or self.terms.holiday:
            return []
        return self.terms.shortfall(self.found.actual) + self.found.failures

    def summary(self) -> Json:
        found, terms = self.found, self.terms
        loaded = found.completed and terms.time_of_day(self.ondate, datetime.fromisoformat(found.completed))
        times = {"expected": terms.time, "late": terms.late, "missing": terms.missing, "loaded": loaded}
        return {
            "_id": str(self.id),
            "_type": "DatasetDelivery",
            "dsid": self.dsid,
            "ondate": self.ondate.isoformat(),
            "complete": self.complete,
            "issues": self.issues,
            "status": found.status,
            "statusinfo": STATUSES[found.status],
            "score": found.score,
            "scoreinfo": SCORES[found.score],
            "qualityStatus": found.quality,
            "initialised": self.initialised,
            "timestamp": self.timestamp,
            **({"loadedTimeUTC": found.completed} if found.completed else {}),
            "expected": terms.expected,
            "actual": found.actual,
            "timings": {
                **{name: time for name, time in times.items() if time},
                "timezone": zone(terms.zone).key,
                "late_delta": found.minutes_late,
            },
        }

    def record(self, pages: Iterable[Journal]) -> Json:
        whole: Journal = {name: [] for name in (*JOURNALLED, "arrivals")}
        for number, page in enumerate([*pages, self.journal]):
            for name, entries in page.items():
                if number >= self.reset_at_page or name == "timeline":
                    whole[name] += entries
        record = self.summary()
        record["timings"]["actual"] = whole["arrivals"]
        return {
            **record,
            "deliveries": _by_load(whole["deliveries"]),
            **{name: {run["id"]: run for run in whole[name]} for name in ("expectedChecks", "checks")},
            "corrections": whole["corrections"],
            "timeline": whole["timeline"],
        }


def _by_load(batches: Iterable[Json]) -> Json:
    loads: Json = {}
    for batch in batches:
        if earlier := loads.get(batch["id"]):
            tenors = Counter(earlier["tenors"])
            tenors.update(batch["tenors"])
            batch = {**batch, "tenors": dict(tenors)}
        loads[batch["id"]] = batch
    return loads

"""One change to a delivery: its status and score, and the timeline, notices and alerts that go with them.

Nothing here writes. All that an update gathers is stored in one transaction, or thrown away if another writer won.
"""

import uuid
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from onewell.core.json import Json
from onewell.datasets.definitions.configuration import Dataset
from onewell.datasets.definitions.terms import ON_TIME, SCORES, STATUSES
from onewell.datasets.deliveries.delivery import Delivery, Findings
from onewell.datasets.deliveries.events import DeliveryEvents
from onewell.datasets.ids import one_line, stamp

SYSTEM = "system"

_RANKS = {status: rank for rank, status in enumerate(STATUSES)}
_LEVELS = {"late": "warning", "missing": "fatal"}


@dataclass
class Update:
    delivery: Delivery
    dataset: Dataset
    now: datetime
    read_holdings: Callable[[], DeliveryEvents]
    read_previous: Callable[[], Sequence[Json]]
    is_new: bool = False
    origin: str = SYSTEM
    quiet: bool = False
    """For history: nobody is told."""
    actions: list[str] = field(default_factory=list)
    alerts: dict[str, Json] = field(default_factory=dict)
    """Those raised or closed, by id."""
    _holdings: DeliveryEvents | None = None

    @property
    def found(self) -> Findings:
        return self.delivery.found

    @property
    def holdings(self) -> DeliveryEvents:
        self._holdings = self._holdings or self.read_holdings()
        return self._holdings

    def changed_holdings(self) -> Json:
        return self._holdings.changed if self._holdings else {}

    def begin(self) -> None:
        terms = self.delivery.terms
        self.delivery.found = Findings("holiday" if terms.holiday else "waiting", terms.score(0))
        self.log("info", "initialise", f"status changed to {self.found.status}")

    def follow(self, *, afresh: bool = False, phase: str = "lateness") -> None:
        """Bring an incomplete delivery up to the present. Unless `afresh`, a slower clock takes nothing back."""
        delivery, found = self.delivery, self.found
        if delivery.complete:
            return
        status = delivery.terms.status(delivery.ondate, self.now, arrived=found.arrived)
        minutes = delivery.terms.minutes_late(delivery.ondate, self.now)
        if not afresh:
            status, minutes = max(status, found.status, key=_RANKS.__getitem__), max(minutes, found.minutes_late)
        was_missing = found.status == "missing"
        self._set_status(status, "lateness" if status in _LEVELS else phase)
        self._set_lateness(minutes)
        if status == "missing" and not was_missing:
            self.notify("missing")
            self.raise_alert("missing", "high", self._describe(f"is missing: it was due by {delivery.terms.missing}"))
        elif was_missing and status != "missing":
            self.close_alerts(["missing"], "The deadline changed")

    def complete(self, at: datetime) -> None:
        delivery = self.delivery
        self.found.completed = stamp(at)
        self._set_status("loaded", "completeness")
        self._set_lateness(delivery.terms.minutes_late(delivery.ondate, at))
        self.close_alerts(["late", "missing"], "The data has arrived")

    def announce(self) -> None:
        if self.delivery.complete and not self.found.announced and self.found.quality != "severe":
            self.found.announced = True
            self.notify("complete")

    def _set_status(self, status: str, phase: str) -> None:
        if status != self.found.status:
            self.found.status = status
            self.log(_LEVELS.get(status, "info"), phase, f"status changed to {status}")
            if phase == "completeness":
                self.log("info", phase, f"statusinfo changed to {STATUSES[status]}")

    def _set_lateness(self, minutes: int) -> None:
        found, terms = self.found, self.delivery.terms
        before, found.score, found.minutes_late = found.score, terms.score(minutes), minutes
        if found.score == before:
            return
        is_late, is_worse = 0 < found.score < ON_TIME, 0 < found.score < (before or ON_TIME)
        self.log("warning" if is_late else "info", "lateness", f"score changed to {found.score}")
        if not is_worse and not self.delivery.complete:
            self.close_alerts(["late"], "The deadline changed")
        if is_worse or (is_late and not self.delivery.complete):
            self.notify("late")
            self.raise_alert("late", "medium", self._describe(f"was due by {terms.late} ({SCORES[found.score]})"))

    def _describe(self, problem: str) -> str:
        return ". ".join([f"{self.delivery.dsid} for {self.delivery.ondate} {problem}", *self.delivery.issues[:3]])

    def log(self, level: str, phase: str, message: str, origin: str | None = None) -> None:
        origin = origin or (SYSTEM if phase == "lateness" else self.origin)
        time = self.now.astimezone(UTC).isoformat(timespec="microseconds")[:-6]
        self.note("timeline", one_line(f"{time}Z[UTC] {level} {origin} {phase} {message}"))

    def note(self, name: str, *entries: object) -> None:
        self.delivery.journal.setdefault(name, []).extend(entries)

    def notify(self, action: str) -> None:
        if self.dataset.entry.managed and not self.quiet:
            self.actions.append(action)

    def raise_alert(self, kind: str, impact: str, message: str, **extra: str) -> None:
        delivery, manual = self.delivery, kind == "manual"
        if not manual and (self.quiet or not self.dataset.entry.managed or not self.dataset.record.get("alerts", True)):
            return
        delivery.alerts += 1
        alert = {
            "_id": f"{delivery.id}:{delivery.alerts:03}",
            "type": "DatasetAlert",
            "dsid": delivery.dsid,
            "ondate": delivery.ondate.isoformat(),
            "kind": kind,
            "impact": impact,
            "status": "open",
            "origin": self.origin if manual else SYSTEM,
            "timestamp": stamp(self.now),
            "message": message,
            **extra,
        }
        delivery.open_alerts.append(alert)
        self.alerts[alert["_id"]] = alert

    def close_alerts(self, which: Collection[str], reason: str) -> None:
        """`which` holds kinds or ids."""
        for alert in [each for each in self.delivery.open_alerts if each["kind"] in which or each["_id"] in which]:
            self.delivery.open_alerts.remove(alert)
            closing = {"status": "closed", "closed": stamp(self.now), "closedBy": self.origin, "reason": reason}
            self.alerts[alert["_id"]] = {**alert, **closing}

    def notice(self, partition: str, **particulars: object) -> Json:
        """A message for the datasets topic, with an id that no other has."""
        delivery = self.delivery
        delivery.notices += 1
        return {
            "eventId": str(uuid.uuid5(uuid.NAMESPACE_URL, f"{partition}/{delivery.id}/{delivery.notices}")),
            "service": "dataset",
            "id": delivery.dsid,
            "source": self.dataset.record["source"],
            "ondate": delivery.ondate.isoformat(),
            "status": self.found.status,
            "score": self.found.score,
            "qualityStatus": self.found.quality,
            "timestamp": stamp(self.now),
            **particulars,
        }

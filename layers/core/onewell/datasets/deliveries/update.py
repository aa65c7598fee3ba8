"""One change to a delivery: its status and score, and the timeline, notices and alerts that go with them.

Nothing here writes. All that an update gathers is stored in one transaction, or thrown away if another writer won.
"""

import uuid
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from onewell.core.json import Json
from onewell.datasets.definitions.configuration import Dataset
from onewell.datasets.definitions.requirements import ON_TIME, SCORES, STATUSES, DeliveryStatus
from onewell.datasets.deliveries.delivery import Delivery, DeliveryState
from onewell.datasets.deliveries.events import DeliveryEvents
from onewell.datasets.deliveries.outbox import Notice, NoticeAction
from onewell.datasets.deliveries.types import AlertImpact, AlertKind, DatasetAlert, Journal
from onewell.datasets.ids import format_instant
from onewell.datasets.text import one_line

SYSTEM = "system"

_RANKS = {status: rank for rank, status in enumerate(STATUSES)}
_LEVELS = {"late": "warning", "missing": "fatal"}


@dataclass
class Update:
    delivery: Delivery
    dataset: Dataset
    now: datetime
    read_events: Callable[[], DeliveryEvents]
    read_previous: Callable[[], Sequence[Json]]
    is_new: bool = False
    origin: str = SYSTEM
    quiet: bool = False
    """Set for a past load, which raises no alerts and sends no notices."""
    actions: list[NoticeAction] = field(default_factory=list)
    alerts: dict[str, DatasetAlert] = field(default_factory=dict)
    """Those raised or closed, by id."""
    _events: DeliveryEvents | None = None

    @property
    def state(self) -> DeliveryState:
        return self.delivery.state

    @property
    def journal(self) -> Journal:
        return self.delivery.journal

    @property
    def events(self) -> DeliveryEvents:
        self._events = self._events or self.read_events()
        return self._events

    def changed_event_pages(self) -> dict[str, list[Any] | None]:
        return self._events.changed if self._events else {}

    def begin(self) -> None:
        requirements = self.delivery.requirements
        self.delivery.state = DeliveryState("holiday" if requirements.holiday else "waiting", requirements.score(0))
        self.log("info", "initialise", f"status changed to {self.state.status}")

    def update_lateness(self, *, recalculate: bool = False, phase: str = "lateness") -> None:
        """Bring an incomplete delivery up to the present. Only `recalculate` can make it less late."""
        delivery, state = self.delivery, self.state
        if delivery.complete:
            return
        status = delivery.requirements.status(delivery.ondate, self.now, arrived=state.arrived)
        minutes = delivery.requirements.minutes_late(delivery.ondate, self.now)
        if not recalculate:
            status, minutes = max(status, state.status, key=_RANKS.__getitem__), max(minutes, state.minutes_late)
        was_missing = state.status == "missing"
        self._set_status(status, "lateness" if status in _LEVELS else phase)
        self._set_lateness(minutes)
        if status == "missing" and not was_missing:
            self.notify("missing")
            self.raise_alert(
                "missing", "high", self._describe(f"is missing: it was due by {delivery.requirements.missing}")
            )
        elif was_missing and status != "missing":
            self.close_alerts(["missing"], "The deadline changed")

    def complete(self, at: datetime) -> None:
        delivery = self.delivery
        self.state.completed = format_instant(at)
        self._set_status("loaded", "completeness")
        self._set_lateness(delivery.requirements.minutes_late(delivery.ondate, at))
        self.close_alerts(["late", "missing"], "The data has arrived")

    def notify_if_complete(self) -> None:
        if self.delivery.complete and not self.state.complete_notified and self.state.quality != "severe":
            self.state.complete_notified = True
            self.notify("complete")

    def _set_status(self, status: DeliveryStatus, phase: str) -> None:
        if status != self.state.status:
            self.state.status = status
            self.log(_LEVELS.get(status, "info"), phase, f"status changed to {status}")
            if phase == "completeness":
                self.log("info", phase, f"statusinfo changed to {STATUSES[status]}")

    def _set_lateness(self, minutes: int) -> None:
        state, requirements = self.state, self.delivery.requirements
        before, state.score, state.minutes_late = state.score, requirements.score(minutes), minutes
        if state.score == before:
            return
        is_late, is_worse = 0 < state.score < ON_TIME, 0 < state.score < (before or ON_TIME)
        self.log("warning" if is_late else "info", "lateness", f"score changed to {state.score}")
        if not is_worse and not self.delivery.complete:
            self.close_alerts(["late"], "The deadline changed")
        if is_worse or (is_late and not self.delivery.complete):
            self.notify("late")
            self.raise_alert(
                "late", "medium", self._describe(f"was due by {requirements.late} ({SCORES[state.score]})")
            )

    def _describe(self, problem: str) -> str:
        return ". ".join([f"{self.delivery.dsid} for {self.delivery.ondate} {problem}", *self.delivery.issues[:3]])

    def log(self, level: str, phase: str, message: str, origin: str | None = None) -> None:
        origin = origin or (SYSTEM if phase == "lateness" else self.origin)
        time = self.now.astimezone(UTC).isoformat(timespec="microseconds")[:-6]
        self.delivery.journal.setdefault("timeline", []).append(
            one_line(f"{time}Z[UTC] {level} {origin} {phase} {message}")
        )

    def notify(self, action: NoticeAction) -> None:
        if self.dataset.entry.managed and not self.quiet:
            self.actions.append(action)

    def raise_alert(self, kind: AlertKind, impact: AlertImpact, message: str, request: str = "") -> None:
        delivery, manual = self.delivery, kind == "manual"
        is_muted = self.quiet or not self.dataset.entry.managed or not self.dataset.record.get("alerts", True)
        if is_muted and kind not in ("manual", "held"):
            return
        delivery.alerts += 1
        alert: DatasetAlert = {
            "_id": f"{delivery.id}:{delivery.alerts:03}",
            "type": "DatasetAlert",
            "dsid": delivery.dsid,
            "ondate": delivery.ondate.isoformat(),
            "kind": kind,
            "impact": impact,
            "status": "open",
            "origin": self.origin if manual else SYSTEM,
            "timestamp": format_instant(self.now),
            "message": message,
        }
        if request:
            alert["request"] = request
        delivery.open_alerts.append(alert)
        self.alerts[alert["_id"]] = alert

    def close_alerts(self, which: Collection[str], reason: str) -> None:
        """Close the open alerts whose kinds or ids are in `which`."""
        for alert in [each for each in self.delivery.open_alerts if each["kind"] in which or each["_id"] in which]:
            self.delivery.open_alerts.remove(alert)
            self.alerts[alert["_id"]] = {
                **alert,
                "status": "closed",
                "closed": format_instant(self.now),
                "closedBy": self.origin,
                "reason": reason,
            }

    def notice(self, partition: str, action: NoticeAction) -> Notice:
        """Make a message for the datasets topic, with an id that no other has."""
        delivery = self.delivery
        delivery.notices += 1
        return {
            "eventId": str(uuid.uuid5(uuid.NAMESPACE_URL, f"{partition}/{delivery.id}/{delivery.notices}")),
            "service": "dataset",
            "id": delivery.dsid,
            "source": self.dataset.record["source"],
            "ondate": delivery.ondate.isoformat(),
            "status": self.state.status,
            "score": self.state.score,
            "qualityStatus": self.state.quality,
            "timestamp": format_instant(self.now),
            "action": action,
        }

    def alert_notice(self, partition: str, alert: DatasetAlert) -> Notice:
        """Make the notice that an alert was raised or closed."""
        id = f"DatasetAlert/{self.delivery.dsid}"
        return {**self.notice(partition, "update"), "service": "alertrecord", "id": id, "alert": alert}

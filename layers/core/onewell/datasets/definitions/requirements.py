"""What is asked of one delivery, and the status and score that follow from the time."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Literal

from onewell.datasets.calendars.times import instant, time_of_day, zone_name
from onewell.datasets.checks.tenors import TOTAL
from onewell.datasets.checks.types import ResolvedCheck
from onewell.datasets.definitions.types import TenorCounts

MINUTE = timedelta(minutes=1)
ON_TIME = 4

type DeliveryStatus = Literal["waiting", "active", "partial", "late", "missing", "holiday", "loaded"]

STATUSES: dict[DeliveryStatus, str] = {
    "waiting": "Waiting for data",
    "active": "Data is due",
    "partial": "Some data has been loaded",
    "late": "Data is late",
    "missing": "Data is missing",
    "holiday": "No data expected",
    "loaded": "Loaded data matches expected",
}
"""A status only moves down this list."""
SCORES = ("Holiday", "Late Data: > 4h", "Late Data: < 4h", "Late Data: < 1h", "No issues on this day")

_LAST_MINUTE_OF_SCORE = {4: 0, 3: 60, 2: 240}


@dataclass(frozen=True)
class Requirements:
    """Copied from the dataset and its feed, so that later changes to those leave the past alone."""

    expected: TenorCounts
    checks: list[ResolvedCheck]
    holiday: bool
    zone: str
    """The feed's zone."""
    timezone: str | None = None
    """The zone of times that name none."""
    time: str | None = None
    late: str | None = None
    missing: str | None = None
    smart: bool = False

    def status(self, ondate: date, at: datetime, *, arrived: bool) -> DeliveryStatus:
        """Work out the status of a delivery that is not complete."""
        if self.holiday:
            return "holiday"
        if self.missing and at >= instant(self.missing, self.timezone, ondate) + MINUTE:
            return "missing"
        if self.late and at >= instant(self.late, self.timezone, ondate) + MINUTE:
            return "late"
        if arrived:
            return "partial"
        return "active" if self.time and at >= instant(self.time, self.timezone, ondate) else "waiting"

    def minutes_late(self, ondate: date, at: datetime) -> int:
        if self.holiday or not self.late:
            return 0
        return max(0, (at - instant(self.late, self.timezone, ondate)) // MINUTE)

    def score(self, minutes_late: int) -> int:
        if self.holiday:
            return 0
        return next((score for score, last in _LAST_MINUTE_OF_SCORE.items() if minutes_late <= last), 1)

    def next_change(self, ondate: date, status: DeliveryStatus, score: int) -> datetime | None:
        """Find when time alone will next alter this status or score."""
        if status in ("holiday", "loaded"):
            return None
        changes = []
        if self.time and status == "waiting":
            changes.append(instant(self.time, self.timezone, ondate))
        if self.late and score in _LAST_MINUTE_OF_SCORE:
            changes.append(instant(self.late, self.timezone, ondate) + (_LAST_MINUTE_OF_SCORE[score] + 1) * MINUTE)
        if self.missing and status != "missing":
            changes.append(instant(self.missing, self.timezone, ondate) + MINUTE)
        return min(changes, default=None)

    def missing_tenors(self, actual: TenorCounts) -> list[str]:
        issues = [
            f"Expected {least} {'total' if type == TOTAL else type} tenors, got {actual.get(type, 0)}"
            for type, least in sorted(self.expected.items())
            if actual.get(type, 0) < least
        ]
        return issues if issues or actual[TOTAL] else ["Expected 1 total tenors, got 0"]

    def time_of_day(self, ondate: date, at: datetime) -> str:
        return time_of_day(at, zone_name(self.late, self.timezone) if self.late else self.zone, ondate)

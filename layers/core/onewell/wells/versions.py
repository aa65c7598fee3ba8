"""Decides which of two versions of a source's well stands.

The order in which they arrive makes no difference, with one exception: of two well lists of one date, the later load
wins, so that a list can be corrected.
"""

from datetime import UTC, datetime, timedelta
from typing import Literal, NamedTuple

type RowOutcome = Literal["new", "updated", "deleted", "unchanged", "stale"]

CLOCK_SKEW = timedelta(minutes=5)
"""A time that is further ahead than this is in the future."""

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_DAY = timedelta(days=1) // _MICROSECOND


class Version(NamedTuple):
    """One version of a row. Times are in epoch microseconds."""

    at: int
    """`__UPDATED_AT`."""
    dated: bool
    """False if `at` is only the time of the load."""
    loaded_at: int
    """When its well list was loaded. 0 for a `WELL_HEADERS` row."""
    deleted: bool = False
    content: str = ""
    """The SHA-256 of the parsed row."""

    def is_older_than(self, other: Version) -> bool:
        return self._time_against(other) < other._time_against(self)

    def _time_against(self, other: Version) -> tuple[int, int]:
        """Return what orders two versions. A list dated by its day alone ties with an undated load of that day."""
        is_same_day = self.at % _DAY == 0 and 0 <= other.at - self.at < _DAY
        ties = self.dated and not other.dated and self.loaded_at and is_same_day
        return other.at if ties else self.at, self.loaded_at


class Verdict(NamedTuple):
    replaces: bool
    outcome: RowOutcome
    warning: str = ""


def compare_versions(incoming: Version, stored: Version | None) -> Verdict:
    """Decide what an incoming version does to the stored one."""
    if stored is None:
        return Verdict(True, "deleted" if incoming.deleted else "new")
    if incoming.is_older_than(stored):
        return Verdict(False, "stale")
    is_newer = stored.is_older_than(incoming)
    if (incoming.deleted, incoming.content) == (stored.deleted, stored.content):
        return Verdict(is_newer, "unchanged")
    warning = ""
    if not is_newer:
        winner = "the delete" if incoming.deleted != stored.deleted else "the one with the greater SHA-256"
        warning = f"another version of this row has the same time and other content, and {winner} wins"
        if (incoming.deleted, incoming.content) < (stored.deleted, stored.content):
            return Verdict(False, "stale", warning)
    return Verdict(True, "deleted" if incoming.deleted else "updated", warning)


def to_microseconds(instant: datetime) -> int:
    return (instant - _EPOCH) // _MICROSECOND


def from_microseconds(microseconds: int) -> datetime:
    return _EPOCH + microseconds * _MICROSECOND

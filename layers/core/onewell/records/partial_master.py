"""What reading needs from mastering, to show a golden record to a caller who may read only a part of it."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol

from onewell.osdu.types import Record, RecordContent


class PartialMaster(NamedTuple):
    """A stored golden record, and those of its contributors that a caller may read."""

    stored: Record
    contributors: list[Record]
    as_of: str | None
    """The time whose overrides apply. None for the present."""


class OverridePeriod(NamedTuple):
    """When an override was in force."""

    id: str
    start: str
    end: str | None

    def includes(self, time: str) -> bool:
        return self.start <= time and (self.end is None or time < self.end)


class Merger(Protocol):
    def merge(self, masters: Sequence[PartialMaster]) -> list[RecordContent]:
        """Merge each golden record again, from the given contributors."""

    def override_periods(self, record_ids: Collection[str]) -> dict[str, list[OverridePeriod]]:
        """Return every override that has been pinned on each of these records."""

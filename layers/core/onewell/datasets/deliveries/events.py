"""The events that a delivery holds, merged from all its loads."""

from collections.abc import Iterable
from typing import Any, TypedDict

from onewell.core.json import Json, canonical_json, is_container
from onewell.datasets.checks.tenors import tenor_of
from onewell.datasets.deliveries.reported_load import ReportedLoad, event_key
from onewell.datasets.deliveries.types import DeliveryCorrection
from onewell.datasets.errors import TooLarge
from onewell.datasets.ids import format_instant

MAX_EVENTS = 100_000
MAX_LOADS = 10_000

_EVENTS_PER_PAGE = 2_000
_FINGERPRINTS = "receipts"


class _StoredEvent(TypedDict):
    event: Json
    first: str
    """The earliest time of a load that held it."""
    created: str
    times: dict[str, str]
    """When each property was last reported. For those that are left out, it is `created`."""


class DeliveryEvents:
    """A delivery's events, stored in pages so that a load rewrites only those that it touches."""

    def __init__(self, parts: Iterable[tuple[str, list[Any]]]) -> None:
        stored = dict(parts)
        self._stored = list(stored)
        self._fingerprints: list[str] = stored.pop(_FINGERPRINTS, [])
        self._entries: list[_StoredEvent] = [entry for page in stored.values() for entry in page]
        self.changed: dict[str, list[Any] | None] = {}
        """The parts to write, or with None to delete."""

    def list_events(self, until: str = "~") -> list[Json]:
        return [entry["event"] for entry in self._entries if entry["first"] <= until]

    def arrivals(self) -> set[str]:
        return {entry["first"] for entry in self._entries}

    def has(self, load: ReportedLoad) -> bool:
        return load.fingerprint in self._fingerprints

    def merge(self, load: ReportedLoad) -> tuple[bool, list[DeliveryCorrection]]:
        """Merge a load's events. Return whether any data changed, and the corrections."""
        at, changed, touched = format_instant(load.at), False, set()
        corrections: list[DeliveryCorrection] = []
        positions = {event_key(entry["event"]): position for position, entry in enumerate(self._entries)}
        for key, event in load.events.items():
            if (position := positions.get(key)) is None:
                position, changed = len(self._entries), True
                self._entries.append({"event": dict(event), "first": at, "created": at, "times": {}})
            else:
                for name, old in _merge(self._entries[position], event, at):
                    changed = True
                    if old is not ...:
                        label = event.get("_id") or tenor_of(event)
                        corrections.append(
                            {
                                "timestamp": at,
                                "load": load.id,
                                "event": label,
                                "property": name,
                                "old": old,
                                "new": event[name],
                            }
                        )
            touched.add(position // _EVENTS_PER_PAGE)
        self._fingerprints.append(load.fingerprint)
        if len(self._entries) > MAX_EVENTS or len(self._fingerprints) > MAX_LOADS:
            raise TooLarge("events", f"a delivery holds at most {MAX_EVENTS:,} events, from {MAX_LOADS:,} loads")
        self.changed |= {
            f"{page:03}": self._entries[page * _EVENTS_PER_PAGE : (page + 1) * _EVENTS_PER_PAGE] for page in touched
        }
        self.changed[_FINGERPRINTS] = self._fingerprints
        return changed, corrections

    def discard(self) -> None:
        self._entries, self._fingerprints = [], []
        self.changed = dict.fromkeys(self._stored)


def _merge(entry: _StoredEvent, event: Json, at: str) -> list[tuple[str, Any]]:
    """Merge an event, and return the properties that changed, each with its old value or `...` for none."""
    stored, times, changes = entry["event"], entry["times"], []
    entry["first"] = min(entry["first"], at)
    for name, value in event.items():
        if name == "_id" or (name in stored and at < times.get(name, entry["created"])):
            continue
        # When an event was made is no part of its data: a loader that runs again gives a new time.
        if name != "eventtime" and not (name in stored and _same(stored[name], value)):
            changes.append((name, stored.get(name, ...)))
        stored[name], times[name] = value, at
    return changes


def _same(old: Any, new: Any) -> bool:
    if is_container(old):
        return canonical_json(old) == canonical_json(new)
    return bool(old == new) and (type(old) is bool) == (type(new) is bool)

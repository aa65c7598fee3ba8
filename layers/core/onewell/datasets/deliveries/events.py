"""The events that a delivery holds, merged from all its loads."""

from collections.abc import Iterable
from typing import Any

from onewell.core.json import Json, canonical_json, is_container
from onewell.datasets.checks.tenors import tenor_of
from onewell.datasets.deliveries.reported_load import ReportedLoad, event_key
from onewell.datasets.ids import TooLarge, stamp

MAX_EVENTS = 100_000
MAX_LOADS = 10_000

_PAGE = 2_000
_RECEIPTS = "receipts"


class DeliveryEvents:
    """Stored in pages, so that a load rewrites only those that it touches.

    An entry has the `event`; `first`, the earliest time of a load that held it; and `times`, which says when each
    property was last reported, with `created` for those that it leaves out.
    """

    def __init__(self, parts: Iterable[tuple[str, list[Any]]]) -> None:
        stored = dict(parts)
        self._stored = list(stored)
        self._receipts: list[str] = stored.pop(_RECEIPTS, [])
        self._entries: list[Json] = [entry for page in stored.values() for entry in page]
        self.changed: dict[str, list[Any] | None] = {}
        """The parts to write, or with None to delete."""

    def events(self, until: str = "~") -> list[Json]:
        return [entry["event"] for entry in self._entries if entry["first"] <= until]

    def arrivals(self) -> set[str]:
        return {entry["first"] for entry in self._entries}

    def has(self, load: ReportedLoad) -> bool:
        return load.fingerprint in self._receipts

    def merge(self, load: ReportedLoad) -> tuple[bool, list[Json]]:
        """Returns whether any data changed, and the corrections."""
        at, changed, touched = stamp(load.at), False, set()
        corrections: list[Json] = []
        places = {event_key(entry["event"]): place for place, entry in enumerate(self._entries)}
        for key, event in load.events.items():
            if (place := places.get(key)) is None:
                place, changed = len(self._entries), True
                self._entries.append({"event": dict(event), "first": at, "created": at, "times": {}})
            else:
                for name, old in _merge(self._entries[place], event, at):
                    changed = True
                    if old is not ...:
                        about = {"timestamp": at, "load": load.id, "event": event.get("_id") or tenor_of(event)}
                        corrections.append({**about, "property": name, "old": old, "new": event[name]})
            touched.add(place // _PAGE)
        self._receipts.append(load.fingerprint)
        if len(self._entries) > MAX_EVENTS or len(self._receipts) > MAX_LOADS:
            raise TooLarge("events", f"a delivery holds at most {MAX_EVENTS:,} events, from {MAX_LOADS:,} loads")
        self.changed |= {f"{page:03}": self._entries[page * _PAGE : (page + 1) * _PAGE] for page in touched}
        self.changed[_RECEIPTS] = self._receipts
        return changed, corrections

    def discard(self) -> None:
        self._entries, self._receipts = [], []
        self.changed = dict.fromkeys(self._stored)


def _merge(entry: Json, event: Json, at: str) -> list[tuple[str, Any]]:
    """The properties that changed, each with its old value, or `...` for none."""
    held, times, changes = entry["event"], entry["times"], []
    entry["first"] = min(entry["first"], at)
    for name, value in event.items():
        if name == "_id" or (name in held and at < times.get(name, entry["created"])):
            continue
        # When an event was made is no part of its data: a loader that runs again gives a new time.
        if name != "eventtime" and not (name in held and _same(held[name], value)):
            changes.append((name, held.get(name, ...)))
        held[name], times[name] = value, at
    return changes


def _same(old: Any, new: Any) -> bool:
    if is_container(old):
        return canonical_json(old) == canonical_json(new)
    return bool(old == new) and (type(old) is bool) == (type(new) is bool)

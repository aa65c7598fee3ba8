"""Stores what a worker is about to change and must check again, so that a retry can finish the work."""

import secrets
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from onewell.core.json import digest
from onewell.storage import keys
from onewell.storage.documents import Change, Documents, Put

_KEEP_SECONDS = 30 * 24 * 3600  # longer than a message can wait in its queue and then as a dead letter


@dataclass
class DirtySet:
    """The records, masters and buckets from which to read everything that a change can reach."""

    records: set[str] = field(default_factory=set)
    masters: set[str] = field(default_factory=set)
    buckets: set[str] = field(default_factory=set)

    def add(self, records: Iterable[str] = (), masters: Iterable[str] = (), buckets: Iterable[str] = ()) -> bool:
        """Add ids, and say whether any is new."""
        before = len(self.records) + len(self.masters) + len(self.buckets)
        self.records.update(records)
        self.masters.update(masters)
        self.buckets.update(buckets)
        return len(self.records) + len(self.masters) + len(self.buckets) > before

    def update(self, other: DirtySet) -> bool:
        """Add all the ids of another set, and say whether any is new."""
        return self.add(other.records, other.masters, other.buckets)


def encode_dirty_set(dirty: DirtySet) -> list[list[str]]:
    """Return the stored form: three lists, known by position."""
    return [list(dirty.records), list(dirty.masters), list(dirty.buckets)]


def decode_dirty_set(stored: Sequence[Sequence[str]]) -> DirtySet:
    records, masters, buckets = stored
    return DirtySet(records=set(records), masters=set(masters), buckets=set(buckets))


class Checkpoint:
    """The stored dirty set of one attempt at a message. It takes over those of every other attempt.

    It deletes only its own, since another may belong to a second copy of the message that is yet to be retried.
    """

    def __init__(self, documents: Documents, message_ids: Collection[str]) -> None:
        self._documents = documents
        self._name = keys.CHECKPOINT + digest(sorted(message_ids))[:32]
        self._part = secrets.token_hex(8)
        self._stored = DirtySet()
        self._taken_over = DirtySet()
        self._written = False
        self.pending = DirtySet()
        """What has not been checked yet."""

    def save(self, dirty: DirtySet) -> None:
        """Add to what is pending, and store it. Call this before the writes that make it dirty."""
        self.pending.update(dirty)
        if self._stored.update(dirty):
            self._written = True
            self._documents.put(Put(self._name, self._part, encode_dirty_set(self._stored), keep_seconds=_KEEP_SECONDS))

    def take_over(self) -> None:
        """Add to what is pending whatever other attempts at the message have stored."""
        for part, (_, stored) in self._documents.parts(self._name):
            if part != self._part and self._taken_over.update(dirty := decode_dirty_set(stored)):
                self.pending.update(dirty)

    def pop_pending(self) -> DirtySet:
        """Return what was pending, now that it has been checked, and start an empty set."""
        checked, self.pending = self.pending, DirtySet()
        return checked

    def delete(self) -> None:
        if self._written:
            self._documents.commit([Change([Put(self._name, self._part, None)], redone=True)])


def hand_over(documents: Documents, failed: Iterable[Collection[str]], successor: Collection[str]) -> None:
    """Copy the checkpoints of failed runs, each given by its ids, to the run of the `successor` ids.

    The failed runs will not be retried with the same ids, so that run must finish their work.
    """
    dirty = DirtySet()
    for ids in failed:
        (earlier := Checkpoint(documents, ids)).take_over()
        dirty.update(earlier.pending)
    Checkpoint(documents, successor).save(dirty)

"""What a worker has disturbed and must check again. It is stored first, so that a retry can finish the job."""

import secrets
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from onewell.core.json import digest
from onewell.storage.documents import Change, Documents, Put

_KEEP_SECONDS = 30 * 24 * 3600  # longer than a message can wait in its queue and then as a dead letter


@dataclass
class DirtySet:
    """Places from which to read the records that a change can reach."""

    records: set[str] = field(default_factory=set)
    masters: set[str] = field(default_factory=set)
    buckets: set[str] = field(default_factory=set)

    def add(self, records: Iterable[str] = (), masters: Iterable[str] = (), buckets: Iterable[str] = ()) -> bool:
        """True if something is new."""
        before = len(self.records) + len(self.masters) + len(self.buckets)
        self.records.update(records)
        self.masters.update(masters)
        self.buckets.update(buckets)
        return len(self.records) + len(self.masters) + len(self.buckets) > before


class Checkpoint:
    """Each try at a message has a to-do of its own, and takes over those of every other try.

    It deletes only its own, since another may belong to a second copy of the message that is yet to be retried.
    """

    def __init__(self, documents: Documents, message_ids: Collection[str]) -> None:
        self._documents = documents
        self._name = f"to-do|{digest(sorted(message_ids))[:32]}"
        self._part = secrets.token_hex(8)
        self._stored = DirtySet()
        self._taken_over = DirtySet()
        self._written = False
        self.open = DirtySet()
        """What has not been checked yet."""

    def note(self, records: Collection[str] = (), masters: Collection[str] = (), buckets: Collection[str] = ()) -> None:
        self.open.add(records, masters, buckets)
        if self._stored.add(records, masters, buckets):
            dirty = [list(self._stored.records), list(self._stored.masters), list(self._stored.buckets)]
            self._written = True
            self._documents.put(Put(self._name, self._part, dirty, keep_seconds=_KEEP_SECONDS))

    def take_over(self) -> None:
        for part, (_, dirty) in self._documents.parts(self._name):
            if part != self._part and self._taken_over.add(*dirty):
                self.open.add(*dirty)

    def checked(self) -> DirtySet:
        done, self.open = self.open, DirtySet()
        return done

    def finish(self) -> None:
        if self._written:
            self._documents.commit([Change([Put(self._name, self._part, None)], redone=True)])


def hand_over(documents: Documents, failed: Iterable[Collection[str]], heir: Collection[str]) -> None:
    """Runs that failed will not be retried as they were, so the run of other ids must finish their work."""
    dirty = DirtySet()
    for ids in failed:
        (earlier := Checkpoint(documents, ids)).take_over()
        dirty.add(earlier.open.records, earlier.open.masters, earlier.open.buckets)
    Checkpoint(documents, heir).note(dirty.records, dirty.masters, dirty.buckets)

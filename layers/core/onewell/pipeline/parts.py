"""Splits long work into parts, each done by a message of its own, and keeps their results. Jobs and loads use it."""

from collections.abc import Iterable, Iterator
from itertools import batched

from onewell.storage.context import Context
from onewell.storage.documents import Change, Documents, Put
from onewell.storage.events import Event
from onewell.storage.messages import IDS_PER_MESSAGE, Message

KEEP_SECONDS = 30 * 24 * 3600
"""How long a job or load can be looked up."""

_SENT_TOGETHER = 50
_DELETED_TOGETHER = 100


def in_parts(ids: Iterable[str]) -> Iterator[tuple[str, ...]]:
    return batched(ids, IDS_PER_MESSAGE)


def send_parts(context: Context, messages: Iterable[Message]) -> int:
    """Send each part's message as it is made, so that work begins at once. Return how many there were."""
    count = 0
    for some in batched(messages, _SENT_TOGETHER):
        context.send(some)
        count += len(some)
    return count


class PartLog[T]:
    """A value for each part of some work, such as its result, kept for 30 days."""

    def __init__(self, documents: Documents, name: str) -> None:
        self._documents, self._name = documents, name

    def get(self, part: str) -> T | None:
        stored = self._documents.get(self._name, part)
        return stored.value if stored else None

    def all(self) -> Iterator[tuple[str, T]]:
        return ((part, stored.value) for part, stored in self._documents.parts(self._name))

    def save(self, part: str, value: T) -> None:
        self._documents.put(self.put(part, value))

    def put(self, part: str, value: T, expect: int | None = None, event: Event | None = None) -> Put:
        """Make the write of a part's value, to be committed with others."""
        return Put(self._name, part, value, expect, event, KEEP_SECONDS)

    def discard(self) -> None:
        for parts in batched((part for part, _ in self.all()), _DELETED_TOGETHER):
            self._documents.commit([Change([Put(self._name, part, None)]) for part in parts])
        self._documents.discard_files(self._name)

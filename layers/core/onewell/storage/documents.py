"""JSON documents in the store, kept apart by data partition."""

import hashlib
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import orjson

from onewell.core.retry import attempts
from onewell.storage import codec
from onewell.storage.events import Event
from onewell.storage.ports import MAX_ITEM_BYTES, MAX_TRANSACTION_BYTES, Backend, Key, Transaction, Write

MAIN = "."
"""The sort key of a document that is alone under its name, or the main one there."""

_ROOM_FOR_KEYS_AND_EVENT = 8 * 1024


class Document(NamedTuple):
    revision: int
    value: Any


class Put(NamedTuple):
    """A write of one document. `name` is its partition key, and `part` its sort key."""

    name: str
    part: str
    value: Any
    """None deletes the document."""
    expect: int | None = None
    """The revision that must be stored, 0 for no document. None writes regardless."""
    event: Event | None = None
    keep_seconds: int | None = None


class Change(NamedTuple):
    """Puts, and removals from the index, that happen together or not at all."""

    puts: Sequence[Put]
    unindex: Sequence[Key] = ()
    redone: bool = False
    """As `Transaction.recoverable`."""


class Documents:
    """Reads and writes the documents and indexes of one data partition.

    A worker reads again much of what it has read or written. With `cache`, each body is decoded once. Every read still
    goes to the store, so nothing is stale. But values are shared, and must not be changed.
    """

    def __init__(self, backend: Backend, partition: str, *, cache: bool = False) -> None:
        self._cache: dict[Key, tuple[bytes, Any]] | None = {} if cache else None
        self._store = backend.store
        self._files = backend.files
        self._prefix = f"{partition}|"

    def get(self, name: str, part: str = MAIN) -> Document | None:
        return self.get_many("", [name], part).get(name)

    def get_many(self, prefix: str, ids: Iterable[str], part: str = MAIN) -> dict[str, Document]:
        """Read the documents named `prefix + id`, and return those that exist by id."""
        full_prefix = self._prefix + prefix
        items = self._store.get([(full_prefix + id, part) for id in dict.fromkeys(ids)])
        start = len(full_prefix)
        return {key[0][start:]: Document(revision, self._decode(key, body)) for key, (revision, body) in items.items()}

    def parts(self, name: str, after: str = "") -> Iterator[tuple[str, Document]]:
        """Iterate over the documents under a name with their sort keys, in order."""
        for part, item in self._store.query(self._prefix + name, after):
            yield part, Document(item.revision, codec.decode(item.body, self._files.get))

    def put(self, *puts: Put) -> bool:
        """Write documents in one transaction. False if an expected revision was not the stored one."""
        return self.commit([Change(puts)])[0]

    def commit(self, changes: Sequence[Change]) -> list[bool]:
        """Apply each change as a transaction of its own, and tell for each whether its conditions held."""
        return self._store.commit([self._transaction(change) for change in changes]) if changes else []

    def transact(self, doing: str, plan: Callable[[], Sequence[Put]]) -> bool:
        """Commit the puts that `plan` returns, calling it again after a conflict. False if it returned none."""
        for _ in attempts(doing):
            if not (puts := plan()) or self.put(*puts):
                break
        return bool(puts)

    def discard_files(self, name: str) -> None:
        """Delete the files of big documents that were once under a name, and are no longer."""
        folder = self._folder(name)
        if stored := self._files.names(folder):
            in_use = {codec.referenced_file(item.body) for _, item in self._store.query(self._prefix + name)}
            self._files.delete([file for file in stored if file not in in_use])

    def index(self, keys: Iterable[Key], keep_seconds: int | None = None) -> None:
        """Add keys to indexes. Each key is the name of an index and a member."""
        if unique := [(self._prefix + name, member) for name, member in dict.fromkeys(keys)]:
            self._store.index(unique, _expiry(keep_seconds))

    def lookup(self, prefix: str, ids: Iterable[str], limit: int) -> dict[str, list[str]]:
        """Return the first members of the indexes named `prefix + id`, by id."""
        full_prefix = self._prefix + prefix
        found = self._store.lookup([full_prefix + id for id in dict.fromkeys(ids)], limit)
        return {name[len(full_prefix) :]: members for name, members in found.items()}

    def members(self, prefix: str, ids: Iterable[str]) -> set[str]:
        """Return every member of the indexes named `prefix + id`."""
        page = 500
        members: set[str] = set()
        for id, first in self.lookup(prefix, ids, page).items():
            members.update(first)
            if len(first) == page:
                members.update(self.browse(prefix + id, after=first[-1]))
        return members

    def browse(self, name: str, prefix: str = "", after: str = "") -> Iterator[str]:
        """Iterate in order over the members of an index that start with `prefix`."""
        return self._store.browse(self._prefix + name, prefix, after)

    def _transaction(self, change: Change) -> Transaction:
        share = MAX_TRANSACTION_BYTES // (len(change.puts) + len(change.unindex))
        room = min(MAX_ITEM_BYTES, share) - _ROOM_FOR_KEYS_AND_EVENT
        writes = [
            Write(
                (self._prefix + name, part),
                None if value is None else self._encode(name, value, room),
                expect,
                None if event is None else orjson.dumps(event),
                _expiry(keep_seconds),
            )
            for name, part, value, expect, event, keep_seconds in change.puts
        ]
        if self._cache is not None:
            for write, put in zip(writes, change.puts, strict=True):
                self._cache[write.key] = (write.body or b"", put.value)
        return Transaction(writes, [(self._prefix + name, member) for name, member in change.unindex], change.redone)

    def _encode(self, name: str, value: Any, room: int) -> bytes:
        body = codec.encode(value)
        if len(body) <= room:
            return body
        # Named by content, so a write that loses its race cannot damage the winner's file.
        file = f"{self._folder(name)}/{hashlib.sha256(body).hexdigest()}"
        self._files.put(file, body)
        return codec.file_reference(file)

    def _folder(self, name: str) -> str:
        return f"bodies/{hashlib.sha256((self._prefix + name).encode()).hexdigest()}"

    def _decode(self, key: Key, body: bytes) -> Any:
        if self._cache is None:
            return codec.decode(body, self._files.get)
        known = self._cache.get(key)
        if known is None or known[0] != body:
            known = self._cache[key] = (body, codec.decode(body, self._files.get))
        return known[1]


def _expiry(keep_seconds: int | None) -> int | None:
    return None if keep_seconds is None else int(time.time()) + keep_seconds

"""The store on SQLite."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from itertools import batched
from typing import Any

import orjson

from onewell.backends.sqlite.database import Database
from onewell.storage.ports import Item, Key, Transaction, check_key, check_transactions

CHANGES = "changes"
"""The queue of events for the relay: the counterpart of DynamoDB's stream."""

_UPSERT = """
INSERT INTO items VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
SET revision = excluded.revision, expires = excluded.expires, body = excluded.body
"""
_INDEX = """
INSERT INTO index_keys VALUES (?, ?, ?) ON CONFLICT DO UPDATE
SET expires = excluded.expires WHERE expires IS NOT excluded.expires
"""
_EVENTS_IN_A_MESSAGE = 1000
_PAGE = 200
_SWEEP_SECONDS = 3600


class SqliteStore:
    """The `Store` port on SQLite."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._next_sweep = 0.0

    def get(self, keys: Sequence[Key]) -> dict[Key, Item]:
        found = {}
        for sk, pks in _by_sort_key(keys).items():
            rows = self._database.read(
                "SELECT pk, revision, body FROM json_each(?) CROSS JOIN items ON pk = value AND sk = ?", pks, sk
            )
            for pk, revision, body in rows:
                found[pk, sk] = Item(revision, body)
        return found

    def query(self, partition_key: str, after: str = "") -> Iterator[tuple[str, Item]]:
        statement = "SELECT sk, revision, body FROM items WHERE pk = ? AND sk > ? ORDER BY sk LIMIT ?"
        for sk, revision, body in self._pages(statement, partition_key, after):
            yield sk, Item(revision, body)

    def commit(self, transactions: Sequence[Transaction]) -> list[bool]:
        check_transactions(transactions)
        checked = [write.key for each in transactions for write in each.writes if write.expect is not None]
        # Statuses, checkpoints and queue bookkeeping are made again by the message that is then still waiting.
        must_sync = any(
            write.event or not write.expires for each in transactions if not each.recoverable for write in each.writes
        )
        with self._database.writing(synced=must_sync) as connection:
            revisions = _revisions(connection, checked)
            passed = [
                all(write.expect in (None, revisions.get(write.key, 0)) for write in each.writes)
                for each in transactions
            ]
            _apply(connection, [each for each, ok in zip(transactions, passed, strict=True) if ok])
            if (now := time.time()) > self._next_sweep:
                self._next_sweep = now + _SWEEP_SECONDS
                _remove_expired(connection, now)
        return passed

    def index(self, keys: Sequence[Key], expires: int | None = None) -> None:
        for key in keys:
            check_key(key)
        with self._database.writing() as connection:
            connection.executemany(_INDEX, [(*key, expires) for key in sorted(keys)])

    def lookup(self, partition_keys: Sequence[str], limit: int) -> dict[str, list[str]]:
        rows = self._database.read(
            """SELECT value, (SELECT json_group_array(sk) FROM
                   (SELECT sk FROM index_keys WHERE pk = value ORDER BY sk LIMIT ?)) FROM json_each(?)""",
            limit,
            orjson.dumps(partition_keys).decode(),
        )
        return {pk: orjson.loads(members) for pk, members in rows if members != "[]"}

    def browse(self, partition_key: str, prefix: str = "", after: str = "") -> Iterator[str]:
        statement = "SELECT sk FROM index_keys WHERE pk = ? AND sk > ? ORDER BY sk LIMIT ?"
        if prefix > after:
            exact = self._database.read("SELECT 1 FROM index_keys WHERE pk = ? AND sk = ?", partition_key, prefix)
            yield from [prefix] * len(exact)
        for (sk,) in self._pages(statement, partition_key, max(prefix, after)):
            if not sk.startswith(prefix):
                return
            yield sk

    def _pages(self, statement: str, partition_key: str, after: str) -> Iterator[Any]:
        while True:
            rows = self._database.read(statement, partition_key, after, _PAGE)
            yield from rows
            if len(rows) < _PAGE:
                return
            after = rows[-1][0]


def _by_sort_key(keys: Sequence[Key]) -> dict[str, str]:
    """Group partition keys by sort key, each group as a JSON array, so that one statement reads it all."""
    grouped: dict[str, list[str]] = {}
    for pk, sk in keys:
        grouped.setdefault(sk, []).append(pk)
    return {sk: orjson.dumps(pks).decode() for sk, pks in grouped.items()}


def _revisions(connection: sqlite3.Connection, keys: Sequence[Key]) -> dict[Key, int]:
    statement = "SELECT pk, revision FROM json_each(?) CROSS JOIN items ON pk = value AND sk = ?"
    return {
        (pk, sk): revision
        for sk, pks in _by_sort_key(keys).items()
        for pk, revision in connection.execute(statement, (pks, sk))
    }


def _apply(connection: sqlite3.Connection, transactions: Sequence[Transaction]) -> None:
    writes = [write for each in transactions for write in each.writes]
    connection.executemany(
        _UPSERT,
        [(*key, (expect or 0) + 1, expires, body) for key, body, expect, _, expires in writes if body is not None],
    )
    if deleted := [write.key for write in writes if write.body is None]:
        connection.executemany("DELETE FROM items WHERE pk = ? AND sk = ?", deleted)
    if unindexed := [key for each in transactions for key in each.unindex]:
        connection.executemany("DELETE FROM index_keys WHERE pk = ? AND sk = ?", unindexed)
    for events in batched((write.event for write in writes if write.event), _EVENTS_IN_A_MESSAGE):
        body = b"[" + b",".join(events) + b"]"
        connection.execute("INSERT INTO messages (queue, body) VALUES (?, ?)", (CHANGES, body))


def _remove_expired(connection: sqlite3.Connection, now: float) -> None:
    """Delete the expired items and index keys, once some item is a day overdue.

    Index keys have no index of their expiry, so they are swept in one pass.
    """
    if connection.execute("SELECT 1 FROM items WHERE expires < ? LIMIT 1", (now - 24 * 3600,)).fetchone():
        connection.execute("DELETE FROM items WHERE expires < ?", (now,))
        connection.execute("DELETE FROM index_keys WHERE expires < ?", (now,))

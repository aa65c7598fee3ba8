"""The store on SQLite."""

import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import orjson
from filelock import FileLock

from onewell.documents import FORMAT_VERSION
from onewell.errors import Unavailable, UnknownFormat
from onewell.ports import Item, Key, Transaction, check_key, check_transactions
from onewell.values import batched

CHANGES = "changes"
"""The queue that stands where DynamoDB has its stream."""

_SCHEMA = f"""
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE items (
    pk TEXT NOT NULL, sk TEXT NOT NULL, revision INTEGER NOT NULL, expires INTEGER, body BLOB NOT NULL,
    PRIMARY KEY (pk, sk));
CREATE INDEX expiring ON items (expires) WHERE expires IS NOT NULL;
CREATE TABLE index_keys (pk TEXT NOT NULL, sk TEXT NOT NULL, expires INTEGER, PRIMARY KEY (pk, sk)) WITHOUT ROWID;
CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT, queue TEXT NOT NULL,
    failures INTEGER NOT NULL DEFAULT 0, due REAL NOT NULL DEFAULT 0, body BLOB NOT NULL);
CREATE INDEX waiting ON messages (queue, failures, due);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_SETTINGS = """
PRAGMA cache_size = -32768;
PRAGMA wal_autocheckpoint = 20000;
PRAGMA journal_size_limit = 100000000;
"""
_UPSERT = """
INSERT INTO items VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
SET revision = excluded.revision, expires = excluded.expires, body = excluded.body
"""
_INDEX = """
INSERT INTO index_keys VALUES (?, ?, ?) ON CONFLICT DO UPDATE
SET expires = excluded.expires WHERE expires IS NOT excluded.expires
"""
_NO_ROOM = ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE")  # the last two for a quota, too
_EVENTS_IN_A_MESSAGE = 1000
_PAGE = 200


class NoRoom(Unavailable):
    """The disk is full."""


class Database:
    """One connection, shared by this process's threads. Other processes may have the file open too."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = threading.Lock()
        self._synced: bool | None = None
        with self._translated():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._connection = self._connect()
            try:
                self._prepare()
            except Exception:
                self._connection.close()
                raise

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self.folder / "onewell.db", timeout=60, isolation_level=None, check_same_thread=False)

    def _prepare(self) -> None:
        with FileLock(self.folder / "schema.lock"):
            version = self._connection.execute("PRAGMA user_version").fetchone()[0]
            if version == 0:
                self._connection.executescript(_SCHEMA)
        if version > FORMAT_VERSION:
            raise UnknownFormat(
                f"{self.folder} has format {version}, and this release reads format {FORMAT_VERSION}; upgrade onewell"
            )
        self._connection.executescript(_SETTINGS)

    def read(self, statement: str, *parameters: object) -> list[Any]:
        with self._lock, self._translated():
            return self._connection.execute(statement, parameters).fetchall()

    def stream(self, statement: str) -> Iterator[Any]:
        """On a connection of its own, so that writing can go on meanwhile."""
        with self._translated(), closing(self._connect()) as connection:
            yield from connection.execute(statement)

    @contextmanager
    def writing(self, *, synced: bool = False) -> Iterator[sqlite3.Connection]:
        """Any commit survives `kill -9`. A synced one, with all before it, also survives a loss of power."""
        with self._lock, self._translated(), self._connection as connection:
            if synced != self._synced:
                connection.execute(f"PRAGMA synchronous = {'FULL' if synced else 'NORMAL'}")
                self._synced = synced
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, OSError) as error:
            problem = f"the data folder {self.folder} cannot be used: {error}"
            if getattr(error, "sqlite_errorname", "") in _NO_ROOM:
                raise NoRoom(f"{problem}; make room on its disk and try again, as nothing stored is lost") from error
            raise Unavailable(problem) from error


class SqliteStore:
    def __init__(self, database: Database) -> None:
        self._database = database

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
        # Statuses, to-dos and queue bookkeeping are made again by the message that is then still waiting.
        lasting = any(
            write.event or not write.expires for each in transactions if not each.redone for write in each.writes
        )
        with self._database.writing(synced=lasting) as connection:
            revisions = _revisions(connection, checked)
            passed = [
                all(write.expect in (None, revisions.get(write.key, 0)) for write in each.writes)
                for each in transactions
            ]
            _apply(connection, [each for each, ok in zip(transactions, passed, strict=True) if ok])
            _remove_expired(connection)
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
    """Each sort key's partition keys as a JSON array, so that one statement reads them all."""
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


def _remove_expired(connection: sqlite3.Connection) -> None:
    """Index keys have no index of their expiry, so they are swept in one pass, when items are a day overdue."""
    now = time.time()
    if connection.execute("SELECT 1 FROM items WHERE expires < ? LIMIT 1", (now - 24 * 3600,)).fetchone():
        connection.execute("DELETE FROM items WHERE expires < ?", (now,))
        connection.execute("DELETE FROM index_keys WHERE expires < ?", (now,))

"""The SQLite file: its schema, its connection and its transactions."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock

from onewell.core.errors import Unavailable
from onewell.storage.codec import FORMAT_VERSION, check_format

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
_PRAGMAS = """
PRAGMA cache_size = -32768;
PRAGMA wal_autocheckpoint = 20000;
PRAGMA journal_size_limit = 100000000;
"""
_DISK_FULL_ERRORS = ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE")  # the last two for a quota, too
_BUSY_TIMEOUT_SECONDS = 60
_SHARED_COMMIT_ROWS = 2000


class DiskFull(Unavailable):
    """The disk is full."""


class NotTogether(Unavailable):
    """The work does not suit a shared commit, and none of it is kept."""


@dataclass
class _SharedCommit:
    """The state of an open `Database.shared_commit`."""

    rows_left: int = _SHARED_COMMIT_ROWS
    after_commit: list[Callable[[], None]] = field(default_factory=list)

    def count_rows(self, rows: int) -> None:
        self.rows_left -= rows
        if self.rows_left < 0:
            raise NotTogether


class Database:
    """One connection, shared by this process's threads. Other processes may have the file open too."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = threading.RLock()
        self._synced: bool | None = None
        self._shared: _SharedCommit | None = None
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._connection = self._connect()
            try:
                self._prepare()
            except Exception:
                self._connection.close()
                raise
        except (sqlite3.DatabaseError, OSError) as error:
            raise self._translate_error(error) from error

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(
            self.folder / "onewell.db", timeout=_BUSY_TIMEOUT_SECONDS, isolation_level=None, check_same_thread=False
        )

    def _prepare(self) -> None:
        with FileLock(self.folder / "schema.lock"):
            version = self._connection.execute("PRAGMA user_version").fetchone()[0]
            if version == 0:
                self._connection.executescript(_SCHEMA)
        check_format(str(self.folder), version)
        self._connection.executescript(_PRAGMAS)
        self.is_of_earlier_format = 0 < version < FORMAT_VERSION

    def mark_as_current_format(self) -> None:
        """Store the format's version, so that earlier releases refuse the folder."""
        with self.writing(synced=True) as connection:
            connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def read(self, statement: str, *parameters: object) -> list[Any]:
        """Run a query, and return all its rows."""
        with self._lock:
            try:
                rows = self._connection.execute(statement, parameters).fetchall()
            except sqlite3.DatabaseError as error:
                self.abort_shared_commit()
                raise self._translate_error(error) from error
            if self._shared:
                self._shared.count_rows(1 + len(rows))
            return rows

    def stream(self, statement: str) -> Iterator[Any]:
        """Iterate over a query's rows on a connection of its own, so that writing can go on meanwhile."""
        try:
            with closing(self._connect()) as connection:
                yield from connection.execute(statement)
        except sqlite3.DatabaseError as error:
            raise self._translate_error(error) from error

    @contextmanager
    def writing(self, *, synced: bool = False) -> Iterator[sqlite3.Connection]:
        """Open a write transaction, or join the shared commit if one is open.

        Any commit survives `kill -9`. A synced one, with all before it, also survives a loss of power.
        """
        with self._lock:
            try:
                if self._shared:
                    self._shared.count_rows(1)
                    yield self._connection
                    return
                if synced != self._synced:
                    self._connection.execute(f"PRAGMA synchronous = {'FULL' if synced else 'NORMAL'}")
                    self._synced = synced
                with self._connection:
                    self._begin()
                    yield self._connection
            except Exception as error:
                self.abort_shared_commit()
                if isinstance(error, sqlite3.DatabaseError | OSError):
                    raise self._translate_error(error) from error
                raise

    def _begin(self) -> None:
        """Take the write lock, polling for it every millisecond.

        SQLite's own pauses grow to 100 ms, which is longer than another worker's whole commit.
        """
        deadline = time.monotonic() + _BUSY_TIMEOUT_SECONDS
        self._connection.execute("PRAGMA busy_timeout = 1")
        try:
            while not self._connection.in_transaction:
                try:
                    self._connection.execute("BEGIN IMMEDIATE")
                except sqlite3.OperationalError as error:
                    if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                        raise
        finally:
            self._connection.execute(f"PRAGMA busy_timeout = {1000 * _BUSY_TIMEOUT_SECONDS}")

    @contextmanager
    def shared_commit(self) -> Iterator[None]:
        """Make every write inside part of one synced commit, since commits are most of what small work costs.

        Other writers wait meanwhile. So it raises `NotTogether` if the work turns out to be large, or a write fails.
        """
        with self.writing(synced=True):
            shared = self._shared = _SharedCommit()
            try:
                yield
                shared.count_rows(0)  # The work may have caught the error.
            finally:
                self._shared = None
        for action in shared.after_commit:
            action()

    def after_commit(self, action: Callable[[], None]) -> None:
        """Run an action once all that this thread has written is committed."""
        with self._lock:
            if self._shared:
                self._shared.after_commit.append(action)
                return
        action()

    def abort_shared_commit(self) -> None:
        """Raise `NotTogether` if a shared commit is open. Call this before doing what a rollback could not undo."""
        with self._lock:
            if self._shared:
                self._shared.count_rows(_SHARED_COMMIT_ROWS + 1)

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _translate_error(self, error: Exception) -> Unavailable:
        problem = f"the data folder {self.folder} cannot be used: {error}"
        if getattr(error, "sqlite_errorname", "") in _DISK_FULL_ERRORS:
            return DiskFull(f"{problem}; make room on its disk and try again, as nothing stored is lost")
        return Unavailable(problem)

"""Durable queues on SQLite, with retries and dead letters.

A worker claims a message with a file lock, which the system frees when its holder dies. A message is removed
only after it was handled, so one interrupted by `kill -9` is at once the next in line.
"""

import logging
import threading
import time
from collections.abc import Callable, Container, Sequence

from filelock import FileLock, Timeout

from onewell.backends.sqlite.database import Database, DiskFull
from onewell.backends.sqlite.store import CHANGES
from onewell.core.errors import Unavailable
from onewell.storage.ports import MAX_QUEUE_BYTES, MAX_TRIES, QueueName, check_size

type Consumer = Callable[[str, bytes, bool], None]
"""Takes the queue's name, a message, and whether this is its last try."""


_PRIORITY = (CHANGES, "monitoring", "transform", "master", "planning", "sync", "jobs")
_RECORD_QUEUES = (CHANGES, "transform", "master")
_SMALL_BYTES = 2000
# The + makes SQLite go by id, and not through a whole queue.
_NEXT_SMALL = f"""SELECT queue, id, body FROM messages
    WHERE id > ? AND +queue IN {_RECORD_QUEUES} AND length(body) <= {_SMALL_BYTES} ORDER BY id LIMIT 1"""
_LOCKS = 16
_FIRST_DELAY_SECONDS = 0.1
_IDLE_SECONDS = 0.02

_log = logging.getLogger(__name__)


class SqliteQueues:
    """The `Queues` port on SQLite, and the loops that consume the queues."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._locks = [FileLock(database.folder / "locks" / str(number)) for number in range(_LOCKS)]
        self._last_aborted_id = 0

    def send(self, queue: QueueName, bodies: Sequence[bytes]) -> None:
        for body in bodies:
            check_size("a queue message", len(body), MAX_QUEUE_BYTES)
        with self._database.writing() as connection:
            connection.executemany(
                "INSERT INTO messages (queue, body) VALUES (?, ?)", [(queue, body) for body in bodies]
            )

    def waiting(self) -> dict[str, int]:
        """Count the messages in each queue, including those being handled."""
        statement = "SELECT queue, count(*) FROM messages WHERE failures < ? AND queue != 'loaders' GROUP BY queue"
        return dict(self._database.read(statement, MAX_TRIES))

    def take(self, queue: QueueName) -> list[bytes]:
        """Remove and return the messages of a queue that no worker of ours reads."""
        with self._database.writing() as connection:
            taken = connection.execute("DELETE FROM messages WHERE queue = ? RETURNING id, body", (queue,))
            return [body for _, body in sorted(taken)]

    def dead_letters(self) -> int:
        """Count the messages whose tries are used up."""
        return int(self._database.read("SELECT count(*) FROM messages WHERE failures >= ?", MAX_TRIES)[0][0])

    def redrive(self) -> None:
        """Give every dead letter its tries again."""
        with self._database.writing() as connection:
            connection.execute("UPDATE messages SET failures = 0, due = 0 WHERE failures >= ?", (MAX_TRIES,))

    def drain(self, consume: Consumer, on_step: Callable[[], None] = lambda: None) -> None:
        """Handle messages until every queue is empty, sharing them with any other process that does the same."""
        while (stepped := self.step(consume)) or self.waiting():
            if not stepped:
                time.sleep(_IDLE_SECONDS)
            on_step()

    def work(self, consume: Consumer, stop: threading.Event, besides: Container[str] = ()) -> None:
        """Handle messages until `stop` is set, skipping the queues in `besides`."""
        while not stop.is_set():
            try:
                if not self.step(consume, besides):
                    stop.wait(_IDLE_SECONDS)
            except Unavailable as error:
                _log.error("the queues must wait: %s", error)
                stop.wait(5)

    def step(self, consume: Consumer, besides: Container[str] = ()) -> bool:
        """Handle a message, from the earliest stage that has one. False if none is ready."""
        waiting = self.waiting()
        for queue in (each for each in _PRIORITY if each in waiting and each not in besides):
            ready = self._database.read(
                "SELECT id, failures, length(body) FROM messages WHERE queue = ? AND failures < ? AND due <= ? "
                "ORDER BY failures, due, id LIMIT ?",
                *(queue, MAX_TRIES, time.time(), _LOCKS),
            )
            for id, failures, size in ready:
                is_small = queue in _RECORD_QUEUES and size <= _SMALL_BYTES
                if is_small and not failures and id > self._last_aborted_id and self._handle_in_one_commit(consume, id):
                    return True
                try:
                    claim = self._locks[id % _LOCKS].acquire(blocking=False)
                except Timeout:
                    continue
                with claim:
                    statement = "SELECT body FROM messages WHERE id = ? AND failures = ?"
                    for (body,) in self._database.read(statement, id, failures):
                        self._handle(consume, queue, id, failures, body)
                        return True
        return False

    def _handle_in_one_commit(self, consume: Consumer, first: int) -> bool:
        """Handle a small message, and the small ones that it causes, in one commit.

        If anything goes wrong, none of it has happened, and this returns False. It takes no claims: it holds the write
        lock, and a message that is handled twice does no harm.
        """
        try:
            with self._database.shared_commit():
                [(last,)] = self._database.read("SELECT max(id) FROM messages")
                found = self._database.read("SELECT queue, id, body FROM messages WHERE id = ?", first)
                while found:
                    [(queue, id, body)] = found
                    consume(queue, body, False)
                    self._remove(id)
                    found = self._database.read(_NEXT_SMALL, max(id, last))
        except Exception:
            self._last_aborted_id = first
            return False
        return True

    def _remove(self, id: int) -> None:
        with self._database.writing() as connection:
            connection.execute("DELETE FROM messages WHERE id = ?", (id,))

    def _handle(self, consume: Consumer, queue: str, id: int, failures: int, body: bytes) -> None:
        last_try = failures + 1 == MAX_TRIES
        try:
            consume(queue, body, last_try)
        except DiskFull:
            raise  # It is no fault of the message, which keeps its position and its tries.
        except Exception:
            if last_try:
                _log.exception("message %d of the %s queue is now a dead letter", id, queue)
            due = time.time() + _FIRST_DELAY_SECONDS * 2**failures
            with self._database.writing() as connection:
                connection.execute("UPDATE messages SET failures = ?, due = ? WHERE id = ?", (failures + 1, due, id))
        else:
            self._remove(id)

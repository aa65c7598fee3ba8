"""Durable queues on SQLite, with retries and dead letters.

A queue has one consumer at a time, held by a file lock that the system frees when its holder dies. A message
is removed only after it was handled, so one interrupted by `kill -9` is simply the next in line.
"""

import logging
import time
from collections.abc import Callable, Sequence

from filelock import FileLock, Timeout

from onewell.backends.sqlite import CHANGES, Database
from onewell.ports import MAX_QUEUE_BYTES, MAX_TRIES, QueueName, check_size

Consumer = Callable[[str, bytes, bool], None]
"""Takes the queue's name, a message, and whether this is its last try."""


_ORDER = (CHANGES, "jobs", "transform", "master")
_FIRST_DELAY_SECONDS = 0.1
_IDLE_SECONDS = 0.02

_log = logging.getLogger(__name__)


class SqliteQueues:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._locks = {queue: FileLock(database.folder / f"{queue}.lock") for queue in _ORDER}

    def send(self, queue: QueueName, bodies: Sequence[bytes]) -> None:
        for body in bodies:
            check_size("a queue message", len(body), MAX_QUEUE_BYTES)
        with self._database.writing() as connection:
            connection.executemany(
                "INSERT INTO messages (queue, body) VALUES (?, ?)", [(queue, body) for body in bodies]
            )

    def waiting(self) -> dict[str, int]:
        """How many messages each queue holds, those being handled included."""
        statement = "SELECT queue, count(*) FROM messages WHERE failures < ? GROUP BY queue"
        return dict(self._database.read(statement, MAX_TRIES))

    def dead_letters(self) -> int:
        return int(self._database.read("SELECT count(*) FROM messages WHERE failures >= ?", MAX_TRIES)[0][0])

    def redrive(self) -> None:
        with self._database.writing() as connection:
            connection.execute("UPDATE messages SET failures = 0, due = 0 WHERE failures >= ?", (MAX_TRIES,))

    def drain(self, consume: Consumer, on_step: Callable[[], None] = lambda: None) -> None:
        """Work until every queue is empty, sharing the work with any other process that is at it."""
        while self.waiting():
            if not self.step(consume):
                time.sleep(_IDLE_SECONDS)
            on_step()

    def step(self, consume: Consumer) -> bool:
        """Handle one message, from the earliest stage that has one. False if none is ready."""
        for queue in _ORDER:
            if not self._next(queue):
                continue
            try:
                held = self._locks[queue].acquire(blocking=False)
            except Timeout:
                continue
            with held:
                for id, failures, body in self._next(queue):
                    self._handle(consume, queue, id, failures, body)
                    return True
        return False

    def _next(self, queue: str) -> list[tuple[int, int, bytes]]:
        return self._database.read(
            "SELECT id, failures, body FROM messages WHERE queue = ? AND failures < ? AND due <= ? "
            "ORDER BY failures, due, id LIMIT 1",
            queue,
            MAX_TRIES,
            time.time(),
        )

    def _handle(self, consume: Consumer, queue: str, id: int, failures: int, body: bytes) -> None:
        last_try = failures + 1 == MAX_TRIES
        try:
            consume(queue, body, last_try)
        except Exception:
            if last_try:
                _log.exception("message %d of the %s queue is now a dead letter", id, queue)
            due = time.time() + _FIRST_DELAY_SECONDS * 2**failures
            with self._database.writing() as connection:
                connection.execute("UPDATE messages SET failures = ?, due = ? WHERE id = ?", (failures + 1, due, id))
        else:
            with self._database.writing() as connection:
                connection.execute("DELETE FROM messages WHERE id = ?", (id,))

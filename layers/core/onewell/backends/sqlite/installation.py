"""The `Installation` of an embedded folder."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import batched
from pathlib import Path

import orjson

from onewell.admin.installation import DeadLetterQueue, Installation, StoredItem
from onewell.backends.sqlite.database import Database
from onewell.backends.sqlite.embedded import Embedded
from onewell.backends.sqlite.queues import SqliteQueues
from onewell.services import Services
from onewell.storage.ports import MAX_TRIES, Key
from onewell.worker import consume

_SELECT_ALL = (
    "SELECT pk, sk, body, revision, expires FROM items UNION ALL SELECT pk, sk, NULL, 0, expires FROM index_keys"
)
_SAMPLES = 10


@contextmanager
def folder_installation(folder: Path) -> Iterator[Installation]:
    with closing(Embedded(folder)) as embedded, closing(Database(folder)) as database:

        def settle() -> None:
            embedded.queues.redrive()
            embedded.queues.drain(partial(consume, embedded.backend))

        yield Installation(
            embedded.backend,
            SqliteTable(database),
            SqliteDeadLetters(database),
            Services,
            partitions=embedded.partitions,
            queued=embedded.queues.waiting,
            scans_one_moment=True,
            settle=settle,
        )


class SqliteTable:
    """The `RawStore` of an embedded folder."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def scan(self) -> Iterator[StoredItem]:
        """Iterate over every item in one statement, which sees the store at one moment."""
        return (
            StoredItem((pk, sk), body=body, revision=revision, expires=expires)
            for pk, sk, body, revision, expires in self._database.stream(_SELECT_ALL)
        )

    def missing(self, index_keys: Sequence[Key]) -> list[Key]:
        positions = self._database.read(
            """SELECT key FROM json_each(?) WHERE NOT EXISTS (SELECT 1 FROM index_keys
                   WHERE pk = json_extract(value, '$[0]') AND sk = json_extract(value, '$[1]'))""",
            orjson.dumps(index_keys).decode(),
        )
        return [index_keys[position] for (position,) in positions]

    def fill(self, items: Iterable[StoredItem]) -> None:
        """Write the items in one transaction, so all or none."""
        with self._database.writing(synced=True) as connection:
            for some in batched(items, 200):
                connection.executemany(
                    "INSERT OR REPLACE INTO items VALUES (?, ?, ?, ?, ?)",
                    [(*item.key, item.revision, item.expires, item.body) for item in some if item.body is not None],
                )
                connection.executemany(
                    "INSERT OR REPLACE INTO index_keys VALUES (?, ?, ?)",
                    [(*item.key, item.expires) for item in some if item.body is None],
                )


class SqliteDeadLetters:
    """A folder's dead letters: the messages whose tries are used up."""

    def __init__(self, database: Database) -> None:
        self._database, self._queues = database, SqliteQueues(database)

    def summarise(self) -> list[DeadLetterQueue]:
        counts = "SELECT queue, count(*) FROM messages WHERE failures >= ? GROUP BY queue"
        samples = "SELECT body FROM messages WHERE queue = ? AND failures >= ? ORDER BY id LIMIT ?"
        return [
            DeadLetterQueue(
                queue, number, [body for (body,) in self._database.read(samples, queue, MAX_TRIES, _SAMPLES)]
            )
            for queue, number in self._database.read(counts, MAX_TRIES)
        ]

    def redrive(self) -> int:
        number = self._queues.dead_letters()
        self._queues.redrive()
        return number

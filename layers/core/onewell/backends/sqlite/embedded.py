"""The embedded backend: one folder, holding a SQLite database and the files."""

import os
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from onewell.backends.sqlite.database import Database
from onewell.backends.sqlite.folder import Folder
from onewell.backends.sqlite.queues import SqliteQueues
from onewell.backends.sqlite.store import SqliteStore
from onewell.storage.ports import Backend, Share, TopicName, check_publication

type Subscriber = Callable[[TopicName, bytes, Mapping[str, str]], None]


class Embedded:
    """An open data folder, with the `Backend` on it. The folder is created if need be.

    Opening a folder of an earlier format queues its upgrade.
    """

    def __init__(self, folder: Path) -> None:
        self._database = Database(folder)
        self.queues = SqliteQueues(self._database)
        self.topics = LocalTopics(self._database)
        self.files = Folder(folder / "files", folder / "link-secret", self._database.abort_shared_commit)
        self.share_file = folder / "snowflake.json"
        store = SqliteStore(self._database)
        self.backend = Backend(store, self.queues, self.topics, self.files, os.environ, share=self._load_share)
        if self._database.is_of_earlier_format:
            from onewell.admin.upgrade import start_upgrade

            start_upgrade(self.backend, self.partitions())
            self._database.mark_as_current_format()

    def partitions(self) -> list[str]:
        """List the partitions that have any item, reading one key of each."""
        found, after = [], ""
        while rows := self._database.read("SELECT pk FROM items WHERE pk > ? ORDER BY pk LIMIT 1", after):
            found.append(rows[0][0].partition("|")[0])
            after = found[-1] + "}"  # the character after |
        return sorted(filter(None, found))

    def is_empty(self) -> bool:
        """Tell whether nothing at all is stored, not even a key."""
        return not self._database.read("SELECT 1 FROM items LIMIT 1")

    def _load_share(self) -> Share | None:
        if not self.share_file.exists():
            return None
        from onewell.backends.snowflake import SnowflakeShare

        return SnowflakeShare(self.share_file.read_bytes())

    def close(self) -> None:
        self._database.close()


class LocalTopics:
    """The `Topics` port, for subscribers in this process. Like SNS, it keeps nothing for later ones."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.subscribers: list[Subscriber] = []

    def publish(self, topic: TopicName, body: bytes, attributes: Mapping[str, str], subject: str = "") -> None:
        check_publication(body, attributes, subject)
        for subscriber in self.subscribers:
            self._database.after_commit(partial(subscriber, topic, body, attributes))

"""The embedded backend: one folder, holding a SQLite database and the files."""

import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from onewell.backends.sqlite import Database, SqliteStore
from onewell.backends.sqlite_queues import SqliteQueues
from onewell.errors import NotFound
from onewell.ports import Backend, TopicName, check_publication

Subscriber = Callable[[TopicName, bytes, Mapping[str, str]], None]


class Embedded:
    def __init__(self, folder: Path) -> None:
        self._database = Database(folder)
        self.queues = SqliteQueues(self._database)
        self.topics = LocalTopics()
        self.backend = Backend(
            SqliteStore(self._database), self.queues, self.topics, Folder(folder / "files"), environment=os.environ
        )

    def close(self) -> None:
        self._database.close()


class LocalTopics:
    """Delivers to subscribers in this process. Like SNS, it keeps nothing for later ones."""

    def __init__(self) -> None:
        self.subscribers: list[Subscriber] = []

    def publish(self, topic: TopicName, body: bytes, attributes: Mapping[str, str], subject: str = "") -> None:
        check_publication(body, attributes, subject)
        for subscriber in self.subscribers:
            subscriber(topic, body, attributes)


class Folder:
    def __init__(self, root: Path) -> None:
        self._root = root

    def put(self, name: str, content: bytes) -> None:
        path = self._root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
            draft.write(content)
            draft.flush()
            os.fsync(draft.fileno())
        Path(draft.name).replace(path)

    def get(self, name: str) -> bytes:
        try:
            return (self._root / name).read_bytes()
        except FileNotFoundError as error:
            raise NotFound(f"there is no file {name}") from error

    def names(self, folder: str) -> list[str]:
        files = (path for path in (self._root / folder).rglob("*") if path.is_file())
        return sorted(path.relative_to(self._root).as_posix() for path in files)

    def delete(self, names: Sequence[str]) -> None:
        for name in names:
            (self._root / name).unlink(missing_ok=True)

"""What operators need from a backend, beyond the ports that the use cases see."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

from onewell.mastering.match_index import MatchIndex
from onewell.mastering.stores import MasteringStores
from onewell.mastering.worker import MasteringWorker
from onewell.records.repository import Repository
from onewell.sources.row_store import RowStore
from onewell.storage.context import Context
from onewell.storage.ports import Backend, Key
from onewell.transformation.transformer import Transformer


class StoredItem(NamedTuple):
    """An item or, without a body, an index key."""

    key: Key
    body: bytes | None = None
    revision: int = 0
    expires: int | None = None

    @property
    def partition(self) -> str:
        """Empty for what belongs to the whole installation."""
        return self.key[0].partition("|")[0]

    @property
    def name(self) -> str:
        return self.key[0].partition("|")[2]


class RawStore(Protocol):
    """The store as a whole."""

    def scan(self) -> Iterator[StoredItem]:
        """In any order. It need not show one moment."""

    def missing(self, index_keys: Sequence[Key]) -> list[Key]: ...

    def fill(self, rows: Iterable[StoredItem]) -> None:
        """Write rows as they are, with no events. If any of them is written, so is the first."""


class DeadLetterQueue(NamedTuple):
    """The dead letters of one queue."""

    queue: str
    number: int
    samples: Sequence[bytes]


class DeadLetters(Protocol):
    def survey(self) -> list[DeadLetterQueue]:
        """Only the queues that have some."""

    def redrive(self) -> int:
        """Give each message back to what failed on it. Returns how many were."""


class PartitionServices(Protocol):
    """The services that verifying uses. `onewell.services.Services` provides them."""

    context: Context
    records: Repository
    match_index: MatchIndex

    @property
    def transformer(self) -> Transformer: ...

    @property
    def mastering_stores(self) -> MasteringStores: ...

    @property
    def mastering(self) -> MasteringWorker: ...

    def row_store(self) -> RowStore: ...


class Installation(NamedTuple):
    """An embedded folder or a deployed stack."""

    backend: Backend
    table: RawStore
    dead_letters: DeadLetters
    services: Callable[[Context], PartitionServices]
    settle: Callable[[], None] = lambda: None
    """Does the queued work, where there are no workers to do it."""

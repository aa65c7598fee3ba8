"""What administration needs from a backend, beyond the ports that the other use cases see."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

from onewell.auth.principal import Principal
from onewell.ingest.loads import Loads
from onewell.mastering.match_index import MatchIndex
from onewell.mastering.stores import MasteringStores
from onewell.mastering.worker import MasteringWorker
from onewell.pipeline.job_runner import JobRunner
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
        """The data partition, which is empty for what belongs to the whole installation."""
        return self.key[0].partition("|")[0]

    @property
    def name(self) -> str:
        return self.key[0].partition("|")[2]


class RawStore(Protocol):
    """Access to the whole store, across partitions and without events."""

    def scan(self) -> Iterator[StoredItem]:
        """Iterate over every item and index key, in any order. They need not all be of one moment."""

    def missing(self, index_keys: Sequence[Key]) -> list[Key]:
        """Return those of the index keys that are not stored."""

    def fill(self, items: Iterable[StoredItem]) -> None:
        """Write items as they are, with no events."""


class DeadLetterQueue(NamedTuple):
    """The number of a queue's dead letters, and the bodies of a few."""

    queue: str
    size: int
    samples: Sequence[bytes]


class DeadLetters(Protocol):
    """The messages whose tries are used up, in all queues."""

    def summarise(self) -> list[DeadLetterQueue]:
        """Count and sample the dead letters of each queue that has some."""

    def redrive(self) -> int:
        """Resubmit each message to what failed on it, and return how many were resubmitted."""


class PartitionServices(Protocol):
    """The services that verifying and backing up use. `onewell.services.Services` provides them."""

    context: Context
    records: Repository
    match_index: MatchIndex

    @property
    def transformer(self) -> Transformer: ...

    @property
    def mastering_stores(self) -> MasteringStores: ...

    @property
    def mastering(self) -> MasteringWorker: ...

    @property
    def job_runner(self) -> JobRunner: ...

    def row_store(self) -> RowStore: ...

    def loads(self, caller: Principal) -> Loads: ...


class Installation(NamedTuple):
    """An embedded folder or a deployed stack."""

    backend: Backend
    table: RawStore
    dead_letters: DeadLetters
    services: Callable[[Context], PartitionServices]
    partitions: Callable[[], Iterable[str]]
    """Lists the partitions that have any item."""
    queued: Callable[[], Mapping[str, int]]
    """Counts by queue the messages that are waiting or being handled."""
    scans_one_moment: bool
    """Whether a scan of the table sees none of the writes that are made during it."""
    settle: Callable[[], None] = lambda: None
    """Does the queued work, where there are no workers to do it."""

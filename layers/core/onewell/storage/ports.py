"""What the use cases need from the outside, and the AWS limits that both backends enforce."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

from onewell.core.errors import LimitExceeded

type Key = tuple[str, str]
"""A partition key and a sort key."""

type QueueName = Literal["transform", "master", "jobs", "planning", "sync", "monitoring", "loaders"]
"""`loaders` is read by the users' own processes, and the others by onewell."""
type TopicName = Literal["statuses", "record-changes", "datasets", "alerts"]
"""`alerts` carries text for people, and the others JSON."""

MAX_TRIES = 5
"""How often a message is delivered before it becomes a dead letter."""

LINK_SECONDS = 3600

MAX_ITEM_BYTES = 400 * 1024
MAX_TRANSACTION_BYTES = 4 * 1024 * 1024
MAX_TRANSACTION_ITEMS = 100
MAX_QUEUE_BYTES = 1024 * 1024
MAX_TOPIC_BYTES = 256 * 1024
_ATTRIBUTE_OVERHEAD = 64


class Item(NamedTuple):
    revision: int
    body: bytes


class Write(NamedTuple):
    """A put or a delete of one item."""

    key: Key
    body: bytes | None
    """None deletes the item."""
    expect: int | None = None
    """The revision that must be stored, 0 for no item. None writes regardless, as revision 1."""
    event: bytes | None = None
    """Reaches the relay at least once if, and only if, the write succeeds."""
    expires: int | None = None
    """Epoch seconds, some time after which the item goes."""


class Transaction(NamedTuple):
    """Writes, and removals of index keys, that happen together or not at all."""

    writes: Sequence[Write]
    unindex: Sequence[Key] = ()
    recoverable: bool = False
    """Whether a message that is still queued would redo it if it were lost, so that it need not be synced to disk."""


class Store(Protocol):
    """A key-value store of items, which have a body, and index keys, which have none.

    Every read is consistent. A partition key holds either items or index keys, never both.
    """

    def get(self, keys: Sequence[Key]) -> dict[Key, Item]: ...

    def query(self, partition_key: str, after: str = "") -> Iterator[tuple[str, Item]]:
        """Iterate over the items of a partition key, in the order of their sort keys."""

    def commit(self, transactions: Sequence[Transaction]) -> list[bool]:
        """Apply each transaction whole or not at all, in any order. False for one whose condition failed."""

    def index(self, keys: Sequence[Key], expires: int | None = None) -> None:
        """Add index keys, or renew their expiry."""

    def lookup(self, partition_keys: Sequence[str], limit: int) -> dict[str, list[str]]:
        """Return the first `limit` index sort keys of each partition key that has some."""

    def browse(self, partition_key: str, prefix: str = "", after: str = "") -> Iterator[str]:
        """Iterate in order over the index sort keys of a partition key that start with `prefix`."""


class Queues(Protocol):
    def send(self, queue: QueueName, bodies: Sequence[bytes]) -> None: ...


class Topics(Protocol):
    def publish(self, topic: TopicName, body: bytes, attributes: Mapping[str, str], subject: str = "") -> None:
        """Publish a message. `subject` is for email: one line of fewer than 100 ASCII characters."""


class FileStore(Protocol):
    def put(self, name: str, content: bytes | Path) -> None: ...

    def get(self, name: str) -> bytes:
        """Read a file, or raise `NotFound`."""

    def fetch(self, name: str, to: Path, version: str | None = None) -> None:
        """Download a file to a local path, or raise `NotFound`."""

    def link(self, name: str, upload_bytes: int | None = None) -> str:
        """Make a URL that needs no credential for `LINK_SECONDS`: to GET the file, or to PUT one of that size."""

    def names(self, folder: str) -> list[str]:
        """List the files under a folder, at any depth."""

    def delete(self, names: Sequence[str]) -> None: ...


class Since(NamedTuple):
    """The time from which to read a share's changed rows."""

    at: datetime
    zones: Sequence[tzinfo]
    """The time zones in which a time without an offset may be written."""


class Share(Protocol):
    """A `WELL_HEADERS` view in a warehouse. Without `since`, every row is meant."""

    name: str
    partition: str
    lookback: timedelta

    def count(self, since: Since | None) -> int: ...

    def read(
        self, since: Since | None, slice: int, slices: int
    ) -> AbstractContextManager[tuple[list[str], Iterator[Sequence[Any]]]]:
        """Open one of `slices` slices, which each hold about as many keys, and give its column names and rows."""


@dataclass(frozen=True)
class Backend:
    """One implementation of every port."""

    store: Store
    queues: Queues
    topics: Topics
    files: FileStore
    environment: Mapping[str, str] = field(default_factory=dict)
    """The environment variables that were set at deployment."""
    clock: Callable[[], datetime] = lambda: datetime.now(UTC)
    landing: FileStore | None = None
    """Where users drop files."""
    share: Callable[[], Share | None] = lambda: None
    """Returns the warehouse view to read wells from, if one is configured."""


def check_transactions(transactions: Iterable[Transaction]) -> None:
    """Raise `LimitExceeded` if DynamoDB would refuse the transactions of one commit."""
    seen: set[Key] = set()
    for writes, unindex, _ in transactions:
        if not 0 < len(writes) + len(unindex) <= MAX_TRANSACTION_ITEMS:
            raise LimitExceeded(f"a transaction holds 1 to {MAX_TRANSACTION_ITEMS} items")
        total = 0
        for key, body, _, event, _ in writes:
            if key in seen:
                raise LimitExceeded("one commit may write an item only once")
            if event and body is None:
                raise LimitExceeded("a delete leaves no item to carry an event")
            seen.add(key)
            size = check_key(key) + len(body or b"") + len(event or b"") + _ATTRIBUTE_OVERHEAD
            check_size("an item", size, MAX_ITEM_BYTES)
            total += size
        check_size("a transaction", total, MAX_TRANSACTION_BYTES)


def check_key(key: Key) -> int:
    """Return a key's size in bytes, or raise `LimitExceeded` if DynamoDB could not hold it."""
    first, second = len(key[0].encode()), len(key[1].encode())
    if not (0 < first <= 2048 and 0 < second <= 1024):
        raise LimitExceeded("a partition key holds 1 to 2,048 bytes, and a sort key 1 to 1,024")
    return first + second


def check_publication(body: bytes, attributes: Mapping[str, str], subject: str) -> None:
    """Raise `LimitExceeded` if SNS would refuse a message."""
    if len(subject) >= 100 or not (subject.isascii() and subject.isprintable()):
        raise LimitExceeded("a subject is one line of fewer than 100 ASCII characters")
    if len(attributes) > 10 or not all(attributes.values()):
        raise LimitExceeded("a topic message has at most 10 attributes, and none empty")
    extra = sum(len(f"{name}String{value}".encode()) for name, value in attributes.items())
    check_size("a topic message", len(body) + extra, MAX_TOPIC_BYTES)


def check_size(what: str, size: int, limit: int) -> None:
    if size > limit:
        raise LimitExceeded(f"{what} of {size:,} bytes is over the limit of {limit:,}")

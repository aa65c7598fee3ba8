"""The event that is written together with a change, and that the relay passes on. Part of the stored format."""

from typing import Literal, NotRequired, TypedDict

from onewell.core.json import Json
from onewell.storage.ports import QueueName


class RecordChange(TypedDict):
    """A change as it is published on the record-changes topic."""

    id: str
    kind: str
    op: Literal["create", "update", "delete"]
    deletionType: NotRequired[Literal["soft", "hard"]]
    recordBlocks: NotRequired[str]
    previousVersionKind: NotRequired[str]


class Effects(TypedDict, total=False):
    """What a write asks the relay to do."""

    change: RecordChange
    carried: bool
    """The writer transforms and masters the changed record itself."""
    parents: list[str]
    """The raw record that has gained or lost this WKS record, so that links to it resolve differently."""
    master: list[str]
    """WKS records to master again, though no client could see a change in them."""
    datasets: list[Json]
    """Notifications of dataset monitoring."""
    queue: QueueName
    """The event is also a message for this queue, and has that message's fields."""


class Event(Effects):
    partition: str
    correlationId: str

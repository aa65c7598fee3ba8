"""The setting of one request or message: where it works, and on whose behalf."""

import random
import time
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import orjson

from onewell.core.errors import Unavailable
from onewell.core.json import Json, batched
from onewell.storage.documents import Documents
from onewell.storage.ports import Backend, QueueName, TopicName

IDS_PER_MESSAGE = 1000
"""How many records one queue message names."""

_CHANGES_IN_A_PUBLICATION = 50
_ATTEMPTS = 40


@dataclass(frozen=True)
class Context:
    backend: Backend
    partition: str
    correlation_id: str = field(default_factory=lambda: str(uuid.uuid4()))
    user: str = "onewell"
    is_worker: bool = False
    """Whether it handles one message of a bounded size, and so may keep all that it reads."""
    deferred_statuses: list[str] | None = None
    """Set if it takes the records that it writes on to their masters itself, so that the relay need not.

    Its batches of statuses are then listed here, and indexed together at the end.
    """

    @cached_property
    def documents(self) -> Documents:
        return Documents(self.backend, self.partition, remember=self.is_worker)

    def stamped(self, payload: Json) -> Json:
        """An event or message whose consumer carries on in this context."""
        stamped = {"partition": self.partition, "correlationId": self.correlation_id, **payload}
        if self.deferred_statuses is not None and "change" in payload:
            stamped["carried"] = True
        return stamped

    def send(self, queue: QueueName, payloads: Iterable[Json]) -> None:
        if bodies := [orjson.dumps(self.stamped(payload)) for payload in payloads]:
            self.backend.queues.send(queue, bodies)

    def publish_changes(self, changes: Iterable[Json]) -> None:
        for some in batched(changes, _CHANGES_IN_A_PUBLICATION):
            self.publish("record-changes", orjson.dumps(some))

    def publish(self, topic: TopicName, body: bytes) -> None:
        attributes = {"data-partition-id": self.partition, "correlation-id": self.correlation_id}
        self.backend.topics.publish(topic, body, attributes)


def attempts(doing: str) -> Iterator[int]:
    """Turns of a loop that ends once no other writer gets in its way."""
    for attempt in range(_ATTEMPTS):
        if attempt > 5:
            time.sleep(random.uniform(0, 0.005 * attempt))
        yield attempt
    raise Unavailable(f"other writers kept getting in the way of {doing}; try again")

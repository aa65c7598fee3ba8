"""The context of one request or message: its backend, partition, correlation id and user."""

import uuid
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import batched
from typing import cast

import orjson

from onewell.core.json import Json
from onewell.storage.documents import Documents
from onewell.storage.events import Effects, Event, RecordChange
from onewell.storage.messages import Message, encode_message
from onewell.storage.ports import Backend, QueueName, TopicName

_CHANGES_IN_A_PUBLICATION = 50


@dataclass(frozen=True)
class Context:
    backend: Backend
    partition: str
    correlation_id: str = field(default_factory=lambda: str(uuid.uuid4()))
    user: str = "onewell"
    is_worker: bool = False
    """Whether it handles one message of a bounded size, and so may cache all that it reads."""
    deferred_statuses: list[str] | None = None
    """Set if it transforms and masters the records that it writes, so that the relay need not queue them.

    Its batches of statuses are then listed here, and indexed together at the end.
    """

    @cached_property
    def documents(self) -> Documents:
        return Documents(self.backend, self.partition, cache=self.is_worker)

    def event(self, effects: Effects) -> Event:
        """Make the event for a write, so that the relay continues in this context."""
        event: Event = {"partition": self.partition, "correlationId": self.correlation_id, **effects}
        if self.deferred_statuses is not None and "change" in effects:
            event["carried"] = True
        return event

    def message_event(self, message: Message) -> Event:
        """Make the event that sends a message if, and only if, its write succeeds."""
        return self.event(cast("Effects", {"queue": message.queue, **encode_message(message)}))

    def send(self, messages: Iterable[Message]) -> None:
        """Send messages, each to the queue that its class names."""
        by_queue = defaultdict(list)
        for message in messages:
            by_queue[message.queue].append(encode_message(message))
        for queue, payloads in by_queue.items():
            self.send_json(queue, payloads)

    def send_json(self, queue: QueueName, payloads: Iterable[Json]) -> None:
        """Send payloads with the partition and correlation id added. Users' own processes read such a queue."""
        envelope = {"partition": self.partition, "correlationId": self.correlation_id}
        self.backend.queues.send(queue, [orjson.dumps(envelope | payload) for payload in payloads])

    def publish_changes(self, changes: Iterable[RecordChange]) -> None:
        for some in batched(changes, _CHANGES_IN_A_PUBLICATION):
            self.publish("record-changes", orjson.dumps(some))

    def publish(self, topic: TopicName, body: bytes) -> None:
        """Publish a message, with the partition and correlation id as its attributes."""
        attributes = {"data-partition-id": self.partition, "correlation-id": self.correlation_id}
        self.backend.topics.publish(topic, body, attributes)

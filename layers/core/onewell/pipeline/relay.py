"""Passes the events of committed writes on to the queues and topics."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import batched

from onewell.osdu.kinds import is_transformed, parse_kind
from onewell.storage.context import Context
from onewell.storage.events import Event
from onewell.storage.messages import (
    IDS_PER_MESSAGE,
    MasterRecords,
    Message,
    SendNotifications,
    TransformRecords,
    TransformReferrers,
    decode_message,
)
from onewell.storage.ports import Backend

_NOTIFICATIONS_IN_A_MESSAGE = 100


def relay(backend: Backend, events: Iterable[Event]) -> None:
    by_context = defaultdict(list)
    for event in events:
        by_context[event["partition"], event["correlationId"]].append(event)
    for (partition, correlation_id), ours in by_context.items():
        context = Context(backend, partition, correlation_id)
        context.send(decode_message(event["queue"], event) for event in ours if "queue" in event)
        context.send(_record_messages(ours))
        context.publish_changes(event["change"] for event in ours if "change" in event)
        # A topic takes one notification a call. Workers make those calls, so that a bad day does not hold the relay up.
        notifications = (each for event in ours for each in event.get("datasets", ()))
        context.send(map(SendNotifications, batched(notifications, _NOTIFICATIONS_IN_A_MESSAGE)))


def _record_messages(events: list[Event]) -> Iterator[Message]:
    """Yield the messages that transform and master the changed records, and those that refer to them."""
    raw: dict[str, None] = {}
    mastered: dict[str, None] = {}
    linkable: dict[str, None] = {}
    for event in events:
        mastered.update(dict.fromkeys(event.get("master", ())))
        if not (change := event.get("change")):
            continue
        id = change["id"]
        kinds = (None if "carried" in event else change["kind"], change.get("previousVersionKind"))
        for kind in map(parse_kind, filter(None, kinds)):
            if is_transformed(kind):
                raw[id] = None
            elif kind.is_mastered:
                mastered[id] = None
        if "parents" in event:
            linkable.update(dict.fromkeys([id, *event["parents"]]))
    yield from map(TransformRecords, batched(raw, IDS_PER_MESSAGE))
    yield from map(TransformReferrers, batched(linkable, IDS_PER_MESSAGE))
    yield from map(MasterRecords, batched(mastered, IDS_PER_MESSAGE))

"""Passes the events of committed writes on to the queues and topics."""

from collections import defaultdict
from collections.abc import Iterable

from onewell.core.json import Json, batched
from onewell.datasets.alerts import notifications
from onewell.osdu.kinds import is_transformed, parse_kind
from onewell.storage.context import IDS_PER_MESSAGE, Context
from onewell.storage.ports import Backend


def relay(backend: Backend, events: Iterable[Json]) -> None:
    """Pass the events of committed writes on to the queues, and to the record-changes topic."""
    by_context = defaultdict(list)
    for event in events:
        by_context[event["partition"], event["correlationId"]].append(event)
    for (partition, correlation_id), ours in by_context.items():
        context = Context(backend, partition, correlation_id)
        changes = [event["change"] for event in ours if "change" in event]
        for queue in {event["queue"] for event in ours if "queue" in event}:
            context.send(queue, (event for event in ours if event.get("queue") == queue))
        raw, mastered, linkable = _affected(ours)
        context.send("transform", ({"ids": ids} for ids in batched(raw, IDS_PER_MESSAGE)))
        context.send("transform", ({"linksTo": ids} for ids in batched(linkable, IDS_PER_MESSAGE)))
        context.send("master", ({"ids": ids} for ids in batched(mastered, IDS_PER_MESSAGE)))
        context.publish_changes(changes)
        notifications.deliver(context, [event for event in ours if "datasets" in event])


def _affected(events: list[Json]) -> tuple[Iterable[str], Iterable[str], Iterable[str]]:
    """The records to transform, those to master, and those to which links may now resolve differently."""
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
    return raw, mastered, linkable

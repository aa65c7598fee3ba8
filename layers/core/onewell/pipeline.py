"""What happens to a stored change, and to each queue's messages. Both backends run exactly this."""

from collections import defaultdict
from collections.abc import Iterable

import orjson

from onewell.context import MESSAGE_IDS, Context
from onewell.datasets import outbox, schedule
from onewell.jobs import Jobs
from onewell.mapping.transformation import is_transformed
from onewell.ports import Backend
from onewell.records.kinds import parse_kind
from onewell.status.log import Passage, Status
from onewell.values import Json, batched
from onewell.workspace import Workspace


def relay(backend: Backend, events: Iterable[Json]) -> None:
    """Pass the events of committed writes on to the queues, and to the record-changes topic."""
    by_context = defaultdict(list)
    for event in events:
        by_context[event["partition"], event["correlationId"]].append(event)
    for (partition, correlation_id), ours in by_context.items():
        context = Context(backend, partition, correlation_id)
        changes = [event["change"] for event in ours if "change" in event]
        context.send("jobs", (event for event in ours if "job" in event))
        raw, mastered, linkable = _affected(ours)
        context.send("transform", ({"ids": ids} for ids in batched(raw, MESSAGE_IDS)))
        context.send("transform", ({"linksTo": ids} for ids in batched(linkable, MESSAGE_IDS)))
        context.send("master", ({"ids": ids} for ids in batched(mastered, MESSAGE_IDS)))
        context.publish_changes(changes)
        outbox.deliver(context, [event for event in ours if "datasets" in event])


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
        for kind in map(parse_kind, filter(None, (change["kind"], change.get("previousVersionKind")))):
            if is_transformed(kind):
                raw[id] = None
            elif kind.is_mastered:
                mastered[id] = None
        if "parents" in event:
            linkable.update(dict.fromkeys([id, *event["parents"]]))
    return raw, mastered, linkable


def consume(backend: Backend, queue: str, body: bytes | str, last_try: bool) -> None:
    """Handle one message. If this raises, the queue delivers it again, or after the last try sets it aside."""
    message = orjson.loads(body)
    if queue == "changes":
        relay(backend, message)
        return
    workspace = Workspace(Context(backend, message["partition"], message["correlationId"], is_worker=queue != "jobs"))
    try:
        if queue == "jobs":
            Jobs(workspace).handle(message)
        elif queue == "monitoring":
            schedule.handle(workspace.context, message)
        elif queue == "master":
            workspace.mastering.run(message["ids"])
        elif "linksTo" in message:
            workspace.transformation.notify_referrers(message["linksTo"])
        else:
            workspace.transformation.run(message["ids"])
    except Exception as error:
        if last_try:
            _give_up(workspace, queue, message, error)
        raise


def _give_up(workspace: Workspace, queue: str, message: Json, error: Exception) -> None:
    summary = f"Gave up after repeated errors ({type(error).__name__}); the message is now a dead letter"
    ids = message.get("ids", ())
    passage = Passage(workspace.context, "WKS_SYNC" if queue == "transform" else "WKE_SYNC", ids)
    passage.finish([Status(id, "FAILED", summary, 500) for id in ids])
    if queue == "jobs":
        Jobs(workspace).give_up(message, summary)

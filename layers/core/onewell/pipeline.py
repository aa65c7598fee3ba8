"""What happens to a stored change, and to each queue's messages. Both backends run exactly this."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import orjson

from onewell import carrying
from onewell.context import MESSAGE_IDS, Context
from onewell.datasets import outbox, schedule
from onewell.documents import MAIN, Put
from onewell.errors import Unavailable
from onewell.job_work import JobWork
from onewell.loading import steps
from onewell.loading.ledger import Ledger
from onewell.mapping.transformation import is_transformed
from onewell.ports import Backend
from onewell.records.kinds import parse_kind
from onewell.status.log import Passage, Status
from onewell.values import Json, batched, digest
from onewell.workspace import Workspace

_GIVEN_UP = "given-up|"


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
        kinds = (None if "carried" in event else change["kind"], change.get("previousVersionKind"))
        for kind in map(parse_kind, filter(None, kinds)):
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
    is_worker = queue not in ("planning", "sync")
    context = Context(backend, message["partition"], message["correlationId"], is_worker=is_worker)
    try:
        _handle(Workspace(replace(context, trail=[]) if queue == "jobs" else context), queue, message)
    except Exception as error:
        if not (last_try and _give_up(Workspace(context), queue, message, error)):
            raise


def abandon(backend: Backend, queue: str, body: bytes | str) -> None:
    """Give up on a message that has had its last try, unless that try lived to do so itself."""
    message = orjson.loads(body)
    context = Context(backend, message["partition"], message["correlationId"])
    if context.documents.get(_GIVEN_UP + digest(message)):
        context.documents.put(Put(_GIVEN_UP + digest(message), MAIN, None))
    else:
        _give_up(Workspace(context), queue, message, Unavailable("the work kept running out of time or memory"))


def _handle(workspace: Workspace, queue: str, message: Json) -> None:
    if "load" in message:
        steps.handle(workspace, message)
    elif "job" in message:
        JobWork(workspace).handle(message)
    elif queue == "monitoring":
        schedule.handle(workspace.context, message)
    elif "linksTo" in message:
        workspace.transformation.notify_referrers(message["linksTo"])
    elif "alone" not in message:
        (carrying.master if queue == "master" else carrying.transform)(workspace, message["ids"])
    elif queue == "master":
        workspace.mastering.run(message["ids"])
    else:
        # The run that failed may have stored WKS records and left their mastering to itself.
        wks = carrying.mastered(workspace.transformation.run(message["ids"]))
        workspace.context.send("master", ({"ids": ids} for ids in batched(wks, MESSAGE_IDS)))


def _give_up(workspace: Workspace, queue: str, message: Json, error: Exception) -> bool:
    """True if the message is not worth keeping: the next read of a share makes up for one that failed."""
    summary = f"Gave up after repeated errors ({type(error).__name__}); the message is now a dead letter"
    if ids := message.get("ids"):
        passage = Passage(workspace.context, "WKS_SYNC" if queue == "transform" else "WKE_SYNC", ids)
        passage.finish([Status(id, "FAILED", summary, 500) for id in ids])
    if "job" in message:
        JobWork(workspace).give_up(message, summary)
    if "load" in message:
        Ledger(workspace.context, message["load"]).fail(str(error) if isinstance(error, Unavailable) else summary)
    workspace.context.documents.put(Put(_GIVEN_UP + digest(message), MAIN, True, keep_seconds=24 * 3600))
    return queue == "sync" and isinstance(error, Unavailable)

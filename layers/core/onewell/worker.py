"""Handles each queue's messages and the scheduled runs. Both backends run exactly this."""

from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from datetime import datetime
from typing import Any

import orjson

from onewell.core.errors import Invalid, Unavailable, UnknownFormat
from onewell.core.json import Json, digest, parse_json
from onewell.osdu.acl import DEFAULT_PARTITION, parse_partition
from onewell.pipeline.relay import relay
from onewell.records.statuses import StageReporter, Status
from onewell.services import Services
from onewell.storage import keys
from onewell.storage.context import Context
from onewell.storage.documents import MAIN, Put
from onewell.storage.messages import (
    CheckPart,
    FinishLoad,
    FireTimers,
    LoadMessage,
    LoadPart,
    MasterRecords,
    Message,
    PlanJob,
    PlanShareRead,
    PreviewRules,
    ReadFiles,
    ReadShareSlice,
    RunJobPart,
    SendNotifications,
    SendParts,
    TransformRecords,
    TransformReferrers,
    decode_message,
)
from onewell.storage.ports import Backend
from onewell.storage.restore_marker import read_marker, require_whole

HANDLERS: dict[type[Message], Callable[[Services, Any], None]] = {
    TransformRecords: lambda services, message: services.stages.transform(message),
    TransformReferrers: lambda services, message: services.transformer.notify_referrers(message.ids),
    MasterRecords: lambda services, message: services.stages.master(message),
    PlanJob: lambda services, message: services.job_runner.plan(message),
    PreviewRules: lambda services, message: services.job_runner.preview(message),
    RunJobPart: lambda services, message: services.job_runner.run_part(message),
    ReadFiles: lambda services, message: services.load_planner.read_files(message),
    PlanShareRead: lambda services, message: services.share_sync.plan(message),
    ReadShareSlice: lambda services, message: services.share_sync.read_slice(message),
    SendParts: lambda services, message: services.load_planner.send_parts(message),
    CheckPart: lambda services, message: services.part_checker.check(message),
    LoadPart: lambda services, message: services.part_loader.load(message),
    FinishLoad: lambda services, message: services.load_finisher.finish(message),
    FireTimers: lambda services, message: services.scheduler.fire_timers(message),
    SendNotifications: lambda services, message: services.notifier.publish(message.notifications),
}
_FAILURE_KEEP_SECONDS = 24 * 3600


def consume(backend: Backend, queue: str, body: bytes | str, last_try: bool) -> None:
    """Handle one message. If this raises, the queue delivers it again, or after the last try sets it aside."""
    payload = orjson.loads(body)
    if queue == "changes":
        relay(backend, payload)
        return
    is_worker = queue not in ("planning", "sync")
    context = Context(backend, payload["partition"], payload["correlationId"], is_worker=is_worker)
    try:
        message = decode_message(queue, payload)
        if isinstance(message, ReadFiles | PlanShareRead):
            require_whole(backend)  # The rest of the restore would overwrite what it stored.
        elif isinstance(message, FireTimers) and read_marker(backend):
            return  # The timers stay set, and a tick after the restore sends them again.
        with closing(Services(replace(context, deferred_statuses=[]) if queue == "jobs" else context)) as services:
            HANDLERS[type(message)](services, message)
    except Exception as error:
        if not last_try:
            raise
        _record_failure(Services(context), queue, payload, error)
        # The next read of a share makes up for one that failed, so its message is not worth keeping.
        if not (queue == "sync" and isinstance(error, Unavailable)):
            raise


def abandon(backend: Backend, queue: str, body: bytes | str) -> None:
    """Record the failure of a message that has had its last try, unless that try lived to do so itself."""
    payload = orjson.loads(body)
    context, id = Context(backend, payload["partition"], payload["correlationId"]), digest(payload)
    if context.documents.get(keys.FAILED_MESSAGE + id):
        context.documents.put(Put(keys.FAILED_MESSAGE + id, MAIN, None))
    else:
        error = Unavailable("the work kept running out of time or memory")
        _record_failure(Services(context), queue, payload, error)


def tick(backend: Backend) -> None:
    """Queue the due timers of every monitored partition. One partition's failure does not hold up the others."""
    from onewell.datasets.deliveries import timers
    from onewell.datasets.scheduling.batches import run_in_batches

    def queue_due_timers(partitions: Sequence[str]) -> None:
        for partition in partitions:
            Services(Context(backend, partition)).scheduler.queue_due_timers()

    for error in run_in_batches(timers.partitions(backend), queue_due_timers):
        raise error


def report_queued_load(backend: Backend, message: str, message_id: str, sent: datetime) -> None:
    """Record a load that a user's loader reported on the deliveries queue, in the partition that it names."""
    if not isinstance(body := parse_json(message), dict):
        raise Invalid("the message", "must be an object")
    require_whole(backend)
    context = Context(backend, parse_partition(str(body.pop("partition", DEFAULT_PARTITION))))
    Services(context).delivery_actions.report_queued_load(body, message_id, sent)


def _record_failure(services: Services, queue: str, payload: Json, error: Exception) -> None:
    """Mark a message's records, job or load as failed."""
    context, message = services.context, None
    with suppress(UnknownFormat):
        message = decode_message(queue, payload)
    summary = f"Gave up after repeated errors ({type(error).__name__}); the message is now a dead letter"
    if isinstance(message, TransformRecords | MasterRecords | RunJobPart):
        reporter = StageReporter(context, "WKS_SYNC" if message.queue == "transform" else "WKE_SYNC", message.ids)
        reporter.finish([Status(each, "FAILED", summary, 500) for each in message.ids])
    if isinstance(message, PlanJob | PreviewRules | RunJobPart):
        services.job_runner.fail(message, summary)
    if isinstance(message, LoadMessage):
        services.load_planner.fail(message.load, str(error) if isinstance(error, Unavailable) else summary)
    context.documents.put(Put(keys.FAILED_MESSAGE + digest(payload), MAIN, True, keep_seconds=_FAILURE_KEEP_SECONDS))

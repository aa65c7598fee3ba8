"""What happens to a stored change, and to each queue's messages. Both backends run exactly this."""

from dataclasses import replace

import orjson

from onewell.core.errors import Unavailable
from onewell.core.json import Json, batched, digest
from onewell.datasets.scheduling import scheduler
from onewell.ingest import planner
from onewell.ingest.load_store import LoadStore
from onewell.pipeline import stages
from onewell.pipeline.job_runner import JobRunner
from onewell.pipeline.relay import relay
from onewell.records.statuses import StageReporter, Status
from onewell.services import Services
from onewell.storage.context import IDS_PER_MESSAGE, Context
from onewell.storage.documents import MAIN, Put
from onewell.storage.ports import Backend

_GIVEN_UP = "given-up|"


def consume(backend: Backend, queue: str, body: bytes | str, last_try: bool) -> None:
    """Handle one message. If this raises, the queue delivers it again, or after the last try sets it aside."""
    message = orjson.loads(body)
    if queue == "changes":
        relay(backend, message)
        return
    is_worker = queue not in ("planning", "sync")
    context = Context(backend, message["partition"], message["correlationId"], is_worker=is_worker)
    try:
        _handle(Services(replace(context, deferred_statuses=[]) if queue == "jobs" else context), queue, message)
    except Exception as error:
        if not (last_try and _give_up(Services(context), queue, message, error)):
            raise


def abandon(backend: Backend, queue: str, body: bytes | str) -> None:
    """Give up on a message that has had its last try, unless that try lived to do so itself."""
    message = orjson.loads(body)
    context = Context(backend, message["partition"], message["correlationId"])
    if context.documents.get(_GIVEN_UP + digest(message)):
        context.documents.put(Put(_GIVEN_UP + digest(message), MAIN, None))
    else:
        _give_up(Services(context), queue, message, Unavailable("the work kept running out of time or memory"))


def _handle(services: Services, queue: str, message: Json) -> None:
    if "load" in message:
        planner.handle(services, message)
    elif "job" in message:
        JobRunner(services).handle(message)
    elif queue == "monitoring":
        scheduler.handle(services.context, message)
    elif "linksTo" in message:
        services.transformation.notify_referrers(message["linksTo"])
    elif "alone" not in message:
        (stages.master if queue == "master" else stages.transform)(services, message["ids"])
    elif queue == "master":
        services.mastering.run(message["ids"])
    else:
        # The run that failed may have stored WKS records and left their mastering to itself.
        wks = stages.mastered(services.transformation.run(message["ids"]))
        services.context.send("master", ({"ids": ids} for ids in batched(wks, IDS_PER_MESSAGE)))


def _give_up(services: Services, queue: str, message: Json, error: Exception) -> bool:
    """True if the message is not worth keeping: the next read of a share makes up for one that failed."""
    summary = f"Gave up after repeated errors ({type(error).__name__}); the message is now a dead letter"
    if ids := message.get("ids"):
        reporter = StageReporter(services.context, "WKS_SYNC" if queue == "transform" else "WKE_SYNC", ids)
        reporter.finish([Status(id, "FAILED", summary, 500) for id in ids])
    if "job" in message:
        JobRunner(services).give_up(message, summary)
    if "load" in message:
        LoadStore(services.context, message["load"]).fail(str(error) if isinstance(error, Unavailable) else summary)
    services.context.documents.put(Put(_GIVEN_UP + digest(message), MAIN, True, keep_seconds=24 * 3600))
    return queue == "sync" and isinstance(error, Unavailable)

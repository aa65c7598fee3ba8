"""The periodic check. A tick finds the timers that are due, and workers on the monitoring queue see to them."""

from datetime import date

from onewell.core.json import Json, batched
from onewell.datasets.alerts import notifications
from onewell.datasets.deliveries import timers
from onewell.datasets.ids import DeliveryId, is_dataset
from onewell.datasets.scheduling.loaders import SmartFeed
from onewell.datasets.scheduling.monitor import Monitor, each_for_itself
from onewell.storage.context import Context
from onewell.storage.documents import Change
from onewell.storage.ports import Backend

_TIMERS_IN_A_MESSAGE = 250
_FEEDS_IN_A_MESSAGE = 10


def tick(backend: Backend) -> None:
    def plan(partitions: list[str]) -> None:
        for partition in partitions:
            _plan(Context(backend, partition))

    for error in each_for_itself(timers.partitions(backend), plan):
        raise error


def _plan(context: Context) -> None:
    small: list[str] = []
    large: list[str] = []
    for key in timers.due(context):
        (small if is_dataset(timers.subject_of(key)) else large).append(key)
    batches = [*batched(small, _TIMERS_IN_A_MESSAGE), *batched(large, _FEEDS_IN_A_MESSAGE)]
    context.send("monitoring", ({"timers": keys} for keys in batches))


def handle(context: Context, message: Json) -> None:
    """A timer stays set until its work is stored, so a message may be lost, repeated or late."""
    if "outgoing" in message:
        notifications.publish(context, message["outgoing"])
        return

    # A clock a little behind the tick's would take midnight's timer for tomorrow's, and clear it for good.
    due = list(filter(timers.is_due(context.backend.clock()), message["timers"]))

    def keys(kind: timers.Kind) -> list[str]:
        return [key for key in due if timers.kind_of_timer(key) == kind]

    def advance(subjects: list[str]) -> None:
        for feed, _, ondate in (subject.partition(":") for subject in subjects):
            SmartFeed(context, feed, date.fromisoformat(ondate)).advance()

    watch, errors = Monitor(context), []
    if (visits := keys("visit")) and not (errors := watch.visit(map(timers.subject_of, visits))):
        context.documents.commit([Change(timers.moved(key, None)) for key in visits])
    errors += each_for_itself((DeliveryId.parse(timers.subject_of(key)) for key in keys("delivery")), watch.follow)
    errors += each_for_itself(map(timers.subject_of, keys("loaders")), advance)
    for error in errors:
        raise error

"""The periodic check. A tick finds the timers that are due, and workers on the monitoring queue see to them."""

from datetime import date
from itertools import batched

from onewell.datasets.deliveries import timers
from onewell.datasets.ids import DeliveryId, is_dataset
from onewell.datasets.scheduling.loaders import SmartFeed
from onewell.datasets.scheduling.monitor import Monitor, each_for_itself
from onewell.storage.context import Context
from onewell.storage.documents import Change
from onewell.storage.messages import FireTimers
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
    context.send(map(FireTimers, batches))


def fire_timers(context: Context, message: FireTimers) -> None:
    """A timer stays set until its work is stored, so a message may be lost, repeated or late."""
    # A clock a little behind the tick's would take midnight's timer for tomorrow's, and clear it for good.
    due = list(filter(timers.is_due(context.backend.clock()), message.timers))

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

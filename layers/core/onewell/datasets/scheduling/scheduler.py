"""The periodic check. A tick finds the timers that are due, and workers on the monitoring queue see to them."""

from datetime import date
from itertools import batched

from onewell.datasets.deliveries import timers
from onewell.datasets.ids import DeliveryId, is_dataset
from onewell.datasets.scheduling.loaders import SmartFeedFactory
from onewell.datasets.scheduling.monitor import Monitor, each_for_itself
from onewell.storage.context import Context
from onewell.storage.documents import Change
from onewell.storage.messages import FireTimers

_TIMERS_IN_A_MESSAGE = 250
_FEEDS_IN_A_MESSAGE = 10


class Scheduler:
    def __init__(self, context: Context, monitor: Monitor, smart_feed: SmartFeedFactory) -> None:
        self._context, self._monitor, self._smart_feed = context, monitor, smart_feed

    def queue_due_timers(self) -> None:
        small: list[str] = []
        large: list[str] = []
        for key in timers.due(self._context):
            (small if is_dataset(timers.subject_of(key)) else large).append(key)
        batches = [*batched(small, _TIMERS_IN_A_MESSAGE), *batched(large, _FEEDS_IN_A_MESSAGE)]
        self._context.send(map(FireTimers, batches))

    def fire_timers(self, message: FireTimers) -> None:
        """A timer stays set until its work is stored, so a message may be lost, repeated or late."""
        # A clock a little behind the tick's would take midnight's timer for tomorrow's, and clear it for good.
        due = list(filter(timers.is_due(self._context.backend.clock()), message.timers))

        def keys(kind: timers.Kind) -> list[str]:
            return [key for key in due if timers.kind_of_timer(key) == kind]

        def advance(subjects: list[str]) -> None:
            for feed, _, ondate in (subject.partition(":") for subject in subjects):
                self._smart_feed(feed, date.fromisoformat(ondate)).advance()

        errors: list[Exception] = []
        if (visits := keys("visit")) and not (errors := self._monitor.visit(map(timers.subject_of, visits))):
            self._context.documents.commit([Change(timers.moved(key, None)) for key in visits])
        errors += each_for_itself(
            (DeliveryId.parse(timers.subject_of(key)) for key in keys("delivery")), self._monitor.follow
        )
        errors += each_for_itself(map(timers.subject_of, keys("loaders")), advance)
        for error in errors:
            raise error

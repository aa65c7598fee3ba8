"""The periodic check. A tick finds the timers that are due, and workers on the monitoring queue see to them."""

from collections.abc import Sequence
from datetime import date
from itertools import batched

from onewell.datasets.deliveries import timers
from onewell.datasets.ids import DeliveryId, is_dataset
from onewell.datasets.scheduling.batches import run_in_batches
from onewell.datasets.scheduling.loaders import SmartFeedFactory
from onewell.datasets.scheduling.monitor import Monitor
from onewell.storage.context import Context
from onewell.storage.documents import Change
from onewell.storage.messages import FireTimers

_TIMERS_IN_A_MESSAGE = 250
_FEEDS_IN_A_MESSAGE = 10


class Scheduler:
    def __init__(self, context: Context, monitor: Monitor, smart_feed: SmartFeedFactory) -> None:
        self._context, self._monitor, self._smart_feed = context, monitor, smart_feed

    def queue_due_timers(self) -> None:
        for_datasets: list[str] = []
        for_feeds: list[str] = []
        for key in timers.due(self._context):
            (for_datasets if is_dataset(timers.subject_of(key)) else for_feeds).append(key)
        batches = [*batched(for_datasets, _TIMERS_IN_A_MESSAGE), *batched(for_feeds, _FEEDS_IN_A_MESSAGE)]
        self._context.send(map(FireTimers, batches))

    def fire_timers(self, message: FireTimers) -> None:
        """Do the work of due timers. Each stays set until that is stored, so a message may be lost or repeated."""
        # A clock a little behind the tick's would take midnight's timer for tomorrow's, and clear it for good.
        due = list(filter(timers.is_due(self._context.backend.clock()), message.timers))

        def due_of_kind(kind: timers.TimerKind) -> list[str]:
            return [key for key in due if timers.kind_of(key) == kind]

        def advance(subjects: Sequence[str]) -> None:
            for feed, _, ondate in (subject.partition(":") for subject in subjects):
                self._smart_feed(feed, date.fromisoformat(ondate)).advance()

        reconciliations = due_of_kind(timers.RECONCILE)
        errors = self._monitor.reconcile(map(timers.subject_of, reconciliations)) if reconciliations else []
        if not errors:
            self._context.documents.commit([Change(timers.replace_timer(key, None)) for key in reconciliations])
        errors += run_in_batches(
            (DeliveryId.parse(timers.subject_of(key)) for key in due_of_kind("delivery")), self._monitor.check_lateness
        )
        errors += run_in_batches(map(timers.subject_of, due_of_kind("loaders")), advance)
        for error in errors:
            raise error

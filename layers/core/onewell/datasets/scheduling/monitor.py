"""Starts each day's deliveries from the configuration, and follows them, so that silence is noticed too."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from functools import partial
from typing import TypedDict

from onewell.datasets.calendars.times import midnight
from onewell.datasets.definitions.configuration import Configuration, Dataset, feed_ondate, feed_zone
from onewell.datasets.definitions.store import DefinitionStore
from onewell.datasets.deliveries import evaluation, timers
from onewell.datasets.deliveries.store import DeliveryStore
from onewell.datasets.deliveries.update import Update
from onewell.datasets.ids import DAY, DeliveryId, days, feed_of, is_dataset
from onewell.datasets.scheduling.batches import run_in_batches
from onewell.datasets.scheduling.loaders import SmartFeedFactory
from onewell.storage import keys
from onewell.storage.context import Context
from onewell.storage.documents import Change

_CATCH_UP = 7 * DAY


class DayInitialised(TypedDict):
    ondate: str
    created: int
    existing: int


class DayChecked(TypedDict):
    ondate: str
    checked: int
    late: int
    missing: int


class Monitor:
    def __init__(
        self, context: Context, definitions: DefinitionStore, deliveries: DeliveryStore, smart_feed: SmartFeedFactory
    ) -> None:
        self._context, self._definitions, self._deliveries = context, definitions, deliveries
        self._smart_feed = smart_feed

    def reconcile(self, subjects: Iterable[str]) -> list[Exception]:
        """Bring deliveries in line with the configuration and the date.

        A subject is a dataset, a feed, or with no text every dataset.
        """
        ids = Configuration(self._definitions).ids
        dsids = {
            id for each in subjects for id in ([each] if is_dataset(each) else ids("dataset", each and f"{each}."))
        }
        feeds: set[str] = set()
        errors = run_in_batches(sorted(dsids), partial(self._reconcile_datasets, self._deliveries.future(), feeds))
        return errors + run_in_batches(sorted(feeds), self._schedule_feeds)

    def check_lateness(self, ids: Iterable[DeliveryId]) -> list[Update]:
        return self._deliveries.update(ids, _update_lateness)

    def initialise(self, datasets: Sequence[Dataset], ondate: date | None) -> DayInitialised:
        ids = self._ids(datasets, ondate)
        updates = self._in_batches(ids, lambda some: self._deliveries.update(some, lambda _: None, create=True))
        created = sum(update.is_new for update in updates)
        return {"ondate": self._day(ids, ondate), "created": created, "existing": len(updates) - created}

    def check_day(self, datasets: Sequence[Dataset], ondate: date | None) -> DayChecked:
        ids, now = self._ids(datasets, ondate), self._context.backend.clock()
        owed = {
            each.id
            for each, id in zip(datasets, ids, strict=True)
            if each.first_ondate() <= id.ondate <= each.ondate(now)
        }

        def check(some: Sequence[DeliveryId]) -> list[Update]:
            created = self._deliveries.update((id for id in some if id.dsid in owed), _update_lateness, create=True)
            return created + self.check_lateness(id for id in some if id.dsid not in owed)

        statuses = Counter(update.state.status for update in self._in_batches(ids, check))
        return {
            "ondate": self._day(ids, ondate),
            "checked": statuses.total(),
            "late": statuses["late"],
            "missing": statuses["missing"],
        }

    def _reconcile_datasets(self, future: Sequence[DeliveryId], feeds: set[str], dsids: Sequence[str]) -> None:
        configuration, now = Configuration(self._definitions), self._context.backend.clock()
        current, past, unmanaged = [], [], []
        todays = {}
        for entry in configuration.fetch(dsids):
            if entry.managed:
                dataset = configuration.dataset(entry.id)
                today = todays[entry.id] = dataset.ondate(now)
                feeds.add(feed_of(entry.id))
                current.append(DeliveryId(entry.id, today))
                past += [
                    DeliveryId(entry.id, day)
                    for day in days(max(dataset.first_ondate(), today - _CATCH_UP), today - DAY)
                ]
            elif entry.revision > 1:
                alerts = self._context.documents.browse(keys.OPEN_ALERTS, f"{entry.id}:")
                unmanaged += [DeliveryId.parse(id.rpartition(":")[0]) for id in alerts]
        self._deliveries.update(current, _apply_requirements, create=True)
        self._deliveries.update((id for id in future if id.ondate > todays.get(id.dsid, date.max)), _apply_requirements)
        self._deliveries.update(
            set(past) - {each.id for each in self._deliveries.get(past)}, _update_lateness, create=True
        )
        self._deliveries.update(unmanaged, _close_alerts_if_unmanaged)

    def _schedule_feeds(self, feeds: Sequence[str]) -> None:
        configuration, now = Configuration(self._definitions), self._context.backend.clock()
        configuration.fetch(feeds)
        tomorrows, smart = [], []
        for id in feeds:
            today = feed_ondate(feed := configuration.feed(id), now)
            tomorrow = timers.timer_key(midnight(today + DAY, feed_zone(feed)), timers.RECONCILE, id)
            tomorrows.append(Change(timers.replace_timer(None, tomorrow)))
            smart += [self._smart_feed(id, today)] if feed.get("smartFeed") else []
        self._context.documents.commit(tomorrows)
        for each in smart:
            each.advance()

    def _ids(self, datasets: Sequence[Dataset], ondate: date | None) -> list[DeliveryId]:
        now = self._context.backend.clock()
        return [DeliveryId(dataset.id, ondate or dataset.ondate(now)) for dataset in datasets]

    def _day(self, ids: Sequence[DeliveryId], ondate: date | None) -> str:
        return str(ondate or max((id.ondate for id in ids), default=self._context.backend.clock().date()))

    @staticmethod
    def _in_batches(ids: Sequence[DeliveryId], work: Callable[[Sequence[DeliveryId]], list[Update]]) -> list[Update]:
        updates: list[Update] = []
        for error in run_in_batches(ids, lambda some: updates.extend(work(some))):
            raise error
        return updates


def _update_lateness(update: Update) -> None:
    if update.dataset.entry.managed:
        update.update_lateness()


def _apply_requirements(update: Update) -> None:
    if update.dataset.entry.managed:
        evaluation.apply_requirements(update)


def _close_alerts_if_unmanaged(update: Update) -> None:
    if not update.dataset.entry.managed:
        update.close_alerts(["late", "missing", "quality", "manual"], "The dataset is no longer monitored")

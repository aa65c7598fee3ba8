"""Starts each day's deliveries from the configuration, and follows them, so that silence is noticed too."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from functools import partial
from itertools import batched

from onewell.core.json import Json
from onewell.datasets.calendars.times import midnight
from onewell.datasets.definitions.configuration import Configuration, Dataset, feed_ondate, feed_zone
from onewell.datasets.definitions.store import DefinitionStore
from onewell.datasets.deliveries import evaluation, timers
from onewell.datasets.deliveries.store import OPEN_ALERTS, DeliveryStore
from onewell.datasets.deliveries.update import Update
from onewell.datasets.ids import DAY, DeliveryId, days, feed_of, is_dataset
from onewell.datasets.scheduling.loaders import SmartFeedFactory
from onewell.storage.context import Context
from onewell.storage.documents import Change

_CATCH_UP = 7 * DAY
_BATCH = 500

_log = logging.getLogger(__name__)


def each_for_itself[T](items: Iterable[T], work: Callable[[list[T]], object]) -> list[Exception]:
    """Work in batches. One that fails is halved, until only what is broken has been left undone."""
    errors: list[Exception] = []
    batches = list(map(list, batched(items, _BATCH)))
    while batches:
        try:
            work(batch := batches.pop())
        except Exception as error:
            if len(batch) > 1:
                batches += [batch[len(batch) // 2 :], batch[: len(batch) // 2]]
            else:
                _log.exception("%s could not be checked, and is tried again at the next check", batch[0])
                errors.append(error)
    return errors


class Monitor:
    def __init__(
        self, context: Context, definitions: DefinitionStore, deliveries: DeliveryStore, smart_feed: SmartFeedFactory
    ) -> None:
        self._context, self._definitions, self._deliveries = context, definitions, deliveries
        self._smart_feed = smart_feed

    def visit(self, subjects: Iterable[str]) -> list[Exception]:
        """Bring deliveries in line with the configuration and the date.

        A subject is a dataset, a feed, or with no text every dataset.
        """
        ids = Configuration(self._definitions).ids
        dsids = {
            id for each in subjects for id in ([each] if is_dataset(each) else ids("dataset", each and f"{each}."))
        }
        feeds: set[str] = set()
        errors = each_for_itself(sorted(dsids), partial(self._visit, self._deliveries.ahead(), feeds))
        return errors + each_for_itself(sorted(feeds), self._plan)

    def follow(self, ids: Iterable[DeliveryId]) -> list[Update]:
        return self._deliveries.update(ids, _follow)

    def initialise(self, datasets: Sequence[Dataset], ondate: date | None) -> Json:
        ids = self._ids(datasets, ondate)
        updates = self._in_batches(ids, lambda some: self._deliveries.update(some, lambda _: None, create=True))
        created = sum(update.is_new for update in updates)
        return {"ondate": self._day(ids, ondate), "created": created, "existing": len(updates) - created}

    def lateness(self, datasets: Sequence[Dataset], ondate: date | None) -> Json:
        ids, now = self._ids(datasets, ondate), self._context.backend.clock()
        owed = {
            each.id
            for each, id in zip(datasets, ids, strict=True)
            if each.first_ondate() <= id.ondate <= each.ondate(now)
        }

        def check(some: list[DeliveryId]) -> list[Update]:
            created = self._deliveries.update((id for id in some if id.dsid in owed), _follow, create=True)
            return created + self.follow(id for id in some if id.dsid not in owed)

        statuses = Counter(update.found.status for update in self._in_batches(ids, check))
        counts = {"checked": statuses.total(), "late": statuses["late"], "missing": statuses["missing"]}
        return {"ondate": self._day(ids, ondate), **counts}

    def _visit(self, ahead: Sequence[DeliveryId], feeds: set[str], dsids: list[str]) -> None:
        configuration, now = Configuration(self._definitions), self._context.backend.clock()
        current, past, dropped = [], [], []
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
                alerts = self._context.documents.browse(OPEN_ALERTS, f"{entry.id}:")
                dropped += [DeliveryId.parse(id.rpartition(":")[0]) for id in alerts]
        self._deliveries.update(current, _adopt, create=True)
        self._deliveries.update((id for id in ahead if id.ondate > todays.get(id.dsid, date.max)), _adopt)
        self._deliveries.update(set(past) - {each.id for each in self._deliveries.get(past)}, _follow, create=True)
        self._deliveries.update(dropped, _drop)

    def _plan(self, feeds: list[str]) -> None:
        configuration, now = Configuration(self._definitions), self._context.backend.clock()
        configuration.fetch(feeds)
        tomorrows, smart = [], []
        for id in feeds:
            today = feed_ondate(feed := configuration.feed(id), now)
            tomorrow = timers.timer(midnight(today + DAY, feed_zone(feed)), "visit", id)
            tomorrows.append(Change(timers.moved(None, tomorrow)))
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
    def _in_batches(ids: Sequence[DeliveryId], work: Callable[[list[DeliveryId]], list[Update]]) -> list[Update]:
        updates: list[Update] = []
        for error in each_for_itself(ids, lambda some: updates.extend(work(some))):
            raise error
        return updates


def _follow(update: Update) -> None:
    if update.dataset.entry.managed:
        update.follow()


def _adopt(update: Update) -> None:
    if update.dataset.entry.managed:
        evaluation.adopt_terms(update)


def _drop(update: Update) -> None:
    if not update.dataset.entry.managed:
        update.close_alerts(
            [alert["_id"] for alert in update.delivery.open_alerts], "The dataset is no longer monitored"
        )

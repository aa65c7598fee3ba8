"""Stores deliveries. A change is one transaction with its data, alerts, timer and outgoing messages."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from functools import partial
from itertools import batched

import orjson

from onewell.core.json import Json
from onewell.core.retry import attempts
from onewell.datasets.definitions.configuration import Configuration, Dataset
from onewell.datasets.definitions.store import DefinitionStore
from onewell.datasets.deliveries import timers
from onewell.datasets.deliveries.delivery import Delivery
from onewell.datasets.deliveries.encoding import decode_delivery, encode_delivery
from onewell.datasets.deliveries.events import DeliveryEvents
from onewell.datasets.deliveries.outbox import outbox_event
from onewell.datasets.deliveries.types import DeliveryRecord, Journal
from onewell.datasets.deliveries.update import SYSTEM, Update
from onewell.datasets.ids import DAY, DeliveryId, format_instant
from onewell.storage import keys
from onewell.storage.context import Context
from onewell.storage.documents import MAIN, Change, Document, Documents, Put
from onewell.storage.ports import Key

_JOURNAL_BYTES = 32 * 1024


class DeliveryStore:
    def __init__(self, context: Context, definitions: DefinitionStore) -> None:
        self._context, self._definitions = context, definitions
        # Not the context's own, whose values a worker shares: an update changes what it has read.
        self._documents = Documents(context.backend, context.partition)

    def get(self, ids: Iterable[DeliveryId]) -> Iterator[Delivery]:
        """Read the deliveries that exist, in the order asked."""
        for names in batched(map(str, ids), 2000):
            stored = self._documents.get_many(keys.DELIVERY, names)
            yield from (decode_delivery(stored[name].value) for name in names if name in stored)

    def before(self, dsid: str, ondate: date) -> Iterator[Delivery]:
        """Read a dataset's earlier deliveries, the latest first."""
        members = self._documents.browse(keys.DELIVERIES_OF_DATASET + dsid, after=_latest_first(ondate))
        for some in batched(members, 32):
            yield from self.get(DeliveryId(dsid, date.fromisoformat(member[-10:])) for member in some)

    def future(self) -> list[DeliveryId]:
        """List the deliveries that were created before their day, unless it is over everywhere."""
        members = self._documents.browse(keys.FUTURE_DELIVERIES, after=str(self._context.backend.clock().date() - DAY))
        return [DeliveryId(member[11:], date.fromisoformat(member[:10])) for member in members]

    def records(self, deliveries: Sequence[Delivery]) -> list[DeliveryRecord]:
        pages: dict[str, list[Journal]] = defaultdict(list)
        for delivery in (each for each in deliveries if each.pages):
            stored = self._documents.parts(f"{keys.DELIVERY_JOURNAL}{delivery.id}")
            pages[str(delivery.id)] = [page.value for number, page in stored if int(number) < delivery.pages]
        return [delivery.record(pages[str(delivery.id)]) for delivery in deliveries]

    def update(
        self, ids: Iterable[DeliveryId], act: Callable[[Update], object], *, create: bool = False, origin: str = SYSTEM
    ) -> list[Update]:
        """Change deliveries with `act`, which runs again for one that another writer changed meanwhile."""
        pending, done = list(dict.fromkeys(ids)), []
        for _ in attempts("updating a delivery"):
            if not pending:
                break
            stored = self._documents.get_many(keys.DELIVERY, map(str, pending))
            # Read second, so that a change of configuration is either seen here or makes this write fail.
            configuration = Configuration(self._definitions)
            configuration.fetch({id.dsid for id in pending})
            changed: list[tuple[Update, Change]] = []
            for id in pending:
                if (document := stored.get(str(id))) or create:
                    update = self._open(id, document, configuration.dataset(id.dsid), origin)
                    before = None if update.is_new else orjson.dumps(encode_delivery(update.delivery))
                    act(update)
                    if change := self._change(update, before, document.revision if document else 0):
                        changed.append((update, change))
                    else:
                        done.append(update)
            self._documents.index(key for update, _ in changed for key in _index_keys(update))
            outcomes = list(zip(changed, self._documents.commit([change for _, change in changed]), strict=True))
            done += [update for (update, _), won in outcomes if won]
            pending = [update.delivery.id for (update, _), won in outcomes if not won]
        return done

    def _open(self, id: DeliveryId, document: Document | None, dataset: Dataset, origin: str) -> Update:
        now = self._context.backend.clock()
        if document:
            delivery, events = decode_delivery(document.value), partial(self._read_events, id)
        else:
            created = format_instant(now)
            delivery = Delivery(id.dsid, id.ondate, dataset.requirements(id.ondate), created, created)
            events = partial(DeliveryEvents, ())
        update = Update(delivery, dataset, now, events, partial(self._previous_events, id), not document, origin)
        if update.is_new:
            update.begin()
        return update

    def _read_events(self, id: DeliveryId) -> DeliveryEvents:
        return DeliveryEvents(
            (part, document.value) for part, document in self._documents.parts(f"{keys.DELIVERY_EVENTS}{id}")
        )

    def _previous_events(self, id: DeliveryId) -> list[Json]:
        latest = next((each for each in self.before(*id) if each.complete), None)
        return self._read_events(latest.id).list_events() if latest else []

    def _change(self, update: Update, before: bytes | None, revision: int) -> Change | None:
        delivery, id = update.delivery, str(update.delivery.id)
        next_change = delivery.requirements.next_change(delivery.ondate, delivery.state.status, delivery.state.score)
        timer = timers.timer_key(next_change, "delivery", id) if next_change and update.dataset.entry.managed else None
        puts, delivery.timer = timers.replace_timer(delivery.timer, timer), timer
        if orjson.dumps(encode_delivery(delivery)) == before:
            return None
        delivery.timestamp = max(delivery.timestamp, format_instant(update.now))
        puts += [Put(keys.DELIVERY_EVENTS + id, part, value) for part, value in update.changed_event_pages().items()]
        if len(orjson.dumps(delivery.journal)) > _JOURNAL_BYTES:
            puts.append(Put(f"{keys.DELIVERY_JOURNAL}{id}", f"{delivery.pages:06}", delivery.journal))
            delivery.journal, delivery.pages = {}, delivery.pages + 1
        context = self._context
        notices = [update.notice(context.partition, action) for action in update.actions]
        for name, alert in update.alerts.items():
            notice = update.alert_notice(context.partition, alert)
            puts.append(
                Put(keys.ALERT + name, MAIN, alert, event=outbox_event(context, [] if update.quiet else [notice]))
            )
        puts.append(Put(keys.DELIVERY + id, MAIN, encode_delivery(delivery), revision, outbox_event(context, notices)))
        return Change(
            puts, [(keys.OPEN_ALERTS, name) for name, alert in update.alerts.items() if alert["status"] != "open"]
        )


def _index_keys(update: Update) -> Iterator[Key]:
    dsid, ondate = update.delivery.id
    if update.is_new:
        yield keys.DELIVERIES_OF_DATASET + dsid, _latest_first(ondate)
        if ondate > update.dataset.ondate(update.now):
            yield keys.FUTURE_DELIVERIES, f"{ondate}|{dsid}"
    for id, alert in update.alerts.items():
        yield from ((keys.ALERTS, id), (f"{keys.ALERTS_ON_DATE}{ondate}", id))
        if alert["status"] == "open":
            yield keys.OPEN_ALERTS, id


def _latest_first(ondate: date) -> str:
    return f"{(date.max - ondate).days:07}|{ondate}"

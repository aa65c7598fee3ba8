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
from onewell.datasets.deliveries.delivery import Delivery, Journal
from onewell.datasets.deliveries.events import DeliveryEvents
from onewell.datasets.deliveries.update import SYSTEM, Update
from onewell.datasets.ids import DAY, DeliveryId, stamp
from onewell.storage.context import Context
from onewell.storage.documents import Change, Document, Documents, Put
from onewell.storage.events import Event
from onewell.storage.ports import Key

ALERT, ALL_ALERTS, OPEN_ALERTS, ALERTS_ON = "alert|", "alerts", "open-alerts", "alerts-on|"

_DELIVERY, _HOLDINGS, _HISTORY, _AHEAD = "delivery|", "holdings|", "deliveries-of|", "deliveries-ahead"
_JOURNAL_BYTES = 32 * 1024


class DeliveryStore:
    def __init__(self, context: Context, definitions: DefinitionStore) -> None:
        self._context, self._definitions = context, definitions
        # Not the context's own, whose values a worker shares: an update changes what it has read.
        self._documents = Documents(context.backend, context.partition)

    def get(self, ids: Iterable[DeliveryId]) -> Iterator[Delivery]:
        """Those that exist, in the order asked."""
        for names in batched(map(str, ids), 2000):
            stored = self._documents.get_many(_DELIVERY, names)
            yield from (Delivery.from_json(stored[name].value) for name in names if name in stored)

    def before(self, dsid: str, ondate: date) -> Iterator[Delivery]:
        """A dataset's earlier deliveries, the latest first."""
        members = self._documents.browse(_HISTORY + dsid, after=_latest_first(ondate))
        for some in batched(members, 32):
            yield from self.get(DeliveryId(dsid, date.fromisoformat(member[-10:])) for member in some)

    def ahead(self) -> list[DeliveryId]:
        """Those that were created before their day, unless it is over everywhere."""
        members = self._documents.browse(_AHEAD, after=str(self._context.backend.clock().date() - DAY))
        return [DeliveryId(member[11:], date.fromisoformat(member[:10])) for member in members]

    def records(self, deliveries: Sequence[Delivery]) -> list[Json]:
        pages: dict[str, list[Journal]] = defaultdict(list)
        for delivery in (each for each in deliveries if each.pages):
            stored = self._documents.parts(f"journal|{delivery.id}")
            pages[str(delivery.id)] = [page.value for number, page in stored if int(number) < delivery.pages]
        return [delivery.record(pages[str(delivery.id)]) for delivery in deliveries]

    def update(
        self,
        ids: Iterable[DeliveryId],
        act: Callable[[Update], object],
        *,
        create: bool = False,
        origin: str = SYSTEM,
    ) -> list[Update]:
        """Returns the updates that held. `act` runs again for a delivery that another writer changed meanwhile."""
        pending, done = list(dict.fromkeys(ids)), []
        for _ in attempts("updating a delivery"):
            if not pending:
                break
            stored = self._documents.get_many(_DELIVERY, map(str, pending))
            # Read second, so that a change of configuration is either seen here or makes this write fail.
            configuration = Configuration(self._definitions)
            configuration.fetch({id.dsid for id in pending})
            changed: list[tuple[Update, Change]] = []
            for id in pending:
                if (document := stored.get(str(id))) or create:
                    update = self._open(id, document, configuration.dataset(id.dsid), origin)
                    before = None if update.is_new else orjson.dumps(update.delivery)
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
            delivery, holdings = Delivery.from_json(document.value), partial(self._holdings, id)
        else:
            delivery, holdings = (
                Delivery(*id, dataset.terms(id.ondate), stamp(now), stamp(now)),
                partial(DeliveryEvents, ()),
            )
        update = Update(delivery, dataset, now, holdings, partial(self._previous, id), not document, origin)
        if update.is_new:
            update.begin()
        return update

    def _holdings(self, id: DeliveryId) -> DeliveryEvents:
        return DeliveryEvents((part, document.value) for part, document in self._documents.parts(f"{_HOLDINGS}{id}"))

    def _previous(self, id: DeliveryId) -> list[Json]:
        latest = next((each for each in self.before(*id) if each.complete), None)
        return self._holdings(latest.id).events() if latest else []

    def _change(self, update: Update, before: bytes | None, revision: int) -> Change | None:
        delivery, id = update.delivery, str(update.delivery.id)
        wake = delivery.terms.next_change(delivery.ondate, delivery.found.status, delivery.found.score)
        timer = timers.timer(wake, "delivery", id) if wake and update.dataset.entry.managed else None
        puts, delivery.timer = timers.moved(delivery.timer, timer), timer
        if orjson.dumps(delivery) == before:
            return None
        delivery.timestamp = max(delivery.timestamp, stamp(update.now))
        puts += [Put(_HOLDINGS + id, part, value) for part, value in update.changed_holdings().items()]
        if len(orjson.dumps(delivery.journal)) > _JOURNAL_BYTES:
            puts.append(Put(f"journal|{id}", f"{delivery.pages:06}", delivery.journal))
            delivery.journal, delivery.pages = {}, delivery.pages + 1
        notice = partial(update.notice, self._context.partition)
        notices = [notice(action=action) for action in update.actions]
        for name, alert in update.alerts.items():
            told = [notice(service="alertrecord", action="update", id=f"DatasetAlert/{delivery.dsid}", alert=alert)]
            puts.append(Put(ALERT + name, ".", alert, event=self._event([] if update.quiet else told)))
        puts.append(Put(_DELIVERY + id, ".", delivery, revision, self._event(notices)))
        return Change(puts, [(OPEN_ALERTS, name) for name, alert in update.alerts.items() if alert["status"] != "open"])

    def _event(self, notices: list[Json]) -> Event | None:
        return self._context.event({"datasets": notices}) if notices else None


def _index_keys(update: Update) -> Iterator[Key]:
    dsid, ondate = update.delivery.id
    if update.is_new:
        yield _HISTORY + dsid, _latest_first(ondate)
        if ondate > update.dataset.ondate(update.now):
            yield _AHEAD, f"{ondate}|{dsid}"
    for id, alert in update.alerts.items():
        yield from ((ALL_ALERTS, id), (f"{ALERTS_ON}{ondate}", id))
        if alert["status"] == "open":
            yield OPEN_ALERTS, id


def _latest_first(ondate: date) -> str:
    return f"{(date.max - ondate).days:07}|{ondate}"

"""Reports loads to a delivery, and takes people's actions on it."""

from collections.abc import Callable
from datetime import datetime

from onewell.core.errors import Conflict, Invalid, NotFound
from onewell.core.json import Json
from onewell.core.validation import suggest
from onewell.datasets.checks.tenors import INVALID
from onewell.datasets.configurator import Configurator
from onewell.datasets.definitions.configuration import Configuration
from onewell.datasets.definitions.store import DefinitionStore
from onewell.datasets.deliveries import evaluation
from onewell.datasets.deliveries.delivery import Delivery
from onewell.datasets.deliveries.reported_load import ReportedLoad, RowCounts, as_origin, parse_load
from onewell.datasets.deliveries.store import DeliveryStore
from onewell.datasets.deliveries.update import Update
from onewell.datasets.ids import DeliveryId, feed_of, parse_date, parse_id
from onewell.datasets.scheduling.loaders import SmartFeedFactory
from onewell.datasets.text import quoted
from onewell.datasets.well_feeds import wells_dataset
from onewell.storage.context import Context

_ACTIONS: dict[str, tuple[str, str, Callable[[Update], None]]] = {
    "saveExpected": ("completeness", "Actual saved as expected", lambda _: None),
    "reset": ("initialise", "Reset", evaluation.reset),
    "quality": ("quality", "Quality checks requested", evaluation.check_quality),
    "delivered": ("completeness", "Marked as delivered", evaluation.mark_delivered),
}


class DeliveryActions:
    def __init__(
        self,
        context: Context,
        definitions: DefinitionStore,
        deliveries: DeliveryStore,
        configurator: Configurator,
        smart_feed: SmartFeedFactory,
    ) -> None:
        self._context, self._definitions, self._deliveries = context, definitions, deliveries
        self._configurator, self._smart_feed = configurator, smart_feed

    def report_load(self, id: DeliveryId, load: ReportedLoad) -> Delivery:
        if not Configuration(self._definitions).entry(id.dsid).known:
            self._definitions.add_unmanaged(id.dsid)
        [update] = self._deliveries.update(
            [id], lambda each: evaluation.receive(each, load), create=True, origin=load.origin
        )
        return update.delivery

    def report_queued_load(self, body: Json, message_id: str, sent: datetime) -> None:
        id = DeliveryId(parse_id(body.get("dsid"), 3, "dsid"), parse_date(body.get("ondate")))
        self.report_load(id, parse_load(body, id, at=sent, id=message_id, origin="queue"))

    def report_well_load(
        self, source: str, load_id: str, at: datetime, *, accepted: int, rejected: int, no_news: bool = False
    ) -> None:
        """Report a load of wells to its source's dataset. A repeat of `load_id` on the same day changes nothing."""
        dsid = wells_dataset(source)
        load = ReportedLoad(
            load_id, at, as_origin(self._context.user), "Well load", {}, rows=RowCounts(accepted, rejected, no_news)
        )
        self.report_load(DeliveryId(dsid, Configuration(self._definitions).dataset(dsid).ondate(at)), load)

    def find(self, id: DeliveryId) -> Delivery:
        for delivery in self._deliveries.get([id]):
            return delivery
        raise NotFound(f"there is no delivery {id}")

    def act(self, id: DeliveryId, action: str, reason: str) -> Delivery:
        if action not in _ACTIONS:
            raise Invalid("_function", f"{quoted(action)} is not an action", suggest(action, _ACTIONS))
        phase, text, effect = _ACTIONS[action]
        delivery = self.find(id)
        if action == "saveExpected":
            self._save_expected(delivery, reason)

        def apply(update: Update) -> None:
            update.log("info", phase, f"{text}: {reason}" if reason else text)
            if action == "saveExpected":
                evaluation.apply_requirements(update)
            effect(update)

        [update] = self._deliveries.update([id], apply, origin=as_origin(self._context.user))
        if action == "reset" and update.delivery.requirements.smart:
            self._smart_feed(feed_of(id.dsid), id.ondate).advance()
        return update.delivery

    def _save_expected(self, delivery: Delivery, reason: str) -> None:
        entry = Configuration(self._definitions).entry(delivery.dsid)
        if not entry.managed or entry.record["source"] != "private":
            raise Invalid("expected", "can be saved only on a private dataset that is monitored")
        if not (
            expected := {type: count for type, count in delivery.state.actual.items() if count and type != INVALID}
        ):
            raise Conflict(f"{delivery.id} has no tenors to save as expected")
        self._configurator.configure(lambda draft: draft.define({"_id": delivery.dsid, "expected": expected}), reason)

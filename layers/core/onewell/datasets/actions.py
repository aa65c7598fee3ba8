"""What loaders and people do to one delivery: report a load, take an action, raise or close an alert."""

from collections.abc import Callable
from datetime import datetime

from onewell.core.errors import Conflict, Invalid, NotFound
from onewell.core.json import parse_json
from onewell.core.validation import suggest
from onewell.datasets.checks.tenors import INVALID
from onewell.datasets.configurator import configure, ensure_known
from onewell.datasets.definitions.configuration import Configuration
from onewell.datasets.deliveries import evaluation
from onewell.datasets.deliveries.delivery import Delivery
from onewell.datasets.deliveries.reported_load import ReportedLoad, as_origin, parse_load
from onewell.datasets.deliveries.store import DeliveryStore
from onewell.datasets.deliveries.update import Update
from onewell.datasets.ids import DeliveryId, feed_of, parse_date, parse_id, shown
from onewell.datasets.scheduling.loaders import SmartFeed
from onewell.osdu.acl import DEFAULT_PARTITION, parse_partition
from onewell.storage.context import Context
from onewell.storage.ports import Backend

_ACTIONS: dict[str, tuple[str, str, Callable[[Update], None]]] = {
    "saveExpected": ("completeness", "Actual saved as expected", lambda _: None),
    "reset": ("initialise", "Reset", evaluation.reset),
    "quality": ("quality", "Quality checks requested", evaluation.judge_quality),
    "delivered": ("completeness", "Marked as delivered", evaluation.mark_delivered),
}


def report_load(context: Context, id: DeliveryId, load: ReportedLoad) -> Delivery:
    ensure_known(context, id.dsid)
    [update] = DeliveryStore(context).update(
        [id], lambda each: evaluation.receive(each, load), create=True, origin=load.origin
    )
    return update.delivery


def report_queued_load(backend: Backend, message: str, message_id: str, sent: datetime) -> None:
    if not isinstance(body := parse_json(message), dict):
        raise Invalid("the message", "must be an object")
    context = Context(backend, parse_partition(str(body.pop("partition", DEFAULT_PARTITION))))
    id = DeliveryId(parse_id(body.get("dsid"), 3, "dsid"), parse_date(body.get("ondate")))
    report_load(context, id, parse_load(body, id, at=sent, id=message_id, origin="queue"))


def find(context: Context, id: DeliveryId) -> Delivery:
    for delivery in DeliveryStore(context).get([id]):
        return delivery
    raise NotFound(f"there is no delivery {id}")


def act(context: Context, id: DeliveryId, action: str, reason: str) -> Delivery:
    if action not in _ACTIONS:
        raise Invalid("_function", f"{shown(action)} is not an action", suggest(action, _ACTIONS))
    phase, text, effect = _ACTIONS[action]
    delivery = find(context, id)
    if action == "saveExpected":
        _save_expected(context, delivery, reason)

    def apply(update: Update) -> None:
        update.log("info", phase, f"{text}: {reason}" if reason else text)
        if action == "saveExpected":
            evaluation.adopt_terms(update)
        effect(update)

    [update] = DeliveryStore(context).update([id], apply, origin=as_origin(context.user))
    if action == "reset" and update.delivery.terms.smart:
        SmartFeed(context, feed_of(id.dsid), id.ondate).advance()
    return update.delivery


def _save_expected(context: Context, delivery: Delivery, reason: str) -> None:
    entry = Configuration(context).entry(delivery.dsid)
    if not entry.managed or entry.record["source"] != "private":
        raise Invalid("expected", "can be saved only on a private dataset that is monitored")
    if not (expected := {type: count for type, count in delivery.found.actual.items() if count and type != INVALID}):
        raise Conflict(f"{delivery.id} has no tenors to save as expected")
    configure(context, lambda draft: draft.define({"_id": delivery.dsid, "expected": expected}), reason)

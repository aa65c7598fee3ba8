"""What loaders and people do to one delivery: report a load, take an action, raise or close an alert."""

import uuid
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from onewell.access.principal import DEFAULT_PARTITION, parse_partition
from onewell.context import Context
from onewell.datasets import judging
from onewell.datasets.configuration import Configuration
from onewell.datasets.configuring import configure, ensure_known
from onewell.datasets.deliveries import ALERT, ALERTS_ON, ALL_ALERTS, OPEN_ALERTS, Deliveries
from onewell.datasets.delivery import Delivery
from onewell.datasets.ids import DeliveryId, feed_of, parse_date, parse_id, shown
from onewell.datasets.loaders import SmartFeed
from onewell.datasets.loads import Load, as_origin, parse_load
from onewell.datasets.tenors import INVALID
from onewell.datasets.update import Update
from onewell.errors import Conflict, Invalid, NotFound
from onewell.ports import Backend
from onewell.validation import Model, suggest
from onewell.values import Json, parse_json

_ACTIONS: dict[str, tuple[str, str, Callable[[Update], None]]] = {
    "saveExpected": ("completeness", "Actual saved as expected", lambda _: None),
    "reset": ("initialise", "Reset", judging.reset),
    "quality": ("quality", "Quality checks requested", judging.judge_quality),
    "delivered": ("completeness", "Marked as delivered", judging.mark_delivered),
}
_MAX_OPEN_ALERTS = 15


class _NewAlert(Model):
    type: Literal["DatasetAlert"] = "DatasetAlert"
    dsid: str
    ondate: str
    message: Annotated[str, Field(min_length=1, max_length=1000)]
    impact: Literal["critical", "high", "medium", "low"] = "medium"


def report_load(context: Context, id: DeliveryId, load: Load) -> Delivery:
    ensure_known(context, id.dsid)
    [update] = Deliveries(context).update(
        [id], lambda each: judging.receive(each, load), create=True, origin=load.origin
    )
    return update.delivery


def report_queued_load(backend: Backend, message: str, message_id: str, sent: datetime) -> None:
    if not isinstance(body := parse_json(message), dict):
        raise Invalid("the message", "must be an object")
    context = Context(backend, parse_partition(str(body.pop("partition", DEFAULT_PARTITION))))
    id = DeliveryId(parse_id(body.get("dsid"), 3, "dsid"), parse_date(body.get("ondate")))
    report_load(context, id, parse_load(body, id, at=sent, id=message_id, origin="queue"))


def find(context: Context, id: DeliveryId) -> Delivery:
    for delivery in Deliveries(context).get([id]):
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
            judging.adopt_terms(update)
        effect(update)

    [update] = Deliveries(context).update([id], apply, origin=as_origin(context.user))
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


def alerts(
    context: Context,
    ids: Sequence[str],
    dsids: Sequence[str] = (),
    ondates: Sequence[str] = (),
    *,
    only_open: bool = False,
) -> list[Json]:
    """At least those asked for, through the narrowest index."""
    documents = context.documents
    if not ids and ondates and not dsids:
        ids = list(documents.members(ALERTS_ON, ondates))
    elif not ids:
        index = OPEN_ALERTS if only_open else ALL_ALERTS
        ids = [id for prefix in [f"{dsid}:" for dsid in dsids] or [""] for id in documents.browse(index, prefix)]
    return [document.value for document in documents.get_many(ALERT, ids).values()]


def raise_alert(context: Context, body: Any) -> Json:
    alert, request = _NewAlert.parse(body), str(uuid.uuid4())
    id = DeliveryId(parse_id(alert.dsid, 3, "dsid"), parse_date(alert.ondate))
    Configuration(context).managed(id.dsid)

    def apply(update: Update) -> None:
        if any(each.get("request") == request for each in update.delivery.open_alerts):
            return
        if len(update.delivery.open_alerts) >= _MAX_OPEN_ALERTS:
            raise Conflict(f"{id} has {_MAX_OPEN_ALERTS} open alerts; close some first")
        update.log("warning", "delivery", f"Alert raised: {alert.message}")
        update.raise_alert("manual", alert.impact, alert.message, request=request)

    [update] = Deliveries(context).update([id], apply, create=True, origin=as_origin(context.user))
    return next(each for each in update.delivery.open_alerts if each.get("request") == request)


def close_alert(context: Context, body: Json) -> Json:
    id, reason = body["_id"], body.get("reason")
    if body.get("status") != "closed":
        raise Invalid("status", "must be 'closed', which is the only change that an alert takes")
    if not isinstance(reason, str) or not 0 < len(reason.strip()) <= len(reason) <= 500:
        raise Invalid("reason", "must be a string of 1 to 500 characters")
    if not (isinstance(id, str) and len(id) < 300 and (stored := context.documents.get(ALERT + id))):
        raise NotFound(f"there is no alert {shown(id)}")
    delivery = DeliveryId(stored.value["dsid"], parse_date(stored.value["ondate"]))
    Deliveries(context).update(
        [delivery], lambda update: update.close_alerts([id], reason), origin=as_origin(context.user)
    )
    return alerts(context, [id])[0]

"""The routes of deliveries and alerts."""

import uuid
from collections.abc import Sequence
from datetime import date

from onewell.api.datasets.listing import Listing
from onewell.api.datasets.replies import (
    DATASETS,
    LIST,
    Listed,
    Projection,
    access,
    listed,
    listing,
    page,
    reason,
    sized,
)
from onewell.api.routing import Call, Reply, Routes
from onewell.auth.principal import Role
from onewell.core.json import Json
from onewell.datasets.deliveries.delivery import JOURNAL_FIELDS, Delivery
from onewell.datasets.deliveries.reported_load import Report, parse_load
from onewell.datasets.deliveries.types import DatasetAlert, DeliveryRecord, DeliverySummary
from onewell.datasets.errors import TooLarge
from onewell.datasets.ids import DeliveryId, feed_of, parse_date
from onewell.services import Services

routes = Routes("Deliveries", "/api/dataset/v1", style=DATASETS)
_DETAILS = JOURNAL_FIELDS | {"smartStatus"}


@routes.add("GET", "/delivery", Role.viewer, query=LIST)
def list_current_deliveries(call: Call) -> Reply[Listed[DeliveryRecord]]:
    """List each monitored dataset's delivery for today, in its feed's zone."""
    return _list(call, None)


@routes.add("GET", "/delivery/<id>", Role.viewer, query=LIST)
def get_deliveries(call: Call) -> Reply[Listed[DeliveryRecord]] | Reply[DeliveryRecord | Projection | DeliverySummary]:
    """List the deliveries of an ondate, or with `DSID:ONDATE` get one delivery."""
    if "." not in (text := call.path("id")):
        return _list(call, parse_date(text))
    id = DeliveryId.parse(text)
    access(call).require_readable(id.dsid)
    return _one(call.services, listing(call), call.services.delivery_actions.find(id))


@routes.add("POST", "/delivery/<id>", Role.editor, body=Report, query="_function _reason _project")
def report_load(call: Call) -> Reply[DeliveryRecord | Projection | DeliverySummary]:
    """Report a load, or with `_function` take an action: saveExpected, reset, quality or delivered."""
    context, id = call.services.context, DeliveryId.parse(call.path("id"))
    access(call).require_changeable(id.dsid)
    query, received = listing(call, ["_function", "_reason"]), context.backend.clock()
    if action := call.query("_function", ""):
        delivery = call.services.delivery_actions.act(id, action, reason(call))
    else:
        load = parse_load(call.body(), id, at=received, id=str(uuid.uuid4()), origin=context.user)
        delivery = call.services.delivery_actions.report_load(id, load._replace(reason=reason(call) or load.reason))
    try:
        return _one(call.services, query, delivery)
    except TooLarge:  # The load is stored, so this is no refusal.
        summary: DeliverySummary = {**delivery.summary(), "issues": delivery.issues[:100]}
        return Reply(200, summary)


@routes.add("GET", "/alert", Role.viewer, query=LIST)
def list_alerts(call: Call) -> Reply[Listed[DatasetAlert]]:
    """List alerts. Filtering by `status=open`, `dsid` or `ondate` is quickest."""
    query = listing(call)
    ids, dsids, ondates, statuses = map(query.equal_to, ("_id", "dsid", "ondate", "status"))
    return listed(query, call.services.alerts(call.caller).find(ids, dsids, ondates, only_open=statuses == ["open"]))


@routes.add("POST", "/alert", Role.editor, body=Json)
def save_alert(call: Call) -> DatasetAlert:
    """Raise an alert with `dsid`, `ondate` and `message`, or close one with `_id`, `status` and `reason`."""
    closing = isinstance(body := call.body(), dict) and "_id" in body
    alerts = call.services.alerts(call.caller)
    return alerts.close_alert(body) if closing else alerts.raise_alert(body)


def _list(call: Call, ondate: date | None) -> Reply[Listed[DeliveryRecord]]:
    services, query = call.services, listing(call)
    configuration, now = services.configuration(), services.context.backend.clock()
    entries = configuration.fetch(
        filter(access(call).may_read, set(query.equal_to("dsid")) or configuration.ids("dataset"))
    )
    ids = (
        DeliveryId(each.id, ondate or configuration.dataset(each.id).ondate(now)) for each in entries if each.managed
    )
    by_id = {str(delivery.id): delivery for delivery in services.deliveries.get(ids)}
    if query.examines(_DETAILS):
        return listed(query, _records(services, query, list(by_id.values())))
    chosen, total = query.select(delivery.summary() for delivery in by_id.values())
    if query.shows(_DETAILS):
        chosen = _records(services, query, [by_id[record["_id"]] for record in chosen])
    return page(query, chosen, total)


def _one(
    services: Services, query: Listing, delivery: Delivery
) -> Reply[DeliveryRecord | Projection | DeliverySummary]:
    return sized(
        query.project(_records(services, query, [delivery])[0] if query.shows(_DETAILS) else delivery.summary())
    )


def _records(services: Services, query: Listing, deliveries: Sequence[Delivery]) -> list[DeliveryRecord]:
    records = services.deliveries.records(deliveries)
    if query.shows(["smartStatus"]) or query.examines(["smartStatus"]):
        configuration, statuses = services.configuration(), {}
        for record, delivery in zip(records, deliveries, strict=True):
            if delivery.requirements.smart:
                if (day := (feed_of(delivery.dsid), delivery.ondate)) not in statuses:
                    statuses[day] = services.smart_feed(*day).status(configuration, delivery)
                record["smartStatus"] = statuses[day]
    return records

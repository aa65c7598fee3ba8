"""Lists alerts, and raises and closes them by hand."""

import uuid
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import Field

from onewell.core.errors import Conflict, Invalid, NotFound
from onewell.core.json import Json
from onewell.core.validation import Model
from onewell.datasets.access import DatasetAccess
from onewell.datasets.definitions.configuration import Configuration
from onewell.datasets.definitions.store import DefinitionStore
from onewell.datasets.deliveries.reported_load import as_origin
from onewell.datasets.deliveries.store import DeliveryStore
from onewell.datasets.deliveries.types import DatasetAlert
from onewell.datasets.deliveries.update import Update
from onewell.datasets.ids import DeliveryId, parse_date, parse_id
from onewell.datasets.text import quoted
from onewell.storage import keys
from onewell.storage.context import Context

_MAX_OPEN_ALERTS = 15


class _NewAlert(Model):
    type: Literal["DatasetAlert"] = "DatasetAlert"
    dsid: str
    ondate: str
    message: Annotated[str, Field(min_length=1, max_length=1000)]
    impact: Literal["critical", "high", "medium", "low"] = "medium"


class AlertService:
    """Acts on alerts for one caller."""

    def __init__(
        self, context: Context, definitions: DefinitionStore, deliveries: DeliveryStore, access: DatasetAccess
    ) -> None:
        self._context, self._definitions, self._deliveries = context, definitions, deliveries
        self._access = access

    def find(
        self,
        ids: Sequence[str],
        dsids: Sequence[str] = (),
        ondates: Sequence[str] = (),
        *,
        only_open: bool = False,
    ) -> list[DatasetAlert]:
        """Read at least the alerts asked for, through the narrowest index."""
        documents = self._context.documents
        if not ids and ondates and not dsids:
            ids = list(documents.members(keys.ALERTS_ON_DATE, ondates))
        elif not ids:
            index = keys.OPEN_ALERTS if only_open else keys.ALERTS
            ids = [id for prefix in [f"{dsid}:" for dsid in dsids] or [""] for id in documents.browse(index, prefix)]
        alerts = (document.value for document in documents.get_many(keys.ALERT, ids).values())
        return [alert for alert in alerts if self._access.may_read(alert["dsid"])]

    def raise_alert(self, body: Any) -> DatasetAlert:
        alert, request = _NewAlert.parse(body), str(uuid.uuid4())
        id = DeliveryId(parse_id(alert.dsid, 3, "dsid"), parse_date(alert.ondate))
        self._access.require_changeable(id.dsid)
        Configuration(self._definitions).managed(id.dsid)

        def apply(update: Update) -> None:
            if any(each.get("request") == request for each in update.delivery.open_alerts):
                return
            if len(update.delivery.open_alerts) >= _MAX_OPEN_ALERTS:
                raise Conflict(f"{id} has {_MAX_OPEN_ALERTS} open alerts; close some first")
            update.log("warning", "delivery", f"Alert raised: {alert.message}")
            update.raise_alert("manual", alert.impact, alert.message, request=request)

        [update] = self._deliveries.update([id], apply, create=True, origin=as_origin(self._context.user))
        return next(each for each in update.delivery.open_alerts if each.get("request") == request)

    def close_alert(self, body: Json) -> DatasetAlert:
        id, reason = body["_id"], body.get("reason")
        if body.get("status") != "closed":
            raise Invalid("status", "must be 'closed', which is the only change that an alert takes")
        if not isinstance(reason, str) or not 0 < len(reason.strip()) <= len(reason) <= 500:
            raise Invalid("reason", "must be a string of 1 to 500 characters")
        if not (isinstance(id, str) and len(id) < 300 and (found := self.find([id]))):
            raise NotFound(f"there is no alert {quoted(id)}")
        delivery = DeliveryId(found[0]["dsid"], parse_date(found[0]["ondate"]))
        self._access.require_changeable(delivery.dsid)
        self._deliveries.update(
            [delivery], lambda update: update.close_alerts([id], reason), origin=as_origin(self._context.user)
        )
        return self.find([id])[0]

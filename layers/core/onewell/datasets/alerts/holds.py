"""Raises and closes the alerts of loads that are held for approval."""

from onewell.datasets.definitions.configuration import Configuration
from onewell.datasets.definitions.store import DefinitionStore
from onewell.datasets.deliveries.store import DeliveryStore
from onewell.datasets.deliveries.types import DatasetAlert
from onewell.datasets.deliveries.update import Update
from onewell.datasets.ids import DeliveryId, parse_date
from onewell.datasets.well_feeds import wells_dataset
from onewell.storage import keys
from onewell.storage.context import Context


class HoldAlerts:
    """Keeps each alert with the day's delivery of the source's dataset, whether or not that is monitored."""

    def __init__(self, context: Context, definitions: DefinitionStore, deliveries: DeliveryStore) -> None:
        self._context, self._definitions, self._deliveries = context, definitions, deliveries

    def raise_hold_alert(self, source: str, load_id: str, message: str) -> None:
        """Raise the alert for a held load, unless it has been raised before."""
        if self._find(source, load_id, keys.ALERTS):
            return
        dataset = Configuration(self._definitions).dataset(wells_dataset(source))
        if not dataset.entry.known:
            self._definitions.add_unmanaged(dataset.id)

        def apply(update: Update) -> None:
            if not any(each.get("request") == load_id for each in update.delivery.open_alerts):
                update.log("warning", "delivery", f"Load {load_id} is held for approval")
                update.raise_alert("held", "high", message[:1000], request=load_id)

        today = DeliveryId(dataset.id, dataset.ondate(self._context.backend.clock()))
        self._deliveries.update([today], apply, create=True)

    def clear_hold_alert(self, source: str, load_id: str) -> None:
        """Close the alert for a load that is no longer held, if it has an open one."""
        alerts = self._find(source, load_id, keys.OPEN_ALERTS)
        self._deliveries.update(
            [DeliveryId(alert["dsid"], parse_date(alert["ondate"])) for alert in alerts],
            lambda update: update.close_alerts([alert["_id"] for alert in alerts], "The load is no longer held"),
        )

    def _find(self, source: str, load_id: str, index: str) -> list[DatasetAlert]:
        documents = self._context.documents
        stored = documents.get_many(keys.ALERT, documents.browse(index, f"{wells_dataset(source)}:"))
        return [alert for _, alert in stored.values() if alert.get("request") == load_id]

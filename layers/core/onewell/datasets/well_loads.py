"""Each load of well rows is also a load of the dataset `{DATASOURCE}.WELLS.HEADERS`."""

import re
from datetime import datetime

from onewell.datasets.actions import report_load
from onewell.datasets.definitions.configuration import Configuration
from onewell.datasets.definitions.draft import WELLS_FEED, WELLS_PRODUCT
from onewell.datasets.deliveries.reported_load import ReportedLoad, Rows, as_origin
from onewell.datasets.ids import DeliveryId
from onewell.storage.context import Context


def report_well_load(
    context: Context, source: str, load_id: str, at: datetime, *, accepted: int, rejected: int, no_news: bool = False
) -> None:
    """A repeat of `load_id` on the same day changes nothing, whatever it counts."""
    dsid = f"{re.sub(r'[^A-Za-z0-9_-]', '_', source)[:64] or '_'}.{WELLS_FEED}.{WELLS_PRODUCT}"
    load = ReportedLoad(load_id, at, as_origin(context.user), "Well load", {}, rows=Rows(accepted, rejected, no_news))
    report_load(context, DeliveryId(dsid, Configuration(context).dataset(dsid).ondate(at)), load)

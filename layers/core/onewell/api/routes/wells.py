"""The wells API: explaining and exporting golden records."""

from typing import TypedDict

from onewell.api import paging
from onewell.api.routing import Call, Routes
from onewell.auth.principal import Role
from onewell.core.errors import Invalid
from onewell.osdu.types import Record
from onewell.reporting.export import CrosswalkEntry
from onewell.reporting.export_formats import csv_text
from onewell.reporting.export_tables import crosswalk_page, golden_page, is_well_entity
from onewell.stewardship.replies import MasterExplanations
from onewell.wells.columns import kept_by

routes = Routes("Wells", "/api/wells/v1")

_EXPORT_PAGE = 1000


class CsvPage(TypedDict):
    """A piece of a CSV file. The first piece has the header."""

    text: str
    cursor: str | None


@routes.add("GET", "/explain", Role.viewer, query="what!")
def find_and_explain(call: Call) -> MasterExplanations:
    """Find and explain golden records by id, API number or name."""
    return call.services.explainer(call.caller).search(call.query("what"))


@routes.add("GET", "/export", Role.viewer, query="entity crosswalk format cursor")
def export(call: Call) -> paging.Page[Record] | paging.Page[CrosswalkEntry] | CsvPage:
    """List golden records, or the crosswalk to them. With `format=csv`, each page is a piece of text."""
    cursor, entity, as_crosswalk = call.query("cursor", ""), call.query("entity", "Well"), call.flag("crosswalk")
    if (format := call.query("format", "json")) not in ("json", "csv"):
        raise Invalid("format", "must be json or csv")
    if format == "csv" and not (as_crosswalk or is_well_entity(entity)):
        raise Invalid("format", "csv is for wells and wellbores, whose columns are known beforehand")
    exporter, after = call.services.exporter(call.caller), paging.after(cursor)
    if as_crosswalk:
        entries = paging.page(exporter.crosswalk_by_id(entity, after), _EXPORT_PAGE)
        if format == "json":
            return entries
        table, next_cursor = crosswalk_page(entries["results"], with_header=not cursor), entries["cursor"]
    else:
        records = paging.page(exporter.golden_records_by_id(entity, after), _EXPORT_PAGE)
        if format == "json":
            return records
        kept = kept_by(call.services.source_summaries(call.caller))
        table, next_cursor = golden_page(records["results"], kept, with_header=not cursor), records["cursor"]
    return CsvPage(text=csv_text(table), cursor=next_cursor)

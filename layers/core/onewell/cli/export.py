"""`onewell export`."""

import sys

from onewell.cli.client import open_client
from onewell.core.errors import Invalid
from onewell.reporting import export_formats


def run_export(entity: str, format: str, partition: str | None, *, crosswalk: bool) -> None:
    if crosswalk and format not in ("csv", "xlsx"):
        raise Invalid("--crosswalk", "is written only as csv or xlsx")
    out = sys.stdout.buffer
    if format == "xlsx" and out.isatty():
        raise Invalid("--format", "xlsx is not for a terminal", "add > golden.xlsx")
    with open_client(partition, must_exist=True) as client:
        items = client.export(entity, as_crosswalk=crosswalk)
        if format in ("csv", "xlsx"):
            wells = export_formats.is_well_entity(entity)
            table = (
                export_formats.crosswalk_table(items) if crosswalk else export_formats.golden_table(items, wells=wells)
            )
            (export_formats.write_csv if format == "csv" else export_formats.write_xlsx)(table, out)
        else:
            (export_formats.write_jsonl if format == "jsonl" else export_formats.write_geojson)(items, out)
    out.flush()

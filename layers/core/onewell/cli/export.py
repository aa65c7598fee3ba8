"""`onewell export`."""

import sys

from onewell.cli.places import open_place
from onewell.errors import Invalid
from onewell.wells import export


def run_export(entity: str, format: str, partition: str | None, *, crosswalk: bool) -> None:
    if crosswalk and format not in ("csv", "xlsx"):
        raise Invalid("--crosswalk", "is written only as csv or xlsx")
    out = sys.stdout.buffer
    if format == "xlsx" and out.isatty():
        raise Invalid("--format", "xlsx is not for a terminal", "add > golden.xlsx")
    with open_place(partition, must_exist=True) as place:
        items = place.export(entity, as_crosswalk=crosswalk)
        if format in ("csv", "xlsx"):
            wells = export.is_well_entity(entity)
            table = export.crosswalk_table(items) if crosswalk else export.golden_table(items, wells=wells)
            (export.write_csv if format == "csv" else export.write_xlsx)(table, out)
        else:
            (export.write_jsonl if format == "jsonl" else export.write_geojson)(items, out)
    out.flush()

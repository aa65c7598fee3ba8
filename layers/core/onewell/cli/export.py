"""`onewell export`."""

import sys

from onewell.cli.places import open_place
from onewell.errors import Invalid
from onewell.wells.export import CROSSWALK_COLUMNS, write_csv, write_geojson, write_golden_csv, write_jsonl


def run_export(entity: str, format: str, partition: str | None, *, crosswalk: bool) -> None:
    if crosswalk and format != "csv":
        raise Invalid("--crosswalk", "is written only as CSV")
    out = sys.stdout.buffer
    with open_place(partition, must_exist=True) as place:
        items = place.export(entity, as_crosswalk=crosswalk)
        if crosswalk:
            write_csv((row for master in items for row in master["rows"]), out, CROSSWALK_COLUMNS, CROSSWALK_COLUMNS)
        elif format == "csv":
            write_golden_csv(items, out, wells=entity.lower().endswith(("well", "wellbore")))
        else:
            (write_jsonl if format == "jsonl" else write_geojson)(items, out)
    out.flush()

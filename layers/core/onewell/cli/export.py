"""`onewell export`."""

import sys

from onewell.cli.client import open_client
from onewell.core.errors import Invalid
from onewell.reporting.export_formats import FORMATS, TableFormat, write_golden_records
from onewell.reporting.export_tables import crosswalk_table


def run_export(entity: str, format: str, partition: str | None, *, crosswalk: bool) -> None:
    """Write an entity's golden records, or the crosswalk to them, to standard output."""
    table_formats = {name: each for name, each in FORMATS.items() if isinstance(each, TableFormat)}
    if crosswalk and format not in table_formats:
        raise Invalid("--crosswalk", f"is written only as {' or '.join(table_formats)}")
    out = sys.stdout.buffer
    if FORMATS[format].is_binary and out.isatty():
        raise Invalid("--format", f"{format} is not for a terminal", f"add > golden.{format}")
    with open_client(partition, must_exist=True) as client:
        if crosswalk:
            table_formats[format].write(crosswalk_table(client.export(entity, as_crosswalk=True)), out)
        else:
            write_golden_records(FORMATS[format], client.export(entity, as_crosswalk=False), entity, out)
    out.flush()

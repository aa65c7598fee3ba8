"""`onewell export`: writes the golden records, or the crosswalk to them."""

import sys
from enum import StrEnum
from typing import Annotated

import typer

from onewell.cli.connection import open_client
from onewell.cli.options import Entity, Partition
from onewell.core.errors import Invalid

app = typer.Typer()


class Format(StrEnum):
    csv = "csv"
    jsonl = "jsonl"
    geojson = "geojson"
    xlsx = "xlsx"


@app.command()
def export(
    entity: Entity = "Well",
    format: Annotated[Format, typer.Option(case_sensitive=False)] = Format.csv,
    crosswalk: Annotated[bool, typer.Option("--crosswalk", help="Each source's ids with their golden ids.")] = False,
    partition: Partition = None,
) -> None:
    """Write the golden records to standard output."""
    from onewell.reporting.export_formats import FORMATS, TableFormat, write_golden_records
    from onewell.reporting.export_tables import crosswalk_table

    table_formats = {name: each for name, each in FORMATS.items() if isinstance(each, TableFormat)}
    if crosswalk and format not in table_formats:
        raise Invalid("--crosswalk", f"is written only as {' or '.join(table_formats)}")
    out = sys.stdout.buffer
    if FORMATS[format].is_binary and out.isatty():
        raise Invalid("--format", f"{format} is not for a terminal", f"add > golden.{format}")
    with open_client(partition, must_exist=True) as client:
        client.check_partition(even_default=True)  # An empty file could replace a good one.
        if crosswalk:
            table_formats[format].write(crosswalk_table(client.export(entity, as_crosswalk=True)), out)
        else:
            write_golden_records(FORMATS[format], client.export(entity, as_crosswalk=False), entity, out)

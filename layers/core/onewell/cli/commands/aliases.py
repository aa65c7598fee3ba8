"""`onewell aliases`: says what status codes mean, which names are one operator, and who owns whom."""

import csv
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from onewell.cli.clients.base import WELLS, Client
from onewell.cli.commands.apply import wait_for_jobs
from onewell.cli.connection import open_client
from onewell.cli.options import Partition
from onewell.cli.terminal import say
from onewell.core.errors import Invalid

if TYPE_CHECKING:
    from onewell.sources.aliases import AliasChanges

app = typer.Typer()

_FILE = "CSV or Excel, headed STATUS, STATE, STANDARD_STATUS or OPERATOR, STANDARD_OPERATOR, PARENT_OPERATOR."


@app.command()
def aliases(
    file: Annotated[Path | None, typer.Argument(help=_FILE)] = None,
    sheet: Annotated[str | None, typer.Option(help="The sheet of a workbook.")] = None,
    partition: Partition = None,
) -> None:
    """Add status aliases, operator aliases and parents from a sheet. Without one, list them as CSV."""
    with open_client(partition, must_exist=not file) as client:
        if not file:
            _print_aliases(client)
            return
        changes = _add(client, file, sheet)
        wait_for_jobs(client, [changes["job"]] if changes["job"] else [])
    if changes["statuses"] or changes["operators"]:
        say(f"Aliases changed: {changes['statuses']:,} of statuses, {changes['operators']:,} of operators.")
    else:
        say("Aliases unchanged.")


def _add(client: Client, file: Path, sheet: str | None) -> AliasChanges:
    from onewell.ingest.alias_sheet import read_alias_sheet

    rows = {}
    try:
        rows = read_alias_sheet(file, sheet)
        changes: AliasChanges = client.call("POST", f"{WELLS}/aliases", list(rows.values()))
    except Invalid as error:
        row = re.fullmatch(r"\[(\d+)\]\.?(.*)", error.at)
        where = [f"line {list(rows)[int(row[1])]}", row[2]] if row else [error.at]
        raise Invalid(", ".join(filter(None, [str(file), *where])), f"{error.detail} (nothing was saved)") from error
    return changes


def _print_aliases(client: Client) -> None:
    from onewell.core.csv_files import escape_formula
    from onewell.wells.aliases import AliasRow

    header = list(AliasRow.__annotations__)
    rows = client.call("GET", f"{WELLS}/aliases")["results"]
    cells = ([escape_formula(row.get(name)) for name in header] for row in rows)
    csv.writer(sys.stdout, lineterminator="\n").writerows([header, *cells])

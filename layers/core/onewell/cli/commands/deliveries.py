"""`onewell deliveries`: shows whether monitored datasets arrived."""

from typing import TYPE_CHECKING, Annotated

import typer

from onewell.cli.clients.base import DATASETS
from onewell.cli.connection import open_client
from onewell.cli.options import AsJson, Partition
from onewell.cli.terminal import print_json, say

if TYPE_CHECKING:
    from onewell.datasets.deliveries.types import DeliverySummary

app = typer.Typer()

_FIELDS = "dsid,ondate,status,score,qualityStatus,issues,expected,actual,timings.late,timings.loaded,timings.late_delta"
_PAGE_SIZE = 5000


@app.command()
def deliveries(
    date: Annotated[str | None, typer.Argument(help="YYYY-MM-DD; by default today, in each feed's zone.")] = None,
    as_json: AsJson = False,
    partition: Partition = None,
) -> None:
    """Show whether each monitored dataset arrived on a day: in full, on time and sound."""
    from onewell.cli.printing.deliveries import print_deliveries
    from onewell.datasets.ids import parse_date

    path = f"{DATASETS}/delivery/{parse_date(date, 'DATE')}" if date else f"{DATASETS}/delivery"
    with open_client(partition, must_exist=True) as client:
        client.run_due_checks()
        found: list[DeliverySummary] = []
        while len(found) % _PAGE_SIZE == 0 and (
            page := client.call("GET", path, _project=_FIELDS, _limit=str(_PAGE_SIZE), _skip=str(len(found)))
        ):
            found += page
    if as_json:
        print_json(found)
    elif found:
        print_deliveries(found)
    else:
        say(f"No monitored dataset has a delivery for {date or 'today'}. `onewell apply` takes feeds and datasets.")

"""The commands of dataset monitoring."""

from typing import Annotated

import typer

from onewell.cli.options import AsJson, Partition

app = typer.Typer()


@app.command()
def deliveries(
    date: Annotated[str | None, typer.Argument(help="YYYY-MM-DD; by default today, in each feed's zone.")] = None,
    as_json: AsJson = False,
    partition: Partition = None,
) -> None:
    """Show whether each monitored dataset arrived on a day: in full, on time and sound."""
    from onewell.cli.deliveries import run_deliveries

    run_deliveries(date, partition, as_json=as_json)

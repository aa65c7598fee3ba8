"""`onewell sources`: lists the sources."""

from typing import TYPE_CHECKING

import typer

from onewell.cli.clients.base import WELLS
from onewell.cli.connection import open_client
from onewell.cli.options import AsJson, Partition
from onewell.cli.terminal import print_json, say

if TYPE_CHECKING:
    from onewell.sources.summaries import SourceSummary

app = typer.Typer()


@app.command()
def sources(as_json: AsJson = False, partition: Partition = None) -> None:
    """List the sources, with their owners, their latest loads and how their files are read."""
    from onewell.cli.printing.sources import print_sources

    with open_client(partition, must_exist=True) as client:
        found: list[SourceSummary] = client.call("GET", f"{WELLS}/source-summaries")["results"]
    if as_json:
        print_json(found)
    elif found:
        print_sources(found)
    else:
        say("There are no sources yet. `onewell load FILE` makes one.")

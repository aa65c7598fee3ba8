"""`onewell serve`: runs the API, the console and the workers on a data folder."""

from typing import Annotated

import typer

from onewell.cli.connection import data_folder

app = typer.Typer()


@app.command()
def serve(port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8080) -> None:
    """Run the API and the workers on 127.0.0.1."""
    from onewell.cli.server import run_server

    run_server(data_folder(), port)

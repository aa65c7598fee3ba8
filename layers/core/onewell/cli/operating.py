"""The operators' commands and their options."""

from pathlib import Path
from typing import Annotated

import typer

from onewell.cli.options import AsJson, Stack

app = typer.Typer()


@app.command()
def verify(
    mend: Annotated[bool, typer.Option("--mend", help="Work out again whatever is wrong.")] = False,
    stack: Stack = None,
    as_json: AsJson = False,
) -> None:
    """Check that WKS records, golden records and indexes are what the records and rules imply.

    Exits with 1 if something is still wrong.
    """
    from onewell.cli.operator import run_verify

    raise typer.Exit(run_verify(stack, mend=mend, as_json=as_json))


@app.command()
def backup(file: Annotated[Path, typer.Argument(help="A new file.")], stack: Stack = None) -> None:
    """Copy every partition, without the API keys, to one file."""
    from onewell.cli.operator import run_backup

    raise typer.Exit(run_backup(file, stack))


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A backup, from a folder or a stack.")], stack: Stack = None
) -> None:
    """Fill an empty folder or stack from a backup, with the same ids, versions and decisions."""
    from onewell.cli.operator import run_restore

    raise typer.Exit(run_restore(file, stack))


@app.command("dead-letters")
def dead_letters(
    redrive: Annotated[bool, typer.Option("--redrive", help="Have them tried again.")] = False,
    stack: Stack = None,
    as_json: AsJson = False,
) -> None:
    """List the messages that were given up on.

    Exits with 1 if some remain.
    """
    from onewell.cli.operator import run_dead_letters

    raise typer.Exit(run_dead_letters(stack, redrive=redrive, as_json=as_json))

"""The administrator's commands: `verify`, `backup`, `restore`, `upgrade` and `dead-letters`."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from onewell.cli.connection import open_installation
from onewell.cli.options import AsJson, Stack
from onewell.cli.terminal import counted, print_json, say

app = typer.Typer()

_POLL_SECONDS = 2


@app.command()
def verify(
    mend: Annotated[bool, typer.Option("--mend", help="Work out again whatever is wrong.")] = False,
    stack: Stack = None,
    as_json: AsJson = False,
) -> None:
    """Check that WKS records, golden records and indexes are what the records and rules imply.

    Exits with 1 if something is still wrong.
    """
    from onewell.admin import verification
    from onewell.cli.printing.admin import print_verification, running_counts

    with open_installation(stack) as installation, running_counts() as advance:
        installation.settle()
        outcome = verification.verify(installation, advance, mend=mend)
    if as_json:
        records, mended, standing = outcome
        print_json({"records": records, "mended": mended.to_json(), "faults": standing.to_json()})
    else:
        print_verification(outcome, mended=mend)
    raise typer.Exit(1 if outcome.standing.counts else 0)


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="A new file.")],
    stack: Stack = None,
    wait: Annotated[int, typer.Option(min=0, metavar="SECONDS", help="How long to wait for work in progress.")] = 60,
    incomplete: Annotated[bool, typer.Option("--incomplete", help="Go ahead even if work is unfinished.")] = False,
    table: Annotated[str | None, typer.Option(help="Read this recovered copy of the stack's table instead.")] = None,
) -> None:
    """Finish queued work, and copy every partition, without the API keys, to one file.

    Exits with 1 if the file was written but may lack something.
    """
    from onewell.admin.backup import back_up
    from onewell.cli.printing.admin import print_gaps, running_counts

    with open_installation(stack, table=table) as installation, running_counts() as advance:
        made = back_up(installation, file, advance, wait_seconds=0 if table else wait, incomplete=incomplete)
    say(f"Wrote {made.item_count:,} items and index keys to {file} ({file.stat().st_size / 1e6:,.1f} MB).")
    for load in made.held_loads:
        say(f"Not in it: {load}, which is held and has stored nothing. After a restore, load it again.", "yellow")
    print_gaps(made.gaps)
    raise typer.Exit(1 if made.gaps else 0)


@app.command("restore")
def restore_backup(
    file: Annotated[Path, typer.Argument(help="A backup, from a folder or a stack.")], stack: Stack = None
) -> None:
    """Fill an empty folder or stack from a backup, with the same ids, versions and decisions."""
    from onewell.admin.archive import Archive
    from onewell.admin.backup import restore
    from onewell.cli.printing.admin import print_gaps, print_verification, running_counts

    archive = Archive(file)
    with open_installation(stack, to_restore=True) as installation, running_counts() as advance:
        outcome = restore(installation, archive, advance)
    say(f"Restored the backup taken at {archive.taken}. It holds no API keys: make them with `onewell key create`.")
    print_verification(outcome, mended=True)
    print_gaps(archive.gaps)
    raise typer.Exit(1 if outcome.standing.counts or archive.gaps else 0)


@app.command()
def upgrade(stack: Stack = None) -> None:
    """Bring a stack's data up to this release, after deploying it. A folder is upgraded when it is first opened.

    The stack goes on with the work if this is interrupted.
    """
    from onewell.admin.upgrade import start_upgrade
    from onewell.cli.upgrading import wait_for_upgrade

    with open_installation(stack) as installation:

        def wait_until(is_over: Callable[[], bool]) -> None:
            installation.settle()
            while not is_over():
                time.sleep(_POLL_SECONDS)

        partitions = list(installation.partitions())
        start_upgrade(installation.backend, partitions)
        wait_for_upgrade(installation.backend, partitions, wait_until)
    say("The data is up to date.")


@app.command("dead-letters")
def list_dead_letters(
    redrive: Annotated[bool, typer.Option("--redrive", help="Have them tried again.")] = False,
    stack: Stack = None,
    as_json: AsJson = False,
) -> None:
    """List the messages that were given up on.

    Exits with 1 if some remain.
    """
    from onewell.admin.dead_letters import dead_letters
    from onewell.cli.printing.admin import print_group

    with open_installation(stack, must_have_data=False) as installation:
        redriven = installation.dead_letters.redrive() if redrive else 0
        if redriven:
            installation.settle()
        queues = dead_letters(installation)
    if as_json:
        print_json({"redriven": redriven, "queues": queues})
    else:
        if redrive:
            say(f"Redrove {counted(redriven, 'message')}.")
        for each in queues:
            print_group(f"{each['queue']}: {counted(each['count'], 'dead letter')}", each["examples"])
        if not queues:
            say("There are no dead letters.")
    raise typer.Exit(1 if queues else 0)

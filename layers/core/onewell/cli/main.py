"""The `onewell` command: gathers the families of commands, and turns errors into messages."""

import sys

import typer

from onewell.cli.commands import (
    admin,
    aliases,
    apply,
    deliveries,
    demo,
    explain,
    export,
    keys,
    load,
    map,
    serve,
    sources,
    status,
    stewardship,
)
from onewell.cli.standard_output import check_standard_output
from onewell.core.errors import OnewellError

app = typer.Typer(
    help="One golden record for every well. Data lives in $ONEWELL_DATA, by default ./.onewell.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_FAMILIES = (
    demo,
    load,
    sources,
    apply,
    aliases,
    export,
    explain,
    map,
    status,
    serve,
    keys,
    stewardship,
    deliveries,
    admin,
)
for family in _FAMILIES:
    app.add_typer(family.app)


def run() -> None:
    """Run the command that the arguments name. An expected error is one line on standard error, and status 2."""
    check_standard_output()
    try:
        try:
            app()
        finally:
            sys.stdout.flush()
    except (OnewellError, OSError) as error:
        print(f"onewell: {_describe(error)}", file=sys.stderr)
        sys.exit(2)


def _describe(error: OnewellError | OSError) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename or 'a file, perhaps a temporary one, cannot be used'}: {error.strerror}"
    return str(error)

"""Options that several commands take."""

from typing import Annotated

import typer

Partition = Annotated[str | None, typer.Option(envvar="ONEWELL_PARTITION", help="The data partition; by default main.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Entity = Annotated[str, typer.Option(help="Well, Wellbore, Field, Basin, Organisation...")]
Stack = Annotated[str | None, typer.Option(help="A deployed stack's name, reached with your AWS credentials.")]

"""`onewell key`: creates, lists and revokes API keys."""

from enum import StrEnum
from typing import Annotated

import typer

from onewell.cli.connection import open_api_keys
from onewell.cli.options import Stack

app = typer.Typer()

key_commands = typer.Typer(help="Create, list and revoke API keys.", no_args_is_help=True)
app.add_typer(key_commands, name="key")


class RoleName(StrEnum):
    viewer = "viewer"
    editor = "editor"
    steward = "steward"
    admin = "admin"


@key_commands.command("create")
def create_key(
    role: Annotated[RoleName, typer.Option(case_sensitive=False)],
    partition: Annotated[list[str] | None, typer.Option(help="Repeatable; by default main.")] = None,
    group: Annotated[list[str] | None, typer.Option(help="Repeatable; by default the two default groups.")] = None,
    email: Annotated[str | None, typer.Option(help="Recorded on what the key writes.")] = None,
    stack: Stack = None,
) -> None:
    """Print a new key. It cannot be shown again."""
    from onewell.auth.principal import Role
    from onewell.osdu.acl import DEFAULT_PARTITION

    with open_api_keys(stack) as store:
        print(store.create(Role[role.value], partition or [DEFAULT_PARTITION], group or [], email))


@key_commands.command("list")
def list_keys(stack: Stack = None) -> None:
    """List each key's id, role, partitions, email and time of creation."""
    with open_api_keys(stack) as store:
        for key in store.all():
            print(key["id"], key["role"], ",".join(key["partitions"]), key["email"], key["created"], sep="\t")


@key_commands.command("revoke")
def revoke_key(key: Annotated[str, typer.Argument(help="The key, or its id.")], stack: Stack = None) -> None:
    """Make a key useless."""
    with open_api_keys(stack) as store:
        store.revoke(key)

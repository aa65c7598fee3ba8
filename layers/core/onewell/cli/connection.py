"""Opens what a command works on: a data folder, the server at `ONEWELL_URL`, or a stack."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from onewell.cli.clients.base import Client
from onewell.cli.terminal import say
from onewell.core.errors import Invalid, NotFound

if TYPE_CHECKING:
    from onewell.admin.installation import Installation
    from onewell.auth.api_keys import ApiKeys

DEMO_FOLDER = Path(".onewell-demo")


def data_folder() -> Path:
    return Path(os.environ.get("ONEWELL_DATA") or ".onewell")


def is_remote() -> bool:
    return bool(os.environ.get("ONEWELL_URL"))


@contextmanager
def open_client(partition: str | None, *, must_exist: bool = False) -> Iterator[Client]:
    """Open a client of the server, or else of the data folder, whose queued work is finished first.

    A command that reads gives `must_exist`, which makes a folder or a partition with no data an error.
    """
    with _remote_client(partition) if is_remote() else _local_client(partition, must_exist) as client:
        if must_exist:
            client.check_partition()
        yield client


def _remote_client(partition: str | None) -> closing[Client]:
    from onewell.cli.clients.remote import RemoteClient

    if not (key := os.environ.get("ONEWELL_KEY")):
        raise Invalid("ONEWELL_KEY", "is not set, and ONEWELL_URL needs it")
    return closing(RemoteClient(os.environ["ONEWELL_URL"], key, partition))


@contextmanager
def _local_client(partition: str | None, must_exist: bool) -> Iterator[Client]:
    from onewell.cli.clients.local import LocalClient

    demo = f" (the demo's is {DEMO_FOLDER})" if DEMO_FOLDER.is_dir() else ""
    no_data = NotFound(f"there is no data in {data_folder()}; load or restore some first, or set ONEWELL_DATA{demo}")
    if must_exist and not _has_database():
        raise no_data
    with closing(LocalClient(data_folder(), partition)) as local:
        if must_exist and local.embedded.is_empty():
            raise no_data
        local.finish_upgrade()
        local.drain()
        yield local


def _has_database() -> bool:
    return (data_folder() / "onewell.db").is_file()


@contextmanager
def open_api_keys(stack: str | None) -> Iterator[ApiKeys]:
    """Open the API keys of a stack, or else of the data folder.

    An unfinished restore is reported but is no obstacle, as a leaked key must be revoked at any time.
    """
    from onewell.auth.api_keys import ApiKeys
    from onewell.backends.sqlite.embedded import Embedded
    from onewell.storage.restore_marker import UnfinishedRestore, read_marker

    with ExitStack() as opened:
        if stack:
            from onewell.backends.aws.connection import connect_to_stack

            backend = connect_to_stack(stack)
        else:
            backend = opened.enter_context(closing(Embedded(data_folder()))).backend
        if marker := read_marker(backend):
            say(f"onewell: {UnfinishedRestore(marker)}", "yellow", stderr=True)
        yield ApiKeys(backend)


@contextmanager
def open_installation(
    stack: str | None, *, must_have_data: bool = True, to_restore: bool = False, table: str | None = None
) -> Iterator[Installation]:
    """Open every partition of a stack, or else of the data folder, for an administrator.

    `table` names a recovered copy of the stack's table. An unfinished restore is an error, except to a restore.
    """
    from onewell.backends.sqlite.installation import folder_installation
    from onewell.core.memory import collect_garbage_rarely
    from onewell.storage.restore_marker import require_whole

    collect_garbage_rarely()
    place = f"the stack {stack}" if stack else f"{data_folder()}; set ONEWELL_DATA, or give --stack"
    with ExitStack() as opened:
        if stack:
            from onewell.backends.aws.installation import recovered_installation, stack_installation

            installation = recovered_installation(stack, table) if table else stack_installation(stack)
        elif table:
            raise Invalid("--table", "needs --stack, whose bucket has the table's files")
        elif is_remote():
            hint = "name the stack with --stack, or unset it to work on the folder"
            raise Invalid("ONEWELL_URL", "this command does not work through the API", hint)
        elif to_restore or _has_database():
            installation = opened.enter_context(folder_installation(data_folder()))
        else:
            raise NotFound(f"there is no data in {place}")
        if not to_restore:
            require_whole(installation.backend)
            if must_have_data and not any(item.partition for item in installation.table.scan()):
                raise NotFound(f"there is no data in {place}")
        yield installation

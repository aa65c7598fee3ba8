"""Opens what a command works on: a data folder, the server at `ONEWELL_URL`, or a stack."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from onewell.cli.clients.base import Client
from onewell.core.errors import Invalid, NotFound

if TYPE_CHECKING:
    from onewell.admin.installation import Installation
    from onewell.auth.api_keys import ApiKeys

DEMO_FOLDER = Path(".onewell-demo")


def data_folder() -> Path:
    return Path(os.environ.get("ONEWELL_DATA") or ".onewell")


def is_remote() -> bool:
    return bool(os.environ.get("ONEWELL_URL"))


def open_client(partition: str | None, *, must_exist: bool = False) -> closing[Client]:
    """Open a client of the server, or else of the data folder, whose queued work is finished first."""
    if url := os.environ.get("ONEWELL_URL"):
        from onewell.cli.clients.remote import RemoteClient

        if not (key := os.environ.get("ONEWELL_KEY")):
            raise Invalid("ONEWELL_KEY", "is not set, and ONEWELL_URL needs it")
        return closing(RemoteClient(url, key, partition))
    if must_exist and not data_folder().is_dir():
        demo = f" (the demo's is {DEMO_FOLDER})" if DEMO_FOLDER.is_dir() else ""
        raise NotFound(f"there is no data in {data_folder()}; load some first, or set ONEWELL_DATA{demo}")
    from onewell.cli.clients.local import LocalClient

    local = LocalClient(data_folder(), partition)
    local.drain()
    return closing(local)


@contextmanager
def open_api_keys(stack: str | None) -> Iterator[ApiKeys]:
    """Open the API keys of a stack, or else of the data folder."""
    from onewell.auth.api_keys import ApiKeys
    from onewell.backends.sqlite.embedded import Embedded

    if stack:
        from onewell.backends.aws.connection import connect_to_stack

        yield ApiKeys(connect_to_stack(stack))
    else:
        with closing(Embedded(data_folder())) as embedded:
            yield ApiKeys(embedded.backend)


def open_installation(stack: str | None, *, must_exist: bool = True) -> AbstractContextManager[Installation]:
    """Open every partition of a stack, or else of the data folder, for an administrator."""
    from onewell.backends.sqlite.installation import folder_installation
    from onewell.core.memory import collect_garbage_rarely

    collect_garbage_rarely()
    if stack:
        from onewell.backends.aws.installation import stack_installation

        return nullcontext(stack_installation(stack))
    if is_remote():
        hint = "name the stack with --stack, or unset it to work on the folder"
        raise Invalid("ONEWELL_URL", "this command does not work through the API", hint)
    if must_exist and not (data_folder() / "onewell.db").is_file():
        raise NotFound(f"there is no data in {data_folder()}; set ONEWELL_DATA, or give --stack")
    return folder_installation(data_folder())

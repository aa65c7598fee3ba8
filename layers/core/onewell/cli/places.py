"""Where a command does its work: an embedded folder, or with `ONEWELL_URL` a server."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from onewell.access.keys import Keys
from onewell.access.principal import DEFAULT_PARTITION, Principal, parse_partition
from onewell.applying import Applier
from onewell.backends.embedded import Embedded
from onewell.cli.helpers import Helpers, collect_garbage_rarely
from onewell.context import Context
from onewell.errors import Invalid, NotFound
from onewell.explaining import Explainer
from onewell.exporting import crosswalk, golden_records
from onewell.jobs import Jobs
from onewell.pipeline import consume
from onewell.values import Json
from onewell.workspace import Workspace

DEMO_FOLDER = Path(".onewell-demo")


class Place(Protocol):
    def apply(self, documents: Sequence[Any]) -> list[Json]: ...

    def wait(self, jobs: Sequence[str], show: Callable[[list[Json]], None]) -> list[Json]:
        """Returns each job's final progress, having shown it along the way."""

    def explain(self, what: str) -> Json: ...

    def export(self, entity: str, *, as_crosswalk: bool) -> Iterator[Json]: ...

    def close(self) -> None: ...


class Local:
    def __init__(self, folder: Path, partition: str | None) -> None:
        name = parse_partition(partition or DEFAULT_PARTITION)
        self.folder = folder
        self.embedded = Embedded(folder)
        self.caller = Principal.operator(name)
        self.workspace = Workspace(Context(self.embedded.backend, name))
        self.consume = partial(consume, self.embedded.backend)
        self.helpers = Helpers(self.embedded, folder)
        collect_garbage_rarely()

    def drain(self, on_step: Callable[[], None] = lambda: None) -> None:
        """Finish all queued work, including what an interrupted or failed command left."""

        def after_step() -> None:
            self.helpers.start_if_busy()
            on_step()

        self.embedded.queues.redrive()
        self.embedded.queues.drain(self.consume, after_step)

    def apply(self, documents: Sequence[Any]) -> list[Json]:
        return Applier(self.workspace).apply(documents)

    def wait(self, jobs: Sequence[str], show: Callable[[list[Json]], None]) -> list[Json]:
        progress = Jobs(self.workspace).progress
        self.drain(lambda: show([progress(id) for id in jobs]))
        return [progress(id) for id in jobs]

    def explain(self, what: str) -> Json:
        self.drain()
        return Explainer(self.workspace, self.caller).search(what)

    def export(self, entity: str, *, as_crosswalk: bool) -> Iterator[Json]:
        self.drain()
        masters = golden_records(self.workspace, self.caller, entity)
        return crosswalk(self.workspace, masters) if as_crosswalk else masters

    def close(self) -> None:
        self.helpers.close()
        self.embedded.close()


def data_folder() -> Path:
    return Path(os.environ.get("ONEWELL_DATA") or ".onewell")


def open_place(partition: str | None, *, must_exist: bool = False) -> closing[Place]:
    if url := os.environ.get("ONEWELL_URL"):
        from onewell.cli.remote import Remote

        if not (key := os.environ.get("ONEWELL_KEY")):
            raise Invalid("ONEWELL_KEY", "is not set, and ONEWELL_URL needs it")
        return closing(Remote(url, key, partition))
    if must_exist and not data_folder().is_dir():
        demo = f" (the demo's is {DEMO_FOLDER})" if DEMO_FOLDER.is_dir() else ""
        raise NotFound(f"there is no data in {data_folder()}; load some first, or set ONEWELL_DATA{demo}")
    return closing(Local(data_folder(), partition))


@contextmanager
def key_store(stack: str | None) -> Iterator[Keys]:
    if stack:
        from onewell.backends.aws import connect_to_stack

        yield Keys(connect_to_stack(stack))
    else:
        with closing(Embedded(data_folder())) as embedded:
            yield Keys(embedded.backend)

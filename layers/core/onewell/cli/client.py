"""Where a command does its work: an embedded folder, or with `ONEWELL_URL` a server."""

import os
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

import orjson

from onewell.api.authorizer import authorizer_context
from onewell.auth.api_keys import ApiKeys
from onewell.auth.principal import Principal
from onewell.backends.sqlite.embedded import Embedded
from onewell.cli.worker_pool import WorkerPool
from onewell.core.errors import Invalid, NotFound, OnewellError
from onewell.core.json import Json
from onewell.core.memory import collect_garbage_rarely
from onewell.osdu.acl import DEFAULT_PARTITION, parse_partition
from onewell.services import Services
from onewell.storage.context import Context
from onewell.worker import consume

MASTERING = "/data-mastering/v1"
WELLS = "/api/wells/v1"
DEMO_FOLDER = Path(".onewell-demo")


class Client(ABC):
    """Commands are clients of the API, so that they do the same in both places."""

    def call(self, method: str, path: str, body: Any = None, **query: str | None) -> Any:
        status, answer = self._request(method, path, body, {name: value for name, value in query.items() if value})
        answer = answer.get("error", answer) if status >= 400 else answer  # as the dataset API has it
        if status == Invalid.status:
            at, _, problem = answer["message"].partition(": ")
            raise Invalid(at, problem) if problem else Invalid("", at)
        if status >= 400:
            raise (NotFound if status == NotFound.status else OnewellError)(answer.get("message", f"status {status}"))
        return answer

    def listing(self, path: str, **query: str | None) -> Iterator[Json]:
        """The first page is fetched at once, so that a refusal comes before any output."""

        def pages(page: Json) -> Iterator[Json]:
            yield from page["results"]
            while page["cursor"]:
                page = self.call("GET", path, cursor=page["cursor"], **query)
                yield from page["results"]

        return pages(self.call("GET", path, **query))

    def progress(self, jobs: Sequence[str]) -> list[Json]:
        return [self.call("GET", f"{MASTERING}/jobs/{quote(id, safe='')}") for id in jobs]

    def export(self, entity: str, *, as_crosswalk: bool) -> Iterator[Any]:
        return self.listing(f"{WELLS}/export", entity=entity, crosswalk=str(as_crosswalk))

    def wait(self, jobs: Sequence[str], show: Callable[[list[Json]], None]) -> list[Json]:
        """Returns each job's final progress, having shown it along the way."""

        def is_over() -> bool:
            show(progress := self.progress(jobs))
            return all(job["state"] != "running" for job in progress)

        self.until(is_over)
        return self.progress(jobs)

    def load(self, id: str) -> Json:
        progress: Json = self.call("GET", f"{WELLS}/loads/{id}")
        return progress

    @abstractmethod
    def until(self, is_over: Callable[[], bool]) -> None:
        """Wait for work that has been started, asking now and then."""

    @abstractmethod
    def send(self, files: Sequence[tuple[Path, str | None]], options: Json, advance: Callable[[int], None]) -> str:
        """Start a load of files, each with its source. `advance` is told of rows read here, or of bytes sent."""

    @abstractmethod
    def fetch(self, load: Json, what: str, to: Path | None) -> str:
        """Say where a load's `rejects` or `vanished` file is, having copied it if asked."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _request(self, method: str, path: str, body: Any, query: dict[str, str]) -> tuple[int, Any]: ...


class LocalClient(Client):
    def __init__(self, folder: Path, partition: str | None) -> None:
        name = parse_partition(partition or DEFAULT_PARTITION)
        self.folder = folder
        self.embedded = Embedded(folder)
        self.caller = Principal.operator(name, os.environ.get("USER") or os.environ.get("USERNAME") or "onewell")
        self.services = Services(Context(self.embedded.backend, name))
        self.consume = partial(consume, self.embedded.backend)
        self.helpers = WorkerPool(self.embedded, folder)
        collect_garbage_rarely()

    def drain(self, on_step: Callable[[], object] = lambda: None) -> None:
        """Finish all queued work, including what an interrupted or failed command left."""

        def after_step() -> None:
            self.helpers.start_if_busy()
            on_step()

        self.embedded.queues.redrive()
        self.embedded.queues.drain(self.consume, after_step)

    def until(self, is_over: Callable[[], bool]) -> None:
        self.drain(is_over)

    def send(self, files: Sequence[tuple[Path, str | None]], options: Json, advance: Callable[[int], None]) -> str:
        self.embedded.files.expire("loads")
        return self.services.loads(self.caller).from_paths(files, options, advance)

    def load(self, id: str) -> Json:
        return self.services.loads(self.caller).progress(id)

    def fetch(self, load: Json, what: str, to: Path | None) -> str:
        path = self.embedded.files.root / load[f"{what}File"]
        return str(shutil.copyfile(path, to) if to else path)

    def export(self, entity: str, *, as_crosswalk: bool) -> Iterator[Any]:
        """Stream the golden records or the crosswalk, without the API's paging."""
        exporter = self.services.exporter(self.caller)
        return exporter.crosswalk(entity) if as_crosswalk else exporter.golden_records(entity)

    def _request(self, method: str, path: str, body: Any, query: dict[str, str]) -> tuple[int, Any]:
        event = {
            "httpMethod": method,
            "path": path,
            "headers": {"data-partition-id": self.services.context.partition},
            "multiValueQueryStringParameters": {name: [value] for name, value in query.items()},
            "requestContext": {"stage": "local", "authorizer": authorizer_context(self.caller)},
            "body": orjson.dumps(body).decode(),
        }
        response = self._api(event)
        return response["statusCode"], orjson.loads(response["body"] or "null")

    @cached_property
    def _api(self) -> Callable[[Json], Json]:
        from onewell.api.openapi import all_routes
        from onewell.api.routing import Api  # A load does without Powertools.

        return Api(self.embedded.backend, all_routes())

    def close(self) -> None:
        self.helpers.close()
        self.embedded.close()


def data_folder() -> Path:
    return Path(os.environ.get("ONEWELL_DATA") or ".onewell")


def is_remote() -> bool:
    return bool(os.environ.get("ONEWELL_URL"))


def open_client(partition: str | None, *, must_exist: bool = False) -> closing[Client]:
    if url := os.environ.get("ONEWELL_URL"):
        from onewell.cli.remote import RemoteClient

        if not (key := os.environ.get("ONEWELL_KEY")):
            raise Invalid("ONEWELL_KEY", "is not set, and ONEWELL_URL needs it")
        return closing(RemoteClient(url, key, partition))
    if must_exist and not data_folder().is_dir():
        demo = f" (the demo's is {DEMO_FOLDER})" if DEMO_FOLDER.is_dir() else ""
        raise NotFound(f"there is no data in {data_folder()}; load some first, or set ONEWELL_DATA{demo}")
    local = LocalClient(data_folder(), partition)
    local.drain()
    return closing(local)


@contextmanager
def key_store(stack: str | None) -> Iterator[ApiKeys]:
    if stack:
        from onewell.backends.aws.connection import connect_to_stack

        yield ApiKeys(connect_to_stack(stack))
    else:
        with closing(Embedded(data_folder())) as embedded:
            yield ApiKeys(embedded.backend)

"""The client for a data folder, which runs the API and the workers in this process."""

import os
import shutil
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import orjson

from onewell.api.authorizer import authorizer_context
from onewell.auth.principal import Principal
from onewell.backends.sqlite.embedded import Embedded
from onewell.cli.clients.base import Client, ReportFile, SourcedFiles
from onewell.cli.clients.worker_pool import WorkerPool
from onewell.core.errors import OnewellError
from onewell.core.json import Json
from onewell.core.memory import collect_garbage_rarely
from onewell.core.output import writing_to
from onewell.ingest.replies import LoadProgress
from onewell.osdu.acl import DEFAULT_PARTITION, parse_partition
from onewell.reporting.partitions import PartitionSummary, describe_partition
from onewell.services import Services
from onewell.storage.context import Context
from onewell.storage.restore_marker import require_whole
from onewell.worker import consume, tick


class LocalClient(Client):
    def __init__(self, folder: Path, partition: str | None) -> None:
        name = parse_partition(partition or DEFAULT_PARTITION)
        self.folder = folder
        self.embedded = Embedded(folder)
        try:
            require_whole(self.embedded.backend)
        except OnewellError:
            self.embedded.close()
            raise
        self.caller = Principal.operator(name, os.environ.get("USER") or os.environ.get("USERNAME") or "onewell")
        self.services = Services(Context(self.embedded.backend, name))
        self.consume = partial(consume, self.embedded.backend)
        self.workers = WorkerPool(self.embedded, folder)
        collect_garbage_rarely()

    def finish_upgrade(self) -> None:
        """Do what is left of upgrading a folder of an earlier format, showing the progress."""
        if self.embedded.queues.waiting():
            from onewell.cli.upgrading import wait_for_upgrade

            wait_for_upgrade(self.embedded.backend, self.embedded.partitions(), self.wait_until)

    def drain(self, on_step: Callable[[], object] = lambda: None) -> None:
        """Finish all queued work, including what an interrupted or failed command left."""

        def after_step() -> None:
            self.workers.start_if_busy()
            on_step()

        self.embedded.queues.redrive()
        self.embedded.queues.drain(self.consume, after_step)

    def wait_until(self, is_over: Callable[[], bool]) -> None:
        self.drain(is_over)

    def run_due_checks(self) -> None:
        tick(self.embedded.backend)
        self.drain()

    def start_load(self, files: SourcedFiles, options: Json, advance: Callable[[int], None]) -> str:
        self.embedded.files.expire("loads")
        return self.services.loads(self.caller).from_paths(files, options, advance)

    def load_progress(self, id: str) -> LoadProgress:
        return self.services.loads(self.caller).progress(id)

    def fetch_report(self, load: LoadProgress, which: ReportFile, to: Path | None) -> str:
        path = self.embedded.files.root / (load["rejectsFile"] if which == "rejects" else load["vanishedFile"])
        with writing_to(to or path):
            return str(shutil.copyfile(path, to) if to else path)

    def describe_partition(self) -> PartitionSummary:
        return describe_partition(self.services.context, self.embedded.partitions())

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
        from onewell.api.routing import Api  # Slow to import, and a load does not need it.

        return Api(self.embedded.backend, all_routes())

    def close(self) -> None:
        self.workers.close()
        self.embedded.close()

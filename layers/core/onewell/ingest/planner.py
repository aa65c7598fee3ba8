"""Does the step of a load that a message names. Any message may come twice, or late."""

from functools import partial
from pathlib import Path

from onewell.core.errors import Invalid
from onewell.ingest.load_store import Load, LoadStore
from onewell.ingest.loads import enter_files, upload_name
from onewell.ingest.partitioner import Partitioner
from onewell.ingest.scanner import Scanner
from onewell.sources.store import SourceStore
from onewell.storage.context import Context
from onewell.storage.messages import LoadPart, ReadFiles, ReadShareSlice, SendParts
from onewell.storage.ports import Backend


class LoadPlanner:
    def __init__(self, context: Context, sources: SourceStore) -> None:
        self._context, self._sources = context, sources

    def read_files(self, message: ReadFiles) -> None:
        load_store = LoadStore(self._context, message.load)
        revision, load = load_store.read()
        if load.state != "running" or load_store.plans():
            return
        with Partitioner() as partitioner:
            scanner = Scanner(self._sources, self._context.partition, load, partitioner)
            for number, file in enumerate(load.files):
                scanner.file(file, partial(_fetch, self._context.backend, load, upload_name(load_store, number)))
            enter_files(self._context, load_store, revision, load, partitioner)

    def send_parts(self, message: SendParts) -> None:
        load_store = LoadStore(self._context, message.load)
        if load_store.read()[1].state == "running":
            part = ReadShareSlice if message.plan == "slices" else LoadPart
            numbers = range((load_store.plan(message.plan) or {})["parts"])
            self._context.send(part(message.load, message.plan, number) for number in numbers)

    def fail(self, load_id: str, error: str) -> None:
        LoadStore(self._context, load_id).fail(error)


def _fetch(backend: Backend, load: Load, upload: str, to: Path) -> Path:
    if not load.origin:
        backend.files.fetch(upload, to)
    elif "problem" in load.origin or not backend.landing:
        raise Invalid("", load.origin.get("problem", "there is no landing bucket here"))
    else:
        backend.landing.fetch(load.origin["key"], to, load.origin["version"])
    return to

"""Does the step of a load that a message names. Any message may come twice, or late."""

from functools import partial
from pathlib import Path

from onewell.core.errors import Invalid
from onewell.core.json import Json
from onewell.ingest import share_sync
from onewell.ingest.load_store import Load, LoadStore
from onewell.ingest.loads import enter_files, upload_name
from onewell.ingest.part_loader import run_part
from onewell.ingest.partitioner import Partitioner
from onewell.ingest.report import finish
from onewell.ingest.scanner import Scanner
from onewell.services import Services
from onewell.storage.ports import Backend


def handle(services: Services, message: Json) -> None:
    load_store = LoadStore(services.context, message["load"])
    revision, load = load_store.read()
    if load.state != "running" and message["step"] != "part":
        if load.state == "done" and message["step"] == "finish":
            load_store.tidy()
        return
    match message["step"]:
        case "read":
            _read_files(services, load_store, revision, load)
        case "spread":
            step = "slice" if message["plan"] == "slices" else "part"
            numbers = range((load_store.plan(message["plan"]) or {})["parts"])
            messages = [load_store.message(step, plan=message["plan"], number=number) for number in numbers]
            services.context.send("sync" if step == "slice" else "jobs", messages)
        case "part":
            run_part(services, load_store, load, message["plan"], message["number"])
        case "finish":
            finish(services, load_store, revision, load)
        case step:
            try:
                if step == "survey":
                    share_sync.survey(services, load_store, revision, load)
                else:
                    share_sync.read_slice(services, load_store, load, message["number"])
            except Invalid as error:
                load_store.fail(str(error))


def _read_files(services: Services, load_store: LoadStore, revision: int, load: Load) -> None:
    if load_store.plans():
        return
    with Partitioner() as partitioner:
        scanner = Scanner(services, load, partitioner)
        for number, file in enumerate(load.files):
            scanner.file(file, partial(_fetch, services.context.backend, load, upload_name(load_store, number)))
        enter_files(services.context, load_store, revision, load, partitioner)


def _fetch(backend: Backend, load: Load, upload: str, to: Path) -> Path:
    if not load.origin:
        backend.files.fetch(upload, to)
    elif "problem" in load.origin or not backend.landing:
        raise Invalid("", load.origin.get("problem", "there is no landing bucket here"))
    else:
        backend.landing.fetch(load.origin["key"], to, load.origin["version"])
    return to

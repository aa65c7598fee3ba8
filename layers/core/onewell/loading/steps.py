"""Does the step of a load that a message names. Any message may come twice, or late."""

from functools import partial
from pathlib import Path

from onewell.errors import Invalid
from onewell.loading import syncing
from onewell.loading.cutting import Cutter
from onewell.loading.finishing import finish
from onewell.loading.ledger import Ledger, Load
from onewell.loading.loads import enter_files, upload_name
from onewell.loading.parts import run_part
from onewell.loading.surveying import Surveyor
from onewell.ports import Backend
from onewell.values import Json
from onewell.workspace import Workspace


def handle(workspace: Workspace, message: Json) -> None:
    ledger = Ledger(workspace.context, message["load"])
    revision, load = ledger.read()
    if load.state != "running":
        if load.state == "done" and message["step"] == "finish":
            ledger.tidy()
        return
    match message["step"]:
        case "read":
            _read_files(workspace, ledger, revision, load)
        case "spread":
            step = "slice" if message["plan"] == "slices" else "part"
            numbers = range((ledger.plan(message["plan"]) or {})["parts"])
            messages = [ledger.message(step, plan=message["plan"], number=number) for number in numbers]
            workspace.context.send("sync" if step == "slice" else "jobs", messages)
        case "part":
            run_part(workspace, ledger, load, message["plan"], message["number"])
        case "finish":
            finish(workspace, ledger, revision, load)
        case step:
            try:
                if step == "survey":
                    syncing.survey(workspace, ledger, revision, load)
                else:
                    syncing.read_slice(workspace, ledger, load, message["number"])
            except Invalid as error:
                ledger.fail(str(error))


def _read_files(workspace: Workspace, ledger: Ledger, revision: int, load: Load) -> None:
    if ledger.plans():
        return
    with Cutter() as cutter:
        surveyor = Surveyor(workspace, load, cutter)
        for number, file in enumerate(load.files):
            surveyor.file(file, partial(_fetch, workspace.context.backend, load, upload_name(ledger, number)))
        enter_files(workspace.context, ledger, revision, load, cutter)


def _fetch(backend: Backend, load: Load, upload: str, to: Path) -> Path:
    if not load.origin:
        backend.files.fetch(upload, to)
    elif "problem" in load.origin or not backend.landing:
        raise Invalid("", load.origin.get("problem", "there is no landing bucket here"))
    else:
        backend.landing.fetch(load.origin["key"], to, load.origin["version"])
    return to

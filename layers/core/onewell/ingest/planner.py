"""Plans a load of files: scans them, splits their rows into parts, and sends a message for each."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from onewell.core.errors import Invalid
from onewell.ingest.claims import SourceClaims
from onewell.ingest.load_store import Load, LoadStore
from onewell.ingest.partitioner import Partitioner
from onewell.ingest.plan import FILES, SLICES, Plan
from onewell.ingest.scanner import Scanner
from onewell.pipeline.parts import send_parts
from onewell.storage.context import Context
from onewell.storage.messages import CheckPart, LoadPart, Message, ReadFiles, ReadShareSlice, SendParts
from onewell.storage.ports import Backend


class LoadPlanner:
    def __init__(self, context: Context, claims: Callable[[Load], SourceClaims]) -> None:
        self._context, self._claims = context, claims

    def read_files(self, message: ReadFiles) -> None:
        load_store = LoadStore(self._context, message.load)
        load = load_store.read()[1]
        if load.state == "running" and not load_store.work(load).plans.get(FILES):
            uploads = map(load_store.upload_name, range(len(load.files)))
            plan, rows = self.plan_files(load, [partial(_fetch, self._context.backend, load, each) for each in uploads])
            load_store.work(load).enter_plan(FILES, plan, rows)

    def plan_files(
        self, load: Load, fetchers: Sequence[Callable[[Path], Path]], on_rows: Callable[[int], None] = lambda _: None
    ) -> tuple[Plan, int]:
        """Scan the files and store their parts. Return the plan, which is yet to be entered, and the count of rows."""
        claims = self._claims(load)
        with Partitioner() as partitioner:
            scanner = Scanner(load, claims, partitioner)
            scanner.on_rows = on_rows
            for file, fetch in zip(load.files, fetchers, strict=True):
                scanner.scan_file(file, fetch)
            work = LoadStore(self._context, load.id).work(load)
            return partitioner.plan(work, check=claims.has_stored_rows or load.chosen.dry_run), partitioner.rows()

    def send_parts(self, message: SendParts) -> None:
        load_store = LoadStore(self._context, message.load)
        load = load_store.read()[1]
        if load.state == "running" and (plan := load_store.work(load).plans.get(message.plan)):
            send_parts(self._context, _part_messages(load.id, message.plan, plan))

    def fail(self, load_id: str, error: str) -> None:
        load_store = LoadStore(self._context, load_id)
        load_store.work(load_store.read()[1]).fail(error)


def _part_messages(load_id: str, name: str, plan: Plan) -> Iterator[Message]:
    message = ReadShareSlice if name == SLICES else CheckPart if plan.get("check") else LoadPart
    for of_plan, parts in plan.get("checked", {name: plan["parts"]}).items():
        yield from (message(load_id, of_plan, number) for number in range(parts))


def _fetch(backend: Backend, load: Load, upload: str, to: Path) -> Path:
    if not load.drop:
        backend.files.fetch(upload, to)
    elif "problem" in load.drop or not backend.landing:
        raise Invalid("", load.drop.get("problem", "there is no landing bucket here"))
    else:
        backend.landing.fetch(load.drop["key"], to, load.drop["version"])
    return to

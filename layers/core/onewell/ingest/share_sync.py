"""Reads a share: the rows changed since the watermark, or all of them, in slices that each fit one invocation.

Runs may overlap. Each starts from a watermark that only finished runs have moved, and row versions settle the rest.
"""

import uuid
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from onewell.auth.principal import Principal
from onewell.core.errors import Invalid
from onewell.ingest.load_store import Load, LoadStore
from onewell.ingest.partitioner import Partitioner
from onewell.ingest.readers.table import Table, typed_rows
from onewell.ingest.scanner import Scanner
from onewell.sources.store import SourceStore
from onewell.sources.watermark import Watermark
from onewell.storage.context import Context
from onewell.storage.documents import MAIN, Put
from onewell.storage.messages import PlanShareRead, ReadShareSlice
from onewell.storage.ports import Backend, Share, Since

SLICE_ROWS = 250_000

_LATEST = "latest-sync"
_PATIENCE = timedelta(hours=6)


def start_sync(context: Context, caller: Principal, *, full: bool, id: str | None = None) -> str:
    """With the id of an earlier run, nothing happens."""
    load_store = LoadStore(context, id or str(uuid.uuid4()))
    load_store.save(
        load_store.new(caller, [], {})._replace(origin={"share": "", "full": full}),
        0,
        then=PlanShareRead(load_store.id),
    )
    context.documents.put(Put(_LATEST, MAIN, load_store.id, keep_seconds=int(_PATIENCE.total_seconds())))
    return load_store.id


def start_scheduled(backend: Backend, scheduled: str) -> None:
    """Skips its turn while the run before is still at work, which would only be done twice."""
    if not (share := backend.share()):
        return
    context = Context(backend, share.partition)
    if not _is_busy(context):
        id = str(uuid.uuid5(uuid.NAMESPACE_URL, f"{share.name}/{scheduled}"))
        start_sync(context, Principal.operator(share.partition), full=False, id=id)


class ShareSync:
    def __init__(self, context: Context, sources: SourceStore) -> None:
        self._context, self._sources = context, sources

    def plan(self, message: PlanShareRead) -> None:
        self._while_running(message.load, self._plan)

    def read_slice(self, message: ReadShareSlice) -> None:
        self._while_running(
            message.load, lambda load_store, _, load: self._read_slice(load_store, load, message.number)
        )

    def _while_running(self, id: str, step: Callable[[LoadStore, int, Load], None]) -> None:
        """Do a step of a load that is still running. Wrong settings fail the load, and are not retried."""
        load_store = LoadStore(self._context, id)
        revision, load = load_store.read()
        try:
            if load.state == "running":
                step(load_store, revision, load)
        except Invalid as error:
            load_store.fail(str(error))

    def _plan(self, load_store: LoadStore, revision: int, load: Load) -> None:
        assert load.share
        share = _share(self._context)
        if not load.share["share"]:
            watermark = None if load.share["full"] else Watermark(self._context, share.name).read()
            since = watermark and (watermark - share.lookback).isoformat()
            load_store.save(load._replace(origin={"share": share.name, "full": not since, "since": since}), revision)
        slices = max(1, -(-share.count(_since(self._sources, load_store.read()[1])) // SLICE_ROWS))
        load_store.enter_plan("slices", {"parts": slices})

    def _read_slice(self, load_store: LoadStore, load: Load, number: int) -> None:
        name = f"slice-{number:04}"
        if load_store.plan(name) or not (plan := load_store.plan("slices")):
            return
        share = _share(self._context)
        if load.share and share.name != load.share["share"]:
            raise Invalid("", "another view was configured while this one was being read")
        with Partitioner() as partitioner:
            with share.read(_since(self._sources, load), number, plan["parts"]) as (header, rows):
                table = Table(header, lambda: typed_rows(rows))
                scanner = Scanner(self._sources, self._context.partition, load, partitioner)
                scanner.read(share.name, lambda _: table, None, "share")
            load_store.enter_plan(name, partitioner.plan(self._context.backend.files, load_store), partitioner.rows())


def _share(context: Context) -> Share:
    share = context.backend.share()
    if not share or share.partition != context.partition:
        raise Invalid("", f"no Snowflake share is configured for the partition {context.partition}")
    return share


def _since(source_store: SourceStore, load: Load) -> Since | None:
    if not load.share or not load.share["since"]:
        return None
    sources = source_store.current()
    zones = [sources[document["source"]].zone for document in sources.documents.values()]
    return Since(datetime.fromisoformat(load.share["since"]), [UTC, *zones])


def _is_busy(context: Context) -> bool:
    if not (latest := context.documents.get(_LATEST)):
        return False
    load_store = LoadStore(context, latest.value)
    load = load_store.read()[1]
    return load.state == "running" and not load_store.error() and context.backend.clock() - load.started < _PATIENCE

"""Reads a share: the rows changed since the watermark, or all of them, in slices that each fit one invocation.

Runs may overlap. Each starts from a watermark that only finished runs have moved, and row versions settle the rest.
"""

import uuid
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from itertools import starmap

from onewell.auth.principal import Principal
from onewell.core.errors import Invalid
from onewell.core.external_sort import ExternalSorter
from onewell.ingest.claims import SourceClaims
from onewell.ingest.load_store import Load, LoadStore
from onewell.ingest.partitioner import Partitioner
from onewell.ingest.plan import SLICES
from onewell.ingest.readers.table import Row, Table, typed_rows
from onewell.ingest.scanner import Scanner
from onewell.pipeline.parts import KEEP_SECONDS
from onewell.sources.store import SourceStore
from onewell.sources.watermark import Watermark
from onewell.storage import keys
from onewell.storage.context import Context
from onewell.storage.documents import MAIN, Put
from onewell.storage.messages import FinishLoad, PlanShareRead, ReadShareSlice
from onewell.storage.ports import Backend, Share, Since

SLICE_ROWS = 250_000

_PATIENCE = timedelta(hours=6)


def start_sync(context: Context, caller: Principal, *, full: bool, confirm: bool = False, id: str | None = None) -> str:
    """Start a read of the share, which takes the place of one that is held. With an earlier id, nothing happens."""
    latest = _latest(context)
    load_store = LoadStore(context, id or str(uuid.uuid4()))
    load = load_store.new(caller, [], {"confirm": confirm})._replace(share={"share": "", "full": full})
    load_store.save(load, 0, then=PlanShareRead(load.id))
    if latest and latest[2].state == "held" and latest[2].id != load.id:
        held_store, revision, held = latest
        held_store.save(held._replace(state="discarded"), revision, then=FinishLoad(held.id))
    context.documents.put(Put(keys.LATEST_SYNC, MAIN, load.id, keep_seconds=KEEP_SECONDS - 3600))
    return load.id


def start_scheduled(backend: Backend, scheduled: str) -> None:
    """Start the scheduled read, unless one of the last six hours is still running or held."""
    if not (share := backend.share()):
        return
    context = Context(backend, share.partition)
    if latest := _latest(context):
        load_store, _, load = latest
        is_open = load.state == "held" or (load.state == "running" and not load_store.work(load).error())
        if is_open and backend.clock() - load.started < _PATIENCE:
            return
    id = str(uuid.uuid5(uuid.NAMESPACE_URL, f"{share.name}/{scheduled}"))
    start_sync(context, Principal.operator(share.partition), full=False, id=id)


class ShareSync:
    def __init__(self, context: Context, sources: SourceStore, claims: Callable[[Load], SourceClaims]) -> None:
        self._context, self._sources, self._claims = context, sources, claims

    def plan(self, message: PlanShareRead) -> None:
        self._while_running(message.load, self._plan)

    def read_slice(self, message: ReadShareSlice) -> None:
        self._while_running(message.load, lambda store, _, load: self._read_slice(store, load, message.number))

    def _while_running(self, id: str, step: Callable[[LoadStore, int, Load], None]) -> None:
        """Do a step of a load that is still running. Wrong settings fail the load, and are not retried."""
        load_store = LoadStore(self._context, id)
        revision, load = load_store.read()
        try:
            if load.state == "running":
                step(load_store, revision, load)
        except Invalid as error:
            load_store.work(load).fail(str(error))

    def _plan(self, load_store: LoadStore, revision: int, load: Load) -> None:
        assert load.share
        share = _share(self._context)
        if not load.share["share"]:
            watermark = None if load.share["full"] else Watermark(self._context, share.name).read()
            since = (watermark - share.lookback).isoformat() if watermark else None
            load_store.save(load._replace(share={"share": share.name, "full": not since, "since": since}), revision)
        slices = max(1, -(-share.count(self._since(load_store.read()[1])) // SLICE_ROWS))
        load_store.work(load).enter_plan(SLICES, {"parts": slices})

    def _read_slice(self, load_store: LoadStore, load: Load, number: int) -> None:
        work, name = load_store.work(load), f"slice-{number:04}"
        if work.plans.get(name) or not (plan := work.plans.get(SLICES)):
            return
        share = _share(self._context)
        if load.share and share.name != load.share["share"]:
            raise Invalid("", "another view was configured while this one was being read")
        with Partitioner() as partitioner, ExternalSorter() as fetched:
            # A query's rows can be read only once, and the scanner reads the first ones twice.
            with share.read(self._since(load), number, plan["parts"]) as (header, rows):
                for row in typed_rows(rows):
                    fetched.add(row.line, row.cells)
            table = Table(header, lambda: starmap(Row, fetched))
            Scanner(load, self._claims(load), partitioner).scan_share(share.name, table)
            # No slice may be stored until all have been checked.
            work.enter_plan(name, partitioner.plan(work, check=True), partitioner.rows())

    def _since(self, load: Load) -> Since | None:
        if not load.share or not (since := load.share.get("since")):
            return None
        sources = self._sources.current()
        zones = [sources[document["source"]].zone for document in sources.documents.values()]
        return Since(datetime.fromisoformat(since), [UTC, *zones])


def _share(context: Context) -> Share:
    share = context.backend.share()
    if not share or share.partition != context.partition:
        raise Invalid("", f"no Snowflake share is configured for the partition {context.partition}")
    return share


def _latest(context: Context) -> tuple[LoadStore, int, Load] | None:
    if not (latest := context.documents.get(keys.LATEST_SYNC)):
        return None
    load_store = LoadStore(context, latest.value)
    return load_store, *load_store.read()

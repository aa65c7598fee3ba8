"""Reads a share: the rows changed since the watermark, or all of them, in slices that each fit one invocation.

Runs may overlap. Each starts from a watermark that only finished runs have moved, and row versions settle the rest.
"""

import uuid
from datetime import UTC, datetime, timedelta

from onewell.access.principal import Principal
from onewell.context import Context
from onewell.documents import MAIN, Put
from onewell.errors import Invalid
from onewell.loading.cutting import Cutter
from onewell.loading.ledger import Ledger, Load
from onewell.loading.surveying import Surveyor
from onewell.loading.watermark import Watermark
from onewell.ports import Backend, Share, Since
from onewell.tables.table import Table, typed_rows
from onewell.workspace import Workspace

SLICE_ROWS = 250_000

_LATEST = "latest-sync"
_PATIENCE = timedelta(hours=6)


def start_sync(context: Context, caller: Principal, *, full: bool, id: str | None = None) -> str:
    """With the id of an earlier run, nothing happens."""
    ledger = Ledger(context, id or str(uuid.uuid4()))
    ledger.save(ledger.new(caller, [], {})._replace(origin={"share": "", "full": full}), 0, then="survey")
    context.documents.put(Put(_LATEST, MAIN, ledger.id, keep_seconds=int(_PATIENCE.total_seconds())))
    return ledger.id


def start_scheduled(backend: Backend, scheduled: str) -> None:
    """Skips its turn while the run before is still at work, which would only be done twice."""
    if not (share := backend.share()):
        return
    context = Context(backend, share.partition)
    if not _is_busy(context):
        id = str(uuid.uuid5(uuid.NAMESPACE_URL, f"{share.name}/{scheduled}"))
        start_sync(context, Principal.operator(share.partition), full=False, id=id)


def survey(workspace: Workspace, ledger: Ledger, revision: int, load: Load) -> None:
    assert load.share
    share = _share(workspace.context)
    if not load.share["share"]:
        watermark = None if load.share["full"] else Watermark(workspace.context, share.name).read()
        since = watermark and (watermark - share.lookback).isoformat()
        ledger.save(load._replace(origin={"share": share.name, "full": not since, "since": since}), revision)
    slices = max(1, -(-share.count(_since(workspace, ledger.read()[1])) // SLICE_ROWS))
    ledger.enter_plan("slices", {"parts": slices})


def read_slice(workspace: Workspace, ledger: Ledger, load: Load, number: int) -> None:
    name = f"slice-{number:04}"
    if ledger.plan(name) or not (plan := ledger.plan("slices")):
        return
    share = _share(workspace.context)
    if load.share and share.name != load.share["share"]:
        raise Invalid("", "another view was configured while this one was being read")
    with Cutter() as cutter:
        with share.read(_since(workspace, load), number, plan["parts"]) as (header, rows):
            table = Table(header, lambda: typed_rows(rows))
            Surveyor(workspace, load, cutter).read(share.name, lambda _: table, None, "share")
        ledger.enter_plan(name, cutter.plan(workspace.context.backend.files, ledger), cutter.rows())


def _share(context: Context) -> Share:
    share = context.backend.share()
    if not share or share.partition != context.partition:
        raise Invalid("", f"no Snowflake share is configured for the partition {context.partition}")
    return share


def _since(workspace: Workspace, load: Load) -> Since | None:
    if not load.share or not load.share["since"]:
        return None
    sources = workspace.sources.current()
    zones = [sources[document["source"]].zone for document in sources.documents.values()]
    return Since(datetime.fromisoformat(load.share["since"]), [UTC, *zones])


def _is_busy(context: Context) -> bool:
    if not (latest := context.documents.get(_LATEST)):
        return False
    ledger = Ledger(context, latest.value)
    load = ledger.read()[1]
    return load.state == "running" and not ledger.error() and context.backend.clock() - load.started < _PATIENCE

"""Checks one part: compares its rows with the stored ones, and stores none of them."""

from collections import defaultdict
from collections.abc import Callable, Mapping

from onewell.auth.principal import Principal
from onewell.ingest.load_store import LoadStore
from onewell.ingest.load_work import part_name
from onewell.ingest.losses import Losses
from onewell.ingest.part_rows import PartRows
from onewell.ingest.plan import CheckResult, UnknownRow
from onewell.ingest.record_rows import check_records
from onewell.records.head import Head
from onewell.records.repository import Repository
from onewell.records.service import RecordService
from onewell.sources.registry import SourceRegistry
from onewell.sources.row_index import short_key
from onewell.sources.row_store import IncomingRow, RowStore
from onewell.sources.stored_rows import is_row, summary_of, version_of
from onewell.storage.context import Context
from onewell.storage.messages import CheckPart
from onewell.wells.row_identity import encode_summary


class PartChecker:
    def __init__(
        self,
        context: Context,
        records: Repository,
        registry: SourceRegistry,
        row_store: Callable[[], RowStore],
        storage: Callable[[Principal], RecordService],
    ) -> None:
        self._context, self._records, self._registry = context, records, registry
        self._row_store, self._storage = row_store, storage

    def check(self, message: CheckPart) -> None:
        load_store = LoadStore(self._context, message.load)
        load, name = load_store.read()[1], part_name(message.plan, message.number)
        work, is_dry_run = load_store.work(load), load.chosen.dry_run
        plan = work.plans.get(message.plan) if load.state == "running" else None
        if not (plan and plan.get("check")) or message.number >= plan["parts"] or work.checks.get(name):
            return
        row_store, content = self._row_store(), work.read_part(plan, message.number)["rows"]
        rows = PartRows(self._context, load, plan["readings"], row_store.sources)
        rows.parse(content)
        if is_dry_run and rows.records:
            check_records(rows.records, self._storage(load.caller), self._context.partition)
        result = self._compare(rows, row_store, is_dry_run=is_dry_run)
        work.enter_check(name, result, len(content) if is_dry_run else 0)

    def _compare(self, rows: PartRows, row_store: RowStore, *, is_dry_run: bool) -> CheckResult:
        latest = {each.record_id: each for each in rows.wells}
        heads = {id: head for id, head in self._records.heads(latest).items() if is_row(head)}
        own = {id: head for id, head in heads.items() if _chosen_id(head) == latest[id].row.parsed["CHOSEN_ID"]}
        loaded = self._registry.all()

        def may_be_stored_elsewhere(row: IncomingRow) -> bool:
            source = loaded.get(row.row.parsed["DATASOURCE"])
            return (
                bool(source and (row.loaded_at or source.get("hasRenamedRows")))
                and "PROJECT_NAME" not in row.row.parsed
            )

        unknown = {id for id, row in latest.items() if id not in own and may_be_stored_elsewhere(row)}
        changed = {id for id, head in own.items() if not head.deleted and _differs(latest[id], head)}
        wanted = [each for each in rows.wells if is_dry_run or each.record_id in unknown or each.record_id in changed]
        drafts = row_store.foresee(wanted, own)

        losses: Mapping[str, Losses] = defaultdict(Losses)
        for id, head in own.items():
            of_source = losses[latest[id].row.parsed["DATASOURCE"]]
            of_source.compared += not head.deleted
            if id in changed:
                of_source.compare(summary_of(drafts[id]), summary_of(head))
        file_of = {tally: file for file, tally in rows.tallies.items()}
        return {
            "tallies": rows.stored_tallies(),
            "keys": [short_key(each.record_id) for each in rows.in_latest_lists() if each.record_id in own],
            "losses": {source: each.to_stored() for source, each in losses.items()},
            "unknown": [
                UnknownRow(
                    source=latest[id].row.parsed["DATASOURCE"],
                    file=file_of[latest[id].tally],
                    summary=encode_summary(summary_of(drafts[id])),
                    isTaken=id in heads,
                )
                for id in sorted(unknown)
            ],
        }


def _chosen_id(head: Head) -> str:
    id: str = head.record["data"]["parsed"]["CHOSEN_ID"]
    return id


def _differs(incoming: IncomingRow, head: Head) -> bool:
    return incoming.row.content() != version_of(head).content

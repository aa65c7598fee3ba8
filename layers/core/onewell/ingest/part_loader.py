"""Loads one part: stores its rows, and takes what changed to the golden records."""

from collections.abc import Callable, Sequence
from typing import Self

from onewell.auth.principal import Principal
from onewell.ingest.load_store import Load, LoadStore
from onewell.ingest.load_work import part_name
from onewell.ingest.part_rows import PartRows
from onewell.ingest.plan import FILES, STORE, FilePlan, PartContent, PartResult, Renames
from onewell.ingest.record_rows import store_records
from onewell.pipeline.stages import Stages
from onewell.records.service import RecordService
from onewell.sources.row_index import SHARE, index_rows, short_key
from onewell.sources.row_store import RowStore
from onewell.storage.context import Context
from onewell.storage.messages import LoadPart
from onewell.wells.row_ids import RAW_KIND


class PartLoader:
    def __init__(
        self,
        context: Context,
        stages: Stages,
        row_store: Callable[[], RowStore],
        storage: Callable[[Principal], RecordService],
    ) -> None:
        self._context, self._stages, self._row_store, self._storage = context, stages, row_store, storage

    def load(self, message: LoadPart) -> None:
        load_store = LoadStore(self._context, message.load)
        load, name = load_store.read()[1], part_name(message.plan, message.number)
        work, retry_key = load_store.work(load), f"{load.id}|{name}"
        if load.state != "running" or work.results.get(name) or not (plan := work.plans.get(message.plan)):
            # Another copy of the message has finished the part, but this one may have died after a write of its own.
            if kinds := work.retried.get(name):
                self._stages.run(kinds, retry_key=retry_key)
            return
        content = work.read_part(plan, message.number)
        files = plan.get("readings") or (work.plans.get(FILES) or plan).get("readings", [])
        renames: Renames = {}
        if plan.get("check") and (file := (work.plans.get(STORE) or plan).get("renames", {}).get(name)):
            renames = work.read_renames(file)

        def write(*, is_retry: bool) -> _PartWriter:
            writer = _PartWriter(self._context, load, files, self._row_store(), self._storage, is_retry=is_retry)
            return writer.write(content, renames)

        is_first = work.begin_part(name)
        part = write(is_retry=not is_first)
        if is_first and work.is_begun_again(name):  # What the other copy has stored looked unchanged to this one.
            is_first, part = False, write(is_retry=True)
        if not is_first:
            work.retried.save(name, part.to_master)
        self._stages.run(part.to_master, part.record_ids, retry_key=retry_key)
        work.enter_result(name, part.result, len(content.get("rows", ())))


class _PartWriter:
    """One try at storing a part. To a retry, what an earlier try stored looks unchanged, but may not be mastered."""

    def __init__(
        self,
        context: Context,
        load: Load,
        files: Sequence[FilePlan],
        row_store: RowStore,
        storage: Callable[[Principal], RecordService],
        *,
        is_retry: bool,
    ) -> None:
        self._context, self._load, self._files, self._is_retry = context, load, files, is_retry
        self._row_store, self._storage = row_store, storage
        self._rows = PartRows(context, load, files, row_store.sources)
        self.to_master: dict[str, str] = {}
        """The kinds of the records to transform and master, by id."""
        self.record_ids: list[str] = []
        self.result: PartResult = {"tallies": []}

    def write(self, content: PartContent, renames: Renames) -> Self:
        if "rows" in content:
            self._rows.parse(content["rows"])
            self._rows.rename(renames)
            self._store_records()
            self._store_wells()
        elif self._load.share:
            self._report_vanished(content["missing"])
        else:
            self._withdraw(content["missing"], content["file"])
        self.result["tallies"] = self._rows.stored_tallies()
        return self

    def _store_records(self) -> None:
        if records := self._rows.records:
            saved = store_records(records, self._storage(self._load.caller), self._context.partition)
            due = {id: head for id, (head, changed) in saved.items() if changed or self._is_retry}
            self.to_master.update((id, head.record["kind"]) for id, head in due.items())
            self.record_ids = list(saved)

    def _store_wells(self) -> None:
        if not (wells := self._rows.wells):
            return
        stored = self._row_store.store(wells)
        index_rows(self._context, ((each.source, id) for id, each in stored.items() if each.is_new or self._is_retry))
        changed = [id for id, each in stored.items() if each.changed or self._is_retry]
        self.to_master.update(dict.fromkeys([*changed, *self._row_store.withdraw_superseded(wells)], RAW_KIND))
        if self._load.looks_for_missing:
            self.result["keys"] = [short_key(each.record_id) for each in self._rows.in_latest_lists()]
        if self._load.share:
            index_rows(self._context, ((SHARE, id) for id in stored))
            if times := [each.row.updated_at for each in wells if each.row.updated_at <= self._load.started]:
                self.result["latest"] = max(times).isoformat()

    def _report_vanished(self, ids: Sequence[str]) -> None:
        self.result["vanished"] = [
            [row["DATASOURCE"], row["CHOSEN_ID"], row.get("PROJECT_NAME")]
            for _, row, at in self._row_store.live_rows(ids)
            if at <= self._load.started
        ]

    def _withdraw(self, ids: Sequence[str], file: int) -> None:
        deleted, outcomes = self._row_store.withdraw(ids, self._load.version(self._files[file]))
        self.to_master.update(dict.fromkeys(ids if self._is_retry else deleted, RAW_KIND))
        tally = self._rows.tallies[file]
        tally.outcomes["deleted"] = outcomes["deleted"]
        if kept := outcomes["stale"]:
            tally.warn(0, "--replace", "wells that the files lack, but are newer than them, were kept", rows=kept)

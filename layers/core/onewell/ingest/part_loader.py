"""Loads one part: stores its rows, and takes what changed to the golden records."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Self

from onewell.auth.principal import Principal
from onewell.core.json import Json
from onewell.ingest.load_store import Load, LoadStore, looks_for_missing
from onewell.ingest.partitioner import read_part
from onewell.ingest.plan import FilePlan
from onewell.ingest.readers.table import Row
from onewell.ingest.record_rows import store_records
from onewell.ingest.well_list import list_key
from onewell.ingest.well_rows import WellFile, folded
from onewell.pipeline.stages import Stages
from onewell.records.service import RecordService
from onewell.sources.row_index import SHARE, index_rows, short_key
from onewell.sources.row_store import IncomingRow, RowStore
from onewell.sources.tally import Tally, encode_tally
from onewell.storage.context import Context
from onewell.storage.messages import LoadPart
from onewell.wells.row_ids import RAW_KIND
from onewell.wells.rows import WellRow


class PartLoader:
    def __init__(
        self,
        context: Context,
        stages: Stages,
        row_store: Callable[[], RowStore],
        storage: Callable[[Principal], RecordService],
    ) -> None:
        self._context, self._stages = context, stages
        self._new_part = partial(_Part, context, row_store, storage)

    def load(self, message: LoadPart) -> None:
        load_store = LoadStore(self._context, message.load)
        load, name = load_store.read()[1], f"{message.plan}|{message.number:06}"
        retry_key = f"{load_store.id}|{name}"
        if load.state != "running" or load_store.has_part(name) or not (plan := load_store.plan(message.plan)):
            # Another copy of the message has finished the part, but this one may have died after a write of its own.
            if kinds := load_store.retried_records(name):
                self._stages.run(kinds, retry_key=retry_key)
            return
        content = read_part(self._context.backend.files, plan, message.number)
        is_first = load_store.begin_part(name)
        part = self._new_part(load, is_retry=not is_first).take(content, plan)
        if is_first and load_store.is_begun_again(name):  # What the other copy has stored looked unchanged to this one.
            is_first, part = False, self._new_part(load, is_retry=True).take(content, plan)
        if not is_first:
            load_store.note_retry(name, part.to_carry)
        self._stages.run(part.to_carry, part.records, retry_key=retry_key)
        tallies = [[file, encode_tally(tally)] for file, tally in part.tallies.items()]
        load_store.enter_part(name, {"tallies": tallies, **part.findings}, len(content.get("rows", ())))


class _Part:
    def __init__(
        self,
        context: Context,
        row_store: Callable[[], RowStore],
        storage: Callable[[Principal], RecordService],
        load: Load,
        *,
        is_retry: bool,
    ) -> None:
        """To a retry, what an earlier try stored looks unchanged, though it may not have been mastered."""
        self._context, self._load, self._is_retry = context, load, is_retry
        self._writer, self._storage = row_store(), storage
        self.tallies: dict[int, Tally] = defaultdict(Tally)
        self.to_carry: dict[str, str] = {}
        self.records: list[str] = []
        self.findings: Json = {}

    def take(self, content: Json, plan: Json) -> Self:
        if "missing" in content:
            self._withdraw(content["missing"], content["file"])
        else:
            self._store(content["rows"], plan["readings"])
        return self

    def _store(self, rows: Sequence[Sequence[Any]], readings: Sequence[FilePlan]) -> None:
        records, listed, offers = [], list[IncomingRow](), list[IncomingRow]()
        sources, now = self._writer.sources, self._context.backend.clock()
        files = {
            file: WellFile(self._load, readings[file], sources, self.tallies[file], now)
            for file in {row[0] for row in rows}
            if "layout" in readings[file]
        }
        for file, *fields in rows:
            if file not in files:
                records.append((Row(*fields), self.tallies[file]))
            elif offer := files[file].offer(Row(*fields)):
                (listed if files[file].is_list else offers).append(offer)
        saved = store_records(records, self._storage(self._load.caller), self._context.partition) if records else {}
        self.to_carry.update((id, head.record["kind"]) for id, (head, changed) in saved.items() if self._due(changed))
        self.records = list(saved)
        ids = self._write([*offers, *folded(listed, sources)])
        if looks_for_missing(self._load):
            self.findings["keys"] = list(map(short_key, ids))
        if self._load.share:
            index_rows(self._context, ((SHARE, id) for id in ids))
            if times := [each.row.updated_at for each in offers if each.row.updated_at <= self._load.started]:
                self.findings["latest"] = max(times).isoformat()

    def _withdraw(self, ids: Sequence[str], file: int) -> None:
        """Rows that the input lacked. A list's are deleted, and a share's only reported."""
        live = list(self._writer.live_rows(ids))
        if self._load.share:
            self.findings["vanished"] = [
                [row["DATASOURCE"], row["CHOSEN_ID"], row.get("PROJECT_NAME")]
                for row, at in live
                if at <= self._load.started
            ]
            return
        as_of, tally = self._load.chosen.instant(), Tally()
        keys = (list_key(row["DATASOURCE"], row["CHOSEN_ID"]) for row, _ in live if "PROJECT_NAME" not in row)
        rows = (WellRow(0, key, [], [], as_of or self._load.started, True, as_of is not None) for key in keys)
        self._write([IncomingRow(row, tally, {}) for row in rows])
        self.to_carry.update(dict.fromkeys(ids if self._is_retry else (), RAW_KIND))
        self.tallies[file].outcomes["deleted"] = tally.outcomes["deleted"]
        if kept := tally.outcomes["stale"]:
            self.tallies[file].warn(
                0, "--replace", "wells that the files lack, but are newer than them, were kept", rows=kept
            )

    def _write(self, offers: Sequence[IncomingRow]) -> list[str]:
        stored = self._writer.store(offers) if offers else {}
        index_rows(self._context, ((each.source, id) for id, each in stored.items() if self._due(each.is_new)))
        self.to_carry.update((id, RAW_KIND) for id, each in stored.items() if self._due(each.changed))
        return list(stored)

    def _due(self, changed: bool) -> bool:
        return changed or self._is_retry

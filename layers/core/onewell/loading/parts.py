"""Loads one part: stores its rows, and takes what changed to the golden records."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from onewell.carrying import carry
from onewell.loading.cutting import read_part
from onewell.loading.ledger import Ledger, Load
from onewell.loading.missing import SHARE, looks_for_missing, note_rows, short_key
from onewell.loading.record_rows import store_records
from onewell.loading.well_rows import WellFile, folded
from onewell.report import Tally
from onewell.tables.table import Row
from onewell.values import Json
from onewell.wells.lists import list_key
from onewell.wells.raw import RAW_KIND
from onewell.wells.rows import WellRow
from onewell.wells.writer import Offer, RowWriter
from onewell.workspace import Workspace


def run_part(workspace: Workspace, ledger: Ledger, load: Load, plan_name: str, number: int) -> None:
    name = f"{plan_name}|{number:06}"
    if ledger.has_part(name) or not (plan := ledger.plan(plan_name)):
        return
    content = read_part(workspace.context.backend.files, plan, number)
    part = _Part(workspace, load, is_retry=not ledger.begin_part(name))
    if "missing" in content:
        part.withdraw(content["missing"], content["file"])
    else:
        part.store(content["rows"], plan["readings"])
    carry(workspace, part.to_carry, part.records)
    tallies = [[file, tally.packed()] for file, tally in part.tallies.items()]
    ledger.enter_part(name, {"tallies": tallies, **part.findings}, len(content.get("rows", ())))


class _Part:
    def __init__(self, workspace: Workspace, load: Load, *, is_retry: bool) -> None:
        """To a retry, what an earlier try stored looks unchanged, though it may not have been mastered."""
        self._context, self._load, self._is_retry = workspace.context, load, is_retry
        self._writer = RowWriter(workspace.context)
        self.tallies: dict[int, Tally] = defaultdict(Tally)
        self.to_carry: dict[str, str] = {}
        self.records: list[str] = []
        self.findings: Json = {}

    def store(self, rows: Sequence[Sequence[Any]], readings: Sequence[Json]) -> None:
        records, listed, offers = [], list[Offer](), list[Offer]()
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
        storage = Workspace(replace(self._context, user=self._load.caller.email)).storage(self._load.caller)
        saved = store_records(records, storage, self._context.partition)
        self.to_carry.update((id, head.record["kind"]) for id, (head, changed) in saved.items() if self._due(changed))
        self.records = list(saved)
        ids = self._write([*offers, *folded(listed, sources)])
        if looks_for_missing(self._load):
            self.findings["keys"] = list(map(short_key, ids))
        if self._load.share:
            note_rows(self._context, ((SHARE, id) for id in ids))
            if times := [each.row.updated_at for each in offers if each.row.updated_at <= self._load.started]:
                self.findings["latest"] = max(times).isoformat()

    def withdraw(self, ids: Sequence[str], file: int) -> None:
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
        self._write([Offer(row, tally, {}) for row in rows])
        self.to_carry.update(dict.fromkeys(ids if self._is_retry else (), RAW_KIND))
        self.tallies[file].outcomes["deleted"] = tally.outcomes["deleted"]
        if kept := tally.outcomes["stale"]:
            self.tallies[file].warn(
                0, "--replace", "wells that the files lack, but are newer than them, were kept", rows=kept
            )

    def _write(self, offers: Sequence[Offer]) -> list[str]:
        stored = self._writer.store(offers) if offers else {}
        note_rows(self._context, ((each.source, id) for id, each in stored.items() if self._due(each.is_new)))
        self.to_carry.update((id, RAW_KIND) for id, each in stored.items() if self._due(each.changed))
        return list(stored)

    def _due(self, changed: bool) -> bool:
        return changed or self._is_retry

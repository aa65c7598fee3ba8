"""The checks of one partition. Each asks the code that makes the data what it would make now."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain

from onewell.context import MESSAGE_IDS, Context
from onewell.loading.missing import note_rows
from onewell.mapping.transformation import is_transformed
from onewell.mastering.area import CROWDS
from onewell.mastering.auditing import Audit
from onewell.mastering.decisions import Decisions
from onewell.mastering.reconciling import CASES
from onewell.mastering.todo import Leads
from onewell.operations.faults import Advance, Fault, Faults
from onewell.operations.rehearsal import Rehearsal
from onewell.operations.site import Site
from onewell.records.kinds import Kind, parse_kind
from onewell.records.model import split_version
from onewell.records.repository import RECORD, Draft, Head
from onewell.records.storage import WRITER
from onewell.spool import Spool
from onewell.values import Json, batched
from onewell.wells.raw import RAW_KIND, raw_id
from onewell.wells.writer import RowWriter
from onewell.workspace import Workspace

_Check = Callable[[Workspace, list[str]], None]


class Checks:
    def __init__(self, site: Site, partition: str, faults: Faults, advance: Advance, mend: bool) -> None:
        self._site, self._faults, self._advance, self._mend = site, faults, advance, mend
        self._context = Context(site.backend, partition)

    def run(self, strays: list[str]) -> None:
        """`strays` have a match entry and no record."""

        def contributors() -> Iterator[str]:
            return chain(self._ids(lambda kind: kind.is_mastered), strays)

        self._each(self._ids(lambda kind: kind.is_golden), self._memberships)
        self._decisions(Decisions(self._context).standing())
        self._each(contributors(), self._copied_decisions)
        self._each(self._ids(lambda kind: str(kind) == RAW_KIND), self._rows)
        self._each(self._ids(lambda kind: kind.source == "wks"), self._orphans)
        self._each(self._ids(is_transformed), self._wks)
        self._each(self._listed(CASES), self._listed_cases)
        self._each(contributors(), self._entries)
        self._each(self._by_master(contributors()), lambda workspace, ids: self._masters(workspace, Leads(set(ids))))
        self._each(self._listed(CROWDS), lambda workspace, ids: self._masters(workspace, Leads(buckets=set(ids))))
        self._each(self._ids(lambda kind: kind.is_golden), self._unclaimed)

    def _each(self, ids: Iterable[str], check: _Check) -> None:
        for some in batched(ids, MESSAGE_IDS):
            check(Workspace(replace(self._context, is_worker=True)), some)
            self._advance("Checking", len(some))

    def _ids(self, wanted: Callable[[Kind], bool]) -> Iterator[str]:
        catalogue = Workspace(self._context).records.catalogue
        return catalogue.ids(kind for kind in catalogue.kinds() if wanted(parse_kind(kind)))

    def _by_master(self, ids: Iterable[str]) -> Iterator[str]:
        """So that a master is merged in one batch, and not once for each of its contributors."""
        stored = Workspace(self._context).entries
        with Spool() as spool:
            for some in batched(ids, MESSAGE_IDS):
                entries = stored.get(some)
                for id in some:
                    spool.add((id in entries and entries[id].master) or "", id)
            yield from (id for _, id in spool)

    def _listed(self, name: str) -> Iterator[str]:
        return (part for part, _ in self._context.documents.parts(name))

    def _audit(self, workspace: Workspace) -> Audit:
        return Audit(workspace.context, workspace.rules.current(), mend=self._mend)

    def _found(self, fault: Fault, subjects: Iterable[str]) -> bool:
        """True if there is something to mend now."""
        return self._faults.add(fault, subjects) and self._mend

    def _memberships(self, workspace: Workspace, ids: list[str]) -> None:
        self._faults.add(Fault.entry, self._audit(workspace).lost_entries(ids))

    def _copied_decisions(self, workspace: Workspace, ids: list[str]) -> None:
        copies = Decisions(workspace.context).about(ids).values()
        self._decisions({each["id"]: each for _, standing in copies for each in standing}.values())

    def _decisions(self, found: Iterable[Json]) -> None:
        decisions = Decisions(self._context)
        for each in found:
            if not decisions.is_in_step(each) and self._found(Fault.decision, [each["id"]]):
                decisions.bring_into_step(each)

    def _rows(self, workspace: Workspace, ids: list[str]) -> None:
        def rework(context: Context) -> None:
            (writer := RowWriter(context)).rework(ids)
            note_rows(
                context, ((row["DATASOURCE"], raw_id(context.partition, row)) for row, _ in writer.live_rows(ids))
            )

        self._rehearse(Fault.row, workspace.context, rework)

    def _wks(self, workspace: Workspace, ids: list[str]) -> None:
        self._rehearse(Fault.wks, workspace.context, lambda context: Workspace(context).transformation.run(ids))

    def _rehearse(self, fault: Fault, context: Context, work: Callable[[Context], object]) -> None:
        rehearsal = Rehearsal(context.backend)
        work(replace(context, backend=rehearsal.backend))
        if self._found(fault, (name.partition(RECORD)[2] for name, _ in rehearsal.written)):
            work(context)
        elif not rehearsal.written:
            missing = self._site.table.missing(rehearsal.indexed)
            if self._found(Fault.index, map(" ".join, missing)):
                context.backend.store.index(missing)

    def _orphans(self, workspace: Workspace, ids: list[str]) -> None:
        made_from = {
            id: split_version(head.record["ancestry"]["parents"][0])
            for id, head in workspace.records.heads(ids).items()
            if not head.deleted and head.note.get(WRITER) == "transformation"
        }
        raw = workspace.records.heads(id for id, _ in made_from.values())
        orphans = {
            id: parent
            for id, (parent, version) in made_from.items()
            if parent not in raw or raw[parent].record["version"] < version
        }

        def backdated(id: str, head: Head | None) -> Draft | None:
            """The transformation leaves alone what seems to come from a later version than it has read."""
            older = {"id": id, "ancestry": {"parents": [f"{orphans[id]}:0"]}}
            return head and Draft(older, head.note, head.deleted, "in place")

        if self._found(Fault.orphan, orphans):
            workspace.records.update(orphans, backdated)
            workspace.transformation.run(sorted(set(orphans.values())))

    def _listed_cases(self, workspace: Workspace, ids: list[str]) -> None:
        self._faults.add(Fault.case, self._audit(workspace).cases(ids, listed=True))

    def _entries(self, workspace: Workspace, ids: list[str]) -> None:
        audit = self._audit(workspace)
        self._faults.add(Fault.entry, audit.entries(ids))
        self._faults.add(Fault.case, audit.cases(ids, listed=False))

    def _unclaimed(self, workspace: Workspace, ids: list[str]) -> None:
        if unclaimed := self._audit(workspace).unclaimed(ids):
            self._masters(workspace, Leads(masters=unclaimed))

    def _masters(self, workspace: Workspace, leads: Leads) -> None:
        touched = self._audit(workspace).masters(leads)
        if self._found(Fault.master, sorted(touched.masters or touched.records or touched.buckets)):
            workspace.mastering.mend(leads)

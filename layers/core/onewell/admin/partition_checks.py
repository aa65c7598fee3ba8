"""The checks of one partition. Each asks the code that makes the data what it would make now."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import batched, chain

from onewell.admin.dry_run import DryRun
from onewell.admin.faults import Fault, Faults, OnProgress
from onewell.admin.installation import Installation, PartitionServices
from onewell.core.external_sort import ExternalSorter
from onewell.core.json import Json
from onewell.mastering.audit import Audit
from onewell.mastering.checkpoint import DirtySet
from onewell.mastering.reconciler import CASES
from onewell.mastering.subgraph import TOO_COMMON_BUCKETS
from onewell.osdu.kinds import Kind, is_transformed, parse_kind
from onewell.osdu.records import split_version
from onewell.records.head import Head
from onewell.records.metadata import MAPPED
from onewell.records.repository import RECORD, RecordDraft
from onewell.sources.row_index import index_rows
from onewell.storage.context import Context
from onewell.storage.messages import IDS_PER_MESSAGE
from onewell.wells.row_ids import RAW_KIND, raw_id

_Check = Callable[[PartitionServices, Sequence[str]], None]


class PartitionChecks:
    def __init__(
        self, installation: Installation, partition: str, faults: Faults, advance: OnProgress, mend: bool
    ) -> None:
        self._installation, self._faults, self._advance, self._mend = installation, faults, advance, mend
        self._context = Context(installation.backend, partition)
        self._services = installation.services(self._context)

    def run(self, strays: list[str]) -> None:
        """`strays` have a match entry and no record."""

        def contributors() -> Iterator[str]:
            return chain(self._ids(lambda kind: kind.is_mastered), strays)

        self._each(self._ids(lambda kind: kind.is_golden), self._memberships)
        self._decisions(self._services.mastering_stores.decisions.standing())
        self._each(contributors(), self._copied_decisions)
        self._each(self._ids(lambda kind: str(kind) == RAW_KIND), self._rows)
        self._each(self._ids(lambda kind: kind.source == "wks"), self._orphans)
        self._each(self._ids(is_transformed), self._wks)
        self._each(self._listed(CASES), self._listed_cases)
        self._each(contributors(), self._entries)
        self._each(self._by_master(contributors()), lambda services, ids: self._masters(services, DirtySet(set(ids))))
        self._each(
            self._listed(TOO_COMMON_BUCKETS), lambda services, ids: self._masters(services, DirtySet(buckets=set(ids)))
        )
        self._each(self._ids(lambda kind: kind.is_golden), self._unclaimed)

    def _each(self, ids: Iterable[str], check: _Check) -> None:
        for some in batched(ids, IDS_PER_MESSAGE):
            check(self._installation.services(replace(self._context, is_worker=True)), some)
            self._advance("Checking", len(some))

    def _ids(self, wanted: Callable[[Kind], bool]) -> Iterator[str]:
        kind_index = self._services.records.kind_index
        return kind_index.ids(kind for kind in kind_index.kinds() if wanted(parse_kind(kind)))

    def _by_master(self, ids: Iterable[str]) -> Iterator[str]:
        """So that a master is merged in one batch, and not once for each of its contributors."""
        stored = self._services.match_index
        with ExternalSorter() as sorter:
            for some in batched(ids, IDS_PER_MESSAGE):
                entries = stored.get(some)
                for id in some:
                    sorter.add((id in entries and entries[id].master) or "", id)
            yield from (id for _, id in sorter)

    def _listed(self, name: str) -> Iterator[str]:
        return (part for part, _ in self._context.documents.parts(name))

    def _audit(self, services: PartitionServices) -> Audit:
        return Audit(services.mastering_stores, mend=self._mend)

    def _found(self, fault: Fault, subjects: Iterable[str]) -> bool:
        """True if there is something to mend now."""
        return self._faults.add(fault, subjects) and self._mend

    def _memberships(self, services: PartitionServices, ids: Sequence[str]) -> None:
        self._faults.add(Fault.entry, self._audit(services).lost_entries(ids))

    def _copied_decisions(self, services: PartitionServices, ids: Sequence[str]) -> None:
        copies = services.mastering_stores.decisions.about(ids).values()
        self._decisions({each["id"]: each for _, standing in copies for each in standing}.values())

    def _decisions(self, found: Iterable[Json]) -> None:
        decisions = self._services.mastering_stores.decisions
        for each in found:
            if not decisions.is_in_step(each) and self._found(Fault.decision, [each["id"]]):
                decisions.bring_into_step(each)

    def _rows(self, services: PartitionServices, ids: Sequence[str]) -> None:
        def rework(context: Context) -> None:
            (writer := self._installation.services(context).row_store()).rework(ids)
            index_rows(
                context, ((row["DATASOURCE"], raw_id(context.partition, row)) for row, _ in writer.live_rows(ids))
            )

        self._rehearse(Fault.row, services.context, rework)

    def _wks(self, services: PartitionServices, ids: Sequence[str]) -> None:
        self._rehearse(
            Fault.wks, services.context, lambda context: self._installation.services(context).transformer.run(ids)
        )

    def _rehearse(self, fault: Fault, context: Context, work: Callable[[Context], object]) -> None:
        dry_run = DryRun(context.backend)
        work(replace(context, backend=dry_run.backend))
        if self._found(fault, (name.partition(RECORD)[2] for name, _ in dry_run.written)):
            work(context)
        elif not dry_run.written:
            missing = self._installation.table.missing(dry_run.indexed)
            if self._found(Fault.index, map(" ".join, missing)):
                context.backend.store.index(missing)

    def _orphans(self, services: PartitionServices, ids: Sequence[str]) -> None:
        made_from = {
            id: split_version(head.record["ancestry"]["parents"][0])
            for id, head in services.records.heads(ids).items()
            if not head.deleted and head.metadata == MAPPED
        }
        raw = services.records.heads(id for id, _ in made_from.values())
        orphans = {
            id: parent
            for id, (parent, version) in made_from.items()
            if parent not in raw or raw[parent].record["version"] < version
        }

        def backdated(id: str, head: Head | None) -> RecordDraft | None:
            """The transformation leaves alone what seems to come from a later version than it has read."""
            older = {"id": id, "ancestry": {"parents": [f"{orphans[id]}:0"]}}
            return head and RecordDraft(older, head.metadata, head.deleted, "in place")

        if self._found(Fault.orphan, orphans):
            services.records.update(orphans, backdated)
            services.transformer.run(sorted(set(orphans.values())))

    def _listed_cases(self, services: PartitionServices, ids: Sequence[str]) -> None:
        self._faults.add(Fault.case, self._audit(services).cases(ids, listed=True))

    def _entries(self, services: PartitionServices, ids: Sequence[str]) -> None:
        audit = self._audit(services)
        self._faults.add(Fault.entry, audit.entries(ids))
        self._faults.add(Fault.case, audit.cases(ids, listed=False))

    def _unclaimed(self, services: PartitionServices, ids: Sequence[str]) -> None:
        if unclaimed := self._audit(services).unclaimed(ids):
            self._masters(services, DirtySet(masters=unclaimed))

    def _masters(self, services: PartitionServices, dirty: DirtySet) -> None:
        touched = self._audit(services).masters(dirty)
        if self._found(Fault.master, sorted(touched.masters or touched.records or touched.buckets)):
            services.mastering.mend(dirty)

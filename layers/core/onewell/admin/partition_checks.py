"""Checks one partition's derived data. Each check asks the code that makes the data what it would make now."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import batched, chain

from onewell.admin.dry_run import DryRun
from onewell.admin.faults import Fault, Faults, OnProgress
from onewell.admin.installation import Installation, PartitionServices
from onewell.core.external_sort import ExternalSorter
from onewell.mastering.audit import Audit
from onewell.mastering.checkpoint import DirtySet
from onewell.mastering.decision import Decision
from onewell.osdu.kinds import Kind, is_transformed, parse_kind
from onewell.osdu.records import split_version
from onewell.osdu.types import Record
from onewell.records.head import Head
from onewell.records.metadata import MAPPED
from onewell.records.repository import RecordDraft
from onewell.sources.row_index import index_rows
from onewell.storage import keys
from onewell.storage.context import Context
from onewell.storage.messages import IDS_PER_MESSAGE
from onewell.wells.row_ids import RAW_KIND

type _Check = Callable[[PartitionServices, Sequence[str]], None]


class PartitionChecks:
    """Adds one partition's faults to `faults` and, with `mend`, repairs them."""

    def __init__(
        self, installation: Installation, partition: str, faults: Faults, on_progress: OnProgress, mend: bool
    ) -> None:
        self._installation, self._faults, self._on_progress, self._mend = installation, faults, on_progress, mend
        self._context = Context(installation.backend, partition)
        self._services = installation.services(self._context)

    def run(self, orphaned_entries: list[str]) -> None:
        """Run every check, in the order of dependence. `orphaned_entries` are ids with a match entry and no record."""

        def contributors() -> Iterator[str]:
            return chain(self._record_ids(lambda kind: kind.is_mastered), orphaned_entries)

        self._in_batches(self._record_ids(lambda kind: kind.is_golden), self._check_memberships)
        self._check_decisions(self._services.mastering_stores.decisions.active())
        self._in_batches(contributors(), self._check_decision_copies)
        self._in_batches(self._record_ids(lambda kind: str(kind) == RAW_KIND), self._check_rows)
        self._in_batches(self._record_ids(lambda kind: kind.source == "wks"), self._check_orphans)
        self._in_batches(self._record_ids(is_transformed), self._check_wks_records)
        self._in_batches(self._sort_keys(keys.CASES), self._check_listed_cases)
        self._in_batches(contributors(), self._check_entries)
        self._in_batches(
            self._sort_by_master(contributors()),
            lambda services, ids: self._check_masters(services, DirtySet(set(ids))),
        )
        self._in_batches(
            self._sort_keys(keys.TOO_COMMON_BUCKETS),
            lambda services, ids: self._check_masters(services, DirtySet(buckets=set(ids))),
        )
        self._in_batches(self._record_ids(lambda kind: kind.is_golden), self._check_unclaimed_masters)

    def _in_batches(self, ids: Iterable[str], check: _Check) -> None:
        for some in batched(ids, IDS_PER_MESSAGE):
            check(self._installation.services(replace(self._context, is_worker=True)), some)
            self._on_progress("Checking", len(some))

    def _record_ids(self, wanted: Callable[[Kind], bool]) -> Iterator[str]:
        kind_index = self._services.records.kind_index
        return kind_index.ids(kind for kind in kind_index.kinds() if wanted(parse_kind(kind)))

    def _sort_by_master(self, ids: Iterable[str]) -> Iterator[str]:
        """Sort ids by golden record, so that each is merged in one batch, and not once for each contributor."""
        stored = self._services.match_index
        with ExternalSorter() as sorter:
            for some in batched(ids, IDS_PER_MESSAGE):
                entries = stored.get(some)
                for id in some:
                    sorter.add((id in entries and entries[id].master) or "", id)
            yield from (id for _, id in sorter)

    def _sort_keys(self, name: str) -> Iterator[str]:
        return (part for part, _ in self._context.documents.parts(name))

    def _audit(self, services: PartitionServices) -> Audit:
        return Audit(services.mastering_stores, mend=self._mend)

    def _should_mend(self, fault: Fault, subjects: Iterable[str]) -> bool:
        """Count the faults, and tell whether there is something to mend now."""
        return self._faults.add(fault, subjects) and self._mend

    def _check_memberships(self, services: PartitionServices, ids: Sequence[str]) -> None:
        self._faults.add(Fault.entry, self._audit(services).lost_entries(ids))

    def _check_decision_copies(self, services: PartitionServices, ids: Sequence[str]) -> None:
        copies = services.mastering_stores.decisions.about(ids).values()
        self._check_decisions({each["id"]: each for _, active in copies for each in active}.values())

    def _check_decisions(self, found: Iterable[Decision]) -> None:
        decisions = self._services.mastering_stores.decisions
        for each in found:
            if not decisions.is_consistent(each) and self._should_mend(Fault.decision, [each["id"]]):
                decisions.repair(each)

    def _check_rows(self, services: PartitionServices, ids: Sequence[str]) -> None:
        def rebuild(context: Context) -> None:
            (row_store := self._installation.services(context).row_store()).rework(ids)
            index_rows(context, ((row["DATASOURCE"], id) for id, row, _ in row_store.live_rows(ids)))

        self._check_by_dry_run(Fault.row, services.context, rebuild)

    def _check_wks_records(self, services: PartitionServices, ids: Sequence[str]) -> None:
        self._check_by_dry_run(
            Fault.wks, services.context, lambda context: self._installation.services(context).transformer.run(ids)
        )

    def _check_by_dry_run(self, fault: Fault, context: Context, work: Callable[[Context], object]) -> None:
        """Count each record that `work` would write as a fault, or else each missing key that it would index."""
        dry_run = DryRun(context.backend)
        work(replace(context, backend=dry_run.backend))
        if self._should_mend(fault, (name.partition(keys.RECORD)[2] for name, _ in dry_run.written)):
            work(context)
        elif not dry_run.written:
            missing = self._installation.table.missing(dry_run.indexed)
            if self._should_mend(Fault.index, map(" ".join, missing)):
                context.backend.store.index(missing)

    def _check_orphans(self, services: PartitionServices, ids: Sequence[str]) -> None:
        """Find the WKS records whose raw record, or that version of it, is not stored."""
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

        def backdate(id: str, head: Head | None) -> RecordDraft | None:
            """Point a WKS record at version 0 of its raw record.

            The transformation leaves alone what seems to come from a later version than it has read.
            """
            if not head:
                return None
            older: Record = {**head.record, "ancestry": {"parents": [f"{orphans[id]}:0"]}}
            return RecordDraft(older, head.metadata, head.deleted, "in place")

        if self._should_mend(Fault.orphan, orphans):
            services.records.update(orphans, backdate)
            services.transformer.run(sorted(set(orphans.values())))

    def _check_listed_cases(self, services: PartitionServices, ids: Sequence[str]) -> None:
        self._faults.add(Fault.case, self._audit(services).cases(ids, listed=True))

    def _check_entries(self, services: PartitionServices, ids: Sequence[str]) -> None:
        audit = self._audit(services)
        self._faults.add(Fault.entry, audit.entries(ids))
        self._faults.add(Fault.case, audit.cases(ids, listed=False))

    def _check_unclaimed_masters(self, services: PartitionServices, ids: Sequence[str]) -> None:
        if unclaimed := self._audit(services).unclaimed(ids):
            self._check_masters(services, DirtySet(masters=unclaimed))

    def _check_masters(self, services: PartitionServices, dirty: DirtySet) -> None:
        touched = self._audit(services).masters(dirty)
        if self._should_mend(Fault.master, sorted(touched.masters or touched.records or touched.buckets)):
            services.mastering.mend(dirty)

"""Plans the writes that turn a subgraph's stored masters and memberships into those that grouping asks for."""

import secrets
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from itertools import batched

from onewell.mastering.cases import delete_case, delete_too_common_marker, put_case, put_too_common_marker
from onewell.mastering.checkpoint import DirtySet
from onewell.mastering.indexer import ContributorCache
from onewell.mastering.match_entry import OpenCase
from onewell.mastering.match_index import put_entry
from onewell.mastering.stores import MasteringStores
from onewell.mastering.subgraph import Subgraph
from onewell.matching.grouping import Grouping
from onewell.matching.master_ids import Claim, assign_master_ids
from onewell.merging.golden_record import build_master
from onewell.osdu.records import parent_ids
from onewell.osdu.types import Record, RecordContent
from onewell.records.head import Head
from onewell.records.metadata import MasterMetadata
from onewell.records.repository import RecordDraft, WritePlan, differs, soft_deleted
from onewell.storage import keys
from onewell.storage.documents import Change
from onewell.storage.ports import MAX_TRANSACTION_ITEMS

CASES = keys.CASES

_VERSIONED_FIELDS = ("kind", "data", "meta", "tags", "acl", "legal")


@dataclass
class Differences:
    """The writes that a subgraph needs, and what must be checked again after them."""

    changes: list[Change] = field(default_factory=list)
    plans: list[WritePlan] = field(default_factory=list)
    touched: DirtySet = field(default_factory=DirtySet)
    stale: set[str] = field(default_factory=set)
    """Records that have changed since they were indexed. The other fields mean nothing while there are some."""


class Reconciler:
    """Compares one subgraph with its grouping. It writes nothing, and is used once."""

    def __init__(self, stores: MasteringStores, contributors: ContributorCache, subgraph: Subgraph) -> None:
        self._partition = stores.context.partition
        self._records = stores.records
        self._contributors, self._book, self._subgraph = contributors, subgraph.book, subgraph
        self._now = time.time_ns() // 1000
        self._result = Differences()
        self._moving: set[str] = set()

    def compare(self, grouping: Grouping, *, rebuild: bool) -> Differences:
        """Plan the writes. With `rebuild`, merge even the masters whose metadata says that they are up to date."""
        subgraph = self._subgraph
        groups = grouping.groups
        founded = defaultdict(int, {id: head.master.founded for id, head in subgraph.masters.items()})
        kept = assign_master_ids([[claim for id in group if (claim := self._claim(id))] for group in groups], founded)
        wanted = {id or self._new_id(group[0]): group for id, group in zip(kept, groups, strict=True)}
        metadata_by_id = {id: self._metadata(id, group) for id, group in wanted.items()}
        outdated = {
            id
            for id in wanted
            if rebuild or not (head := subgraph.masters.get(id)) or head.deleted or head.metadata != metadata_by_id[id]
        }

        revisions = {id: subgraph.entries[id].record_revision for master in outdated for id in wanted[master]}
        heads = self._contributors.get(revisions)
        self._result.stale = {id for id in revisions if id not in heads or heads[id].revision != revisions[id]}
        if self._result.stale:
            return self._result

        for id, group in wanted.items():
            draft = (
                self._draft(id, [heads[each].record for each in group], metadata_by_id[id]) if id in outdated else None
            )
            self._write_master(id, draft, [each for each in group if subgraph.entries[each].master != id])
        self._retire({each: id for id, group in wanted.items() for each in group}, wanted)
        self._update_cases(grouping)
        self._update_too_common_markers()
        return self._result

    def _claim(self, id: str) -> Claim | None:
        """Return a record's claim to the id of its master, or of the deleted master that it was last in."""
        entry = self._subgraph.entries[id]
        master = self._subgraph.masters.get(entry.master or entry.former_master or "")
        # A master that has been lost keeps its id too.
        if entry.master and (not master or master.master.namespace == entry.namespace):
            return Claim(entry.master, entry.since)
        if not master or master.master.namespace != entry.namespace:
            return None
        unused = master.deleted and not master.master.successor
        return Claim(master.record["id"], entry.since, current=False) if unused else None

    def _new_id(self, member: str) -> str:
        entity = self._subgraph.entries[member].family.split(":")[2]
        return f"{self._partition}:{entity}:wke-{secrets.token_hex(16)}"

    def _metadata(self, id: str, group: list[str]) -> MasterMetadata:
        """Describe all that a master is built from. While that stays the same, so does the master."""
        entries, head = self._subgraph.entries, self._subgraph.masters.get(id)
        first = entries[group[0]]
        return MasterMetadata(
            namespace=first.namespace,
            founded=head.master.founded if head else self._now,
            merge_stamp=self._book.family(first.family).merge_stamp,
            members={each: [entries[each].record_revision, entries[each].decisions_revision] for each in group},
            has_own_words=any(entries[each].overrides() for each in group),
        )

    def _draft(self, id: str, contributors: list[Record], metadata: MasterMetadata) -> RecordDraft:
        rules = self._book.family(self._subgraph.entries[contributors[0]["id"]].family)
        overrides = [override for each in metadata.members for override in self._subgraph.entries[each].overrides()]
        record = build_master(id, contributors, rules.merging, self._partition, overrides)
        head = self._subgraph.masters.get(id)
        same = (
            head is not None
            and not head.deleted
            and set(parent_ids(head.record)) == set(parent_ids(record))
            and not differs(head.record, record, _VERSIONED_FIELDS)
            and not _may_change_a_view(head, record, metadata, contributors)
        )
        # A contributor's new version that changes no value moves the ancestry on, and makes no version.
        return RecordDraft(record, metadata, versioning="in place" if same else "always")

    def _write_master(self, id: str, draft: RecordDraft | None, joining: list[str]) -> None:
        entries = self._subgraph.entries
        self._moving.update(joining)
        moves = [put_entry(each, entries[each].moved_to(id, self._now)) for each in joining]
        if draft and (plan := self._plan(self._subgraph.masters.get(id), draft)):
            # Moves that do not fit beside their master wait for the next round, when it is known to be there.
            self._result.changes.append(Change([*plan.puts, *moves][:MAX_TRANSACTION_ITEMS]))
        elif moves:
            self._result.changes += [Change(some) for some in batched(moves, MAX_TRANSACTION_ITEMS)]
        else:
            return
        left = [master for each in joining if (master := entries[each].master)]
        self._result.touched.add(records=joining, masters=[id, *left])

    def _retire(self, master_of: dict[str, str], wanted: dict[str, list[str]]) -> None:
        """Delete the masters that no group keeps, and take the records that are in no group out of theirs."""
        for id, head in self._subgraph.masters.items():
            if id not in wanted and not head.deleted:
                successors = Counter(master_of[each] for each in sorted(head.master.members) if each in master_of)
                successor = max(successors, key=successors.__getitem__, default=None)
                if plan := self._plan(head, soft_deleted(head, replace(head.master, successor=successor))):
                    self._result.changes.append(Change(plan.puts))
        for id, entry in self._subgraph.entries.items():
            if entry.master and id not in master_of:
                self._result.changes.append(Change([put_entry(id, entry.moved_to(None, entry.since))]))
                self._moving.add(id)
                self._result.touched.add(records=[id], masters=[entry.master])

    def _plan(self, head: Head | None, draft: RecordDraft) -> WritePlan | None:
        if plan := self._records.plan(head, draft):
            self._result.plans.append(plan)
            members = [*plan.saved.head.master.members, *(head.master.members if head else ())]
            self._result.touched.add(records=members, masters=[draft.record["id"]])
        return plan

    def _update_cases(self, grouping: Grouping) -> None:
        """Open, change and close cases. An entry is written once a round, so a moving record's waits for the next."""
        for id, entry in self._subgraph.entries.items():
            case = grouping.cases.get(id)
            wanted = OpenCase(case.reason, case.candidates) if case else None
            if entry.case != wanted and id not in self._moving:
                listed = put_case(id, entry.family, wanted) if wanted else delete_case(id)
                self._result.changes.append(Change([put_entry(id, entry._replace(case=wanted)), listed]))
                self._result.touched.add(records=[id])

    def _update_too_common_markers(self) -> None:
        for bucket, members in self._subgraph.newly_common.items():
            self._result.changes.append(
                Change([put_too_common_marker(bucket, self._subgraph.entries[members[0]].family)])
            )
            self._result.touched.add(records=members, buckets=[bucket])
        for bucket in self._subgraph.no_longer_common:
            self._result.changes.append(Change([delete_too_common_marker(bucket)]))
            self._result.touched.add(buckets=[bucket])


def _may_change_a_view(head: Head, record: RecordContent, metadata: MasterMetadata, contributors: list[Record]) -> bool:
    """Say whether a change that leaves a master's values alone could show to a caller who reads only a part of it."""
    if all(each["acl"] == contributors[0]["acl"] for each in contributors):
        return False
    has_overrides = metadata.has_own_words or head.master.has_own_words
    return (
        head.record["ancestry"] != record["ancestry"]
        or head.master.merge_stamp != metadata.merge_stamp
        or (has_overrides and head.master.members != metadata.members)
    )

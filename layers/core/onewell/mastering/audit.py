"""Finds and repairs the damage that no worker would notice, since a worker trusts what it has stored."""

from collections.abc import Iterable, Sequence

from onewell.mastering.cases import delete_case, read_case
from onewell.mastering.checkpoint import Checkpoint, DirtySet
from onewell.mastering.indexer import ContributorCache, Indexer
from onewell.mastering.match_entry import MatchEntry
from onewell.mastering.match_index import put_entry
from onewell.mastering.reconciler import Reconciler
from onewell.mastering.stores import MasteringStores
from onewell.mastering.subgraph import SubgraphReader
from onewell.storage.documents import Change


class Audit:
    """Checks mastering's stored data. Each check returns the ids of what is wrong, and can repair it."""

    def __init__(self, stores: MasteringStores, *, mend: bool) -> None:
        self._stores, self._book, self._repair = stores, stores.rules.current(), mend
        self._documents, self._records, self._entries = stores.context.documents, stores.records, stores.match_index

    def lost_entries(self, master_ids: Iterable[str]) -> list[str]:
        """Find the contributors of these masters that have no match entry.

        A repair gives each its membership back, so that its master keeps its id. Indexing then adds the rest.
        """
        members = {
            member: MatchEntry(master=id, since=head.master.founded, namespace=head.master.namespace)
            for id, head in self._records.heads(master_ids).items()
            if not head.deleted
            for member in head.master.members
        }
        lost = sorted(members.keys() - self._entries.get(members).keys())
        if self._repair:
            self._documents.commit([Change([put_entry(id, members[id])]) for id in lost])
        return lost

    def entries(self, ids: Sequence[str]) -> list[str]:
        """Find the records whose match entry is not what indexing would make now."""
        checkpoint = Checkpoint(self._documents, ids)
        indexer = Indexer(self._stores, ContributorCache(self._records), checkpoint)
        outdated = list(indexer.outdated(ids, self._book))
        if self._repair:
            indexer.refresh(outdated, self._book)
            checkpoint.delete()  # Every master is checked afterwards.
        return outdated

    def cases(self, ids: Sequence[str], *, listed: bool) -> list[str]:
        """Find the records whose entry and listed case disagree. A repair drops the case, for mastering to open again.

        `listed` says that the ids are from the list of cases.
        """
        entries = self._entries.get(ids)
        wrong = [
            id for id in ids if (listed or (id in entries and entries[id].case)) and self._case_differs(id, entries)
        ]
        for id in wrong if self._repair else ():
            cleared = [put_entry(id, entries[id]._replace(case=None))] if id in entries else []
            self._documents.put(delete_case(id), *cleared)
        return wrong

    def _case_differs(self, id: str, entries: dict[str, MatchEntry]) -> bool:
        return entries.get(id, MatchEntry()).case != read_case(self._documents, id)

    def masters(self, dirty: DirtySet) -> DirtySet:
        """Return what mastering would change, without repairing it. If entries are out of date, return only those."""
        subgraph = SubgraphReader(self._stores, self._book).read(dirty)
        if subgraph.stale:
            return DirtySet(subgraph.stale)
        differences = Reconciler(self._stores, ContributorCache(self._records), subgraph).compare(
            subgraph.grouping, rebuild=True
        )
        return DirtySet(differences.stale) if differences.stale else differences.touched

    def unclaimed(self, master_ids: Iterable[str]) -> set[str]:
        """Find the live masters that no contributor's entry names, without repairing them."""
        heads = {id: head for id, head in self._records.heads(master_ids).items() if not head.deleted}
        entries = self._entries.get(member for head in heads.values() for member in head.master.members)
        return heads.keys() - {entry.master or "" for entry in entries.values() if entry.is_matchable}

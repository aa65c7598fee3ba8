"""Finds, and mends, the damage that no worker would notice, since a worker trusts what it has stored."""

from collections.abc import Iterable, Sequence

from onewell.mastering.checkpoint import Checkpoint, DirtySet
from onewell.mastering.indexer import ContributorCache, Indexer
from onewell.mastering.match_entry import MatchEntry
from onewell.mastering.match_index import put_entry
from onewell.mastering.reconciler import CASES, Reconciler
from onewell.mastering.stores import MasteringStores
from onewell.mastering.subgraph import SubgraphReader
from onewell.storage.documents import Change, Put


class Audit:
    """Each check returns the ids of what is wrong and, with `mend`, puts it right."""

    def __init__(self, stores: MasteringStores, *, mend: bool) -> None:
        self._stores, self._book, self._mend = stores, stores.rules.current(), mend
        self._documents, self._records, self._entries = stores.context.documents, stores.records, stores.match_index

    def lost_entries(self, master_ids: Iterable[str]) -> list[str]:
        """A contributor gets its membership back, and so its master keeps its id. Indexing then adds the rest."""
        members = {
            member: MatchEntry(master=id, since=head.master.founded, namespace=head.master.namespace)
            for id, head in self._records.heads(master_ids).items()
            if not head.deleted
            for member in head.master.members
        }
        lost = sorted(members.keys() - self._entries.get(members).keys())
        if self._mend:
            self._documents.commit([Change([put_entry(id, members[id])]) for id in lost])
        return lost

    def entries(self, ids: Sequence[str]) -> list[str]:
        checkpoint = Checkpoint(self._documents, ids)
        indexer = Indexer(self._stores, ContributorCache(self._records), checkpoint)
        outdated = list(indexer.outdated(ids, self._book))
        if self._mend:
            indexer.refresh(outdated, self._book)
            checkpoint.finish()  # Every master is checked afterwards.
        return outdated

    def cases(self, ids: Sequence[str], *, listed: bool) -> list[str]:
        """`listed`: the ids are from the list of cases. A wrong one is dropped, for mastering to open again."""
        entries = self._entries.get(ids)
        wrong = [id for id in ids if (listed or (id in entries and entries[id].case)) and self._differs(id, entries)]
        for id in wrong if self._mend else ():
            cleared = [put_entry(id, entries[id]._replace(case=()))] if id in entries else []
            self._documents.put(Put(CASES, id, None), *cleared)
        return wrong

    def _differs(self, id: str, entries: dict[str, MatchEntry]) -> bool:
        entry, stored = entries.get(id, MatchEntry()), self._documents.get(CASES, id)
        return list(entry.case) != ([stored.value["reason"], stored.value["candidates"]] if stored else [])

    def masters(self, dirty: DirtySet) -> DirtySet:
        """What mastering would touch. While an entry is out of date, only that is named."""
        subgraph = SubgraphReader(self._stores, self._book).read(dirty)
        if subgraph.stale:
            return DirtySet(subgraph.stale)
        differences = Reconciler(self._stores, ContributorCache(self._records), subgraph).compare(
            subgraph.group(), rebuild=True
        )
        return DirtySet(differences.stale) if differences.stale else differences.touched

    def unclaimed(self, master_ids: Iterable[str]) -> set[str]:
        """The live masters that none of their contributors leads to."""
        heads = {id: head for id, head in self._records.heads(master_ids).items() if not head.deleted}
        entries = self._entries.get(member for head in heads.values() for member in head.master.members)
        return heads.keys() - {entry.master or "" for entry in entries.values() if entry.takes_part}

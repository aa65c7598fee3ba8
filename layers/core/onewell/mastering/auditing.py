"""Finds, and mends, the damage that no worker would notice, since a worker trusts what it has stored."""

from collections.abc import Iterable, Sequence

from onewell.context import Context
from onewell.documents import Change, Put
from onewell.mastering.area import AreaReader
from onewell.mastering.entries import Entries, Entry, put_entry
from onewell.mastering.indexing import Contributors, Indexer
from onewell.mastering.reconciling import CASES, Reconciler
from onewell.mastering.rulebook import RuleBook
from onewell.mastering.todo import Leads, ToDo
from onewell.records.repository import Repository


class Audit:
    """Each check returns the ids of what is wrong and, with `mend`, puts it right."""

    def __init__(self, context: Context, book: RuleBook, *, mend: bool) -> None:
        self._context, self._documents, self._book, self._mend = context, context.documents, book, mend
        self._records, self._entries = Repository(context), Entries(context.documents, context.partition)

    def lost_entries(self, master_ids: Iterable[str]) -> list[str]:
        """A contributor gets its membership back, and so its master keeps its id. Indexing then adds the rest."""
        members = {
            member: Entry(master=id, since=head.note["founded"], realm=head.note["realm"])
            for id, head in self._records.heads(master_ids).items()
            if not head.deleted
            for member in head.note.get("members", ())
        }
        lost = sorted(members.keys() - self._entries.get(members).keys())
        if self._mend:
            self._documents.commit([Change([put_entry(id, members[id])]) for id in lost])
        return lost

    def entries(self, ids: Sequence[str]) -> list[str]:
        todo = ToDo(self._documents, ids)
        indexer = Indexer(self._context, Contributors(self._records), todo)
        outdated = list(indexer.outdated(ids, self._book))
        if self._mend:
            indexer.refresh(outdated, self._book)
            todo.finish()  # Every master is checked afterwards.
        return outdated

    def cases(self, ids: Sequence[str], *, listed: bool) -> list[str]:
        """`listed`: the ids are from the list of cases. A wrong one is dropped, for mastering to open again."""
        entries = self._entries.get(ids)
        wrong = [id for id in ids if (listed or (id in entries and entries[id].case)) and self._differs(id, entries)]
        for id in wrong if self._mend else ():
            cleared = [put_entry(id, entries[id]._replace(case=()))] if id in entries else []
            self._documents.put(Put(CASES, id, None), *cleared)
        return wrong

    def _differs(self, id: str, entries: dict[str, Entry]) -> bool:
        entry, stored = entries.get(id, Entry()), self._documents.get(CASES, id)
        return list(entry.case) != ([stored.value["reason"], stored.value["candidates"]] if stored else [])

    def masters(self, leads: Leads) -> Leads:
        """What mastering would touch. While an entry is out of date, only that is named."""
        area = AreaReader(self._context, self._book).read(leads)
        if area.stale:
            return Leads(area.stale)
        differences = Reconciler(self._context, Contributors(self._records), area).compare(area.group(), rebuild=True)
        return Leads(differences.stale) if differences.stale else differences.touched

    def unclaimed(self, master_ids: Iterable[str]) -> set[str]:
        """The live masters that none of their contributors leads to."""
        heads = {id: head for id, head in self._records.heads(master_ids).items() if not head.deleted}
        entries = self._entries.get(member for head in heads.values() for member in head.note.get("members", ()))
        return heads.keys() - {entry.master or "" for entry in entries.values() if entry.takes_part}

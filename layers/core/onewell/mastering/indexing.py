"""Brings records' index entries up to date with the records, the rules and the masters that they refer to."""

from collections.abc import Collection, Iterable

from onewell.context import Context, attempts
from onewell.documents import Change
from onewell.errors import Invalid, NotFound
from onewell.mastering.entries import BUCKET, FOLLOWERS, Entries, Entry, put_entry
from onewell.mastering.rulebook import RuleBook
from onewell.mastering.todo import ToDo
from onewell.ports import MAX_TRANSACTION_ITEMS
from onewell.records.model import is_id, referenced_ids
from onewell.records.repository import Head, Repository
from onewell.values import T, canonical


class Contributors:
    """WKS records, read once for a whole message unless an entry shows that there is a later write."""

    def __init__(self, records: Repository) -> None:
        self._records = records
        self._heads: dict[str, Head] = {}

    def at_least(self, revisions: dict[str, int]) -> dict[str, Head]:
        behind = [
            id for id, revision in revisions.items() if id not in self._heads or self._heads[id].revision < revision
        ]
        if behind:
            self._heads.update(self._records.heads(behind))
        return {id: self._heads[id] for id in revisions if id in self._heads}


class Indexer:
    def __init__(self, context: Context, contributors: Contributors, todo: ToDo) -> None:
        self._documents, self._partition = context.documents, context.partition
        self._entries = Entries(context.documents, context.partition)
        self._contributors, self._todo = contributors, todo

    def refresh(self, ids: Collection[str], book: RuleBook) -> None:
        for _ in attempts("indexing records"):
            if not ids:
                return
            stored = self._entries.get(ids)
            old = {id: stored.get(id) or Entry() for id in ids}
            heads = self._contributors.at_least({id: entry.record_revision for id, entry in old.items()})
            new = self._describe(heads, old, book)
            ids = self._write({id: (old[id], entry) for id, entry in new.items() if _differs(old[id], entry)})

    def _describe(self, heads: dict[str, Head], old: dict[str, Entry], book: RuleBook) -> dict[str, Entry]:
        families = {
            id: rules for id, head in heads.items() if not head.deleted and (rules := book.for_record(head.record))
        }
        references = {id: rules.references(heads[id].record) for id, rules in families.items() if rules.following}
        masters = self._entries.masters_of({each for found in references.values() for each in found})
        entries = {}
        for id, head in heads.items():
            # A deleted record gets an entry too, which stops a slower worker from indexing it as live.
            known = (*old[id][:4], head.revision)
            if not (rules := families.get(id)):
                entries[id] = Entry(*known)
                continue
            placed = (
                *known,
                rules.realm(head.record),
                rules.match_stamp,
                {each: masters.get(each) for each in references.get(id, ())},
            )
            try:
                _, source, own, values, buckets, seeks = rules.profile(head.record, masters)
                entries[id] = Entry(*placed, (), source, own.name, values, buckets, seeks)
            except (Invalid, NotFound) as error:
                entries[id] = Entry(*placed, (error.status, str(error)))
        return entries

    def _write(self, changed: dict[str, tuple[Entry, Entry]]) -> list[str]:
        """Returns the ids whose entry another worker changed first."""
        pairs = changed.values()
        self._todo.note(
            records=[id for id, (old, _) in changed.items() if old.revision],
            buckets=[
                each for old, new in pairs for each in (*_less(old.buckets, new.buckets), *_less(old.seeks, new.seeks))
            ],
        )
        # Keys go in before the entry, and out with it, so the index never lacks one that an entry has.
        self._documents.index(
            key for id, (old, new) in changed.items() for key in _less(self._keys(id, new), self._keys(id, old))
        )
        changes = [
            Change(
                [put_entry(id, new)],
                _less(self._keys(id, old), self._keys(id, new))[: MAX_TRANSACTION_ITEMS - 1] if old.revision else (),
            )
            for id, (old, new) in changed.items()
        ]
        return [id for id, written in zip(changed, self._documents.commit(changes), strict=True) if not written]

    def _keys(self, id: str, entry: Entry) -> list[tuple[str, str]]:
        followed = {each for reference in entry.follows for each in referenced_ids(reference) if not each.endswith(":")}
        return [
            *((BUCKET + bucket, id) for bucket in entry.buckets),
            *((FOLLOWERS + each, id) for each in sorted(followed) if is_id(each, self._partition)),
        ]


def _less(these: Iterable[T], those: Iterable[T]) -> list[T]:
    excluded = set(those)
    return [each for each in these if each not in excluded]


def _differs(old: Entry, new: Entry) -> bool:
    return old.record_revision != new.record_revision or canonical(tuple(old)) != canonical(tuple(new))

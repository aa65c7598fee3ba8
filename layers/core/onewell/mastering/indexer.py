"""Brings records' index entries up to date with the records, the rules and the masters that they refer to."""

from collections.abc import Collection, Iterable

from onewell.core.json import canonical_json
from onewell.core.retry import attempts
from onewell.mastering.checkpoint import Checkpoint
from onewell.mastering.match_entry import MatchEntry
from onewell.mastering.match_index import put_entry
from onewell.mastering.stores import MasteringStores
from onewell.matching.rulebook import RuleBook
from onewell.records.head import Head
from onewell.records.repository import Repository
from onewell.storage.documents import Change
from onewell.storage.ports import MAX_TRANSACTION_ITEMS


class ContributorCache:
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
    def __init__(self, stores: MasteringStores, contributors: ContributorCache, checkpoint: Checkpoint) -> None:
        self._documents, self._decisions, self._entries = stores.context.documents, stores.decisions, stores.match_index
        self._contributors, self._checkpoint = contributors, checkpoint

    def refresh(self, ids: Collection[str], book: RuleBook) -> None:
        for _ in attempts("indexing records"):
            if not ids:
                return
            ids = self._write(self.outdated(ids, book))

    def outdated(self, ids: Collection[str], book: RuleBook) -> dict[str, tuple[MatchEntry, MatchEntry]]:
        """The entries that must change, each as it is and as it should be."""
        stored = self._entries.get(ids)
        old = {id: stored.get(id) or MatchEntry() for id in ids}
        heads = self._contributors.at_least({id: entry.made_from[0] for id, entry in old.items()})
        lost = {id: entry.indexed((0, 0), None, None, {}, ()) for id, entry in stored.items() if id not in heads}
        new = self._describe(heads, old, book) | lost
        return {id: (old[id], entry) for id, entry in new.items() if _differs(old[id], entry)}

    def _describe(self, heads: dict[str, Head], old: dict[str, MatchEntry], book: RuleBook) -> dict[str, MatchEntry]:
        """A deleted record gets an entry too, which stops a slower worker from indexing it as live."""
        families = {id: None if head.deleted else book.for_record(head.record) for id, head in heads.items()}
        references = {each for id, rules in families.items() if rules for each in rules.references(heads[id].record)}
        masters, decided = self._entries.masters_of(references), self._decisions.about(heads)
        entries = {}
        for id, head in heads.items():
            revision, decisions = decided.get(id) or (0, ())
            entries[id] = old[id].indexed((head.revision, revision), head.record, families[id], masters, decisions)
        return entries

    def _write(self, changed: dict[str, tuple[MatchEntry, MatchEntry]]) -> list[str]:
        """Returns the ids whose entry another worker changed first."""
        earlier = {id: pair for id, pair in changed.items() if pair[0].revision}
        left = [bucket for old, new in earlier.values() for bucket in _left(old, new)]
        self._checkpoint.note([*earlier, *(id for old, _ in earlier.values() for id in old.peers)], buckets=left)
        keys = {id: [self._entries.index_keys(id, entry) for entry in pair] for id, pair in changed.items()}
        # Keys go in before the entry, and out with it, so the index never lacks one that an entry has.
        self._documents.index(key for old, new in keys.values() for key in _less(new, old))
        changes = [
            Change([put_entry(id, new)], _less(*keys[id])[: MAX_TRANSACTION_ITEMS - 1], redone=True)
            for id, (_, new) in changed.items()
        ]
        return [id for id, written in zip(changed, self._documents.commit(changes), strict=True) if not written]


def _left(old: MatchEntry, new: MatchEntry) -> list[str]:
    """The buckets that hold records with which this one may have lost a link."""
    compared = ("namespace", "stamp", "source", "rules", "values", "decisions")
    if all(canonical_json(getattr(old, name)) == canonical_json(getattr(new, name)) for name in compared):
        return []
    return [*old.buckets, *old.candidate_buckets]


def _less[T](these: Iterable[T], those: Iterable[T]) -> list[T]:
    excluded = set(those)
    return [each for each in these if each not in excluded]


def _differs(old: MatchEntry, new: MatchEntry) -> bool:
    return not old.revision or canonical_json(tuple(old)) != canonical_json(tuple(new))

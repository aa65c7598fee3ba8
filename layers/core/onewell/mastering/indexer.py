"""Brings records' match entries up to date with the records, the rules and the masters that they refer to."""

from collections.abc import Collection, Iterable

from onewell.core.json import canonical_json
from onewell.core.retry import attempts
from onewell.mastering.checkpoint import Checkpoint, DirtySet
from onewell.mastering.decisions import NO_DECISIONS
from onewell.mastering.match_entry import MatchEntry, encode_entry
from onewell.mastering.match_index import put_entry
from onewell.mastering.stores import MasteringStores
from onewell.matching.rulebook import RuleBook
from onewell.records.head import Head
from onewell.records.repository import Repository
from onewell.storage.documents import Change
from onewell.storage.ports import MAX_TRANSACTION_ITEMS


class ContributorCache:
    """Reads each WKS record once for a whole message, unless an entry shows that there is a later write."""

    def __init__(self, records: Repository) -> None:
        self._records = records
        self._heads: dict[str, Head] = {}

    def get(self, revisions: dict[str, int]) -> dict[str, Head]:
        """Return the heads of records, reading again those that are cached at less than the given revision."""
        behind = [
            id for id, revision in revisions.items() if id not in self._heads or self._heads[id].revision < revision
        ]
        if behind:
            self._heads.update(self._records.heads(behind))
        return {id: self._heads[id] for id in revisions if id in self._heads}


class Indexer:
    """Writes match entries and their index keys."""

    def __init__(self, stores: MasteringStores, contributors: ContributorCache, checkpoint: Checkpoint) -> None:
        self._documents, self._decisions, self._entries = stores.context.documents, stores.decisions, stores.match_index
        self._contributors, self._checkpoint = contributors, checkpoint

    def refresh(self, ids: Collection[str], book: RuleBook) -> None:
        """Write the entries that are out of date, trying again after a conflict."""
        for _ in attempts("indexing records"):
            if not ids:
                return
            ids = self._write(self.outdated(ids, book))

    def outdated(self, ids: Collection[str], book: RuleBook) -> dict[str, tuple[MatchEntry, MatchEntry]]:
        """Return the entries that must change, each as it is and as it should be."""
        stored = self._entries.get(ids)
        old = {id: stored.get(id) or MatchEntry() for id in ids}
        heads = self._contributors.get({id: entry.record_revision for id, entry in old.items()})
        lost = {id: entry.reindexed(None, None, {}, ()) for id, entry in stored.items() if id not in heads}
        new = self._build_entries(heads, old, book) | lost
        return {id: (old[id], entry) for id, entry in new.items() if _differs(old[id], entry)}

    def _build_entries(
        self, heads: dict[str, Head], old: dict[str, MatchEntry], book: RuleBook
    ) -> dict[str, MatchEntry]:
        """Make each record's entry. A deleted one gets one too, so that a slower worker cannot index it as live."""
        families = {id: None if head.deleted else book.for_record(head.record) for id, head in heads.items()}
        references = {each for id, rules in families.items() if rules for each in rules.references(heads[id].record)}
        masters, decided = self._entries.masters_of(references), self._decisions.about(heads)
        entries = {}
        for id, head in heads.items():
            revision, decisions = decided.get(id, NO_DECISIONS)
            entries[id] = old[id].reindexed(
                head.record,
                families[id],
                masters,
                decisions,
                record_revision=head.revision,
                decisions_revision=revision,
            )
        return entries

    def _write(self, changed: dict[str, tuple[MatchEntry, MatchEntry]]) -> list[str]:
        """Store entries, and return the ids of those that another worker changed first."""
        earlier = {id: pair for id, pair in changed.items() if pair[0].revision}
        buckets = {bucket for old, new in earlier.values() for bucket in _affected_buckets(old, new)}
        records = {*earlier, *(id for old, _ in earlier.values() for id in old.declared_same)}
        self._checkpoint.save(DirtySet(records=records, buckets=buckets))
        keys = {id: [self._entries.index_keys(id, entry) for entry in pair] for id, pair in changed.items()}
        # Keys go in before the entry, and out with it, so the index never lacks one that an entry has.
        self._documents.index(key for old, new in keys.values() for key in _difference(new, old))
        changes = [
            Change([put_entry(id, new)], _difference(*keys[id])[: MAX_TRANSACTION_ITEMS - 1], redone=True)
            for id, (_, new) in changed.items()
        ]
        return [id for id, written in zip(changed, self._documents.commit(changes), strict=True) if not written]


def _affected_buckets(old: MatchEntry, new: MatchEntry) -> list[str]:
    """List the buckets that hold records with which this one may have lost a link."""
    compared = ("namespace", "stamp", "source", "rules", "values", "decisions")
    if all(canonical_json(getattr(old, name)) == canonical_json(getattr(new, name)) for name in compared):
        return []
    return [*old.buckets, *old.candidate_buckets]


def _difference[T](these: Iterable[T], those: Iterable[T]) -> list[T]:
    excluded = set(those)
    return [each for each in these if each not in excluded]


def _differs(old: MatchEntry, new: MatchEntry) -> bool:
    return not old.revision or canonical_json(encode_entry(old)) != canonical_json(encode_entry(new))

"""Brings the masters that some WKS records can affect up to date. Any number of workers may run at once.

A query cannot be the condition of a write, so no worker can know that what it read is still true when it
writes. Instead it reads again after every write, and stops only when a read shows nothing to do. Whoever
writes last therefore checks last.
"""

from collections.abc import Collection, Iterator, Sequence

from onewell.core.retry import attempts
from onewell.mastering.checkpoint import Checkpoint, DirtySet
from onewell.mastering.indexer import ContributorCache, Indexer
from onewell.mastering.reconciler import Reconciler
from onewell.mastering.stores import MasteringStores
from onewell.mastering.subgraph import Subgraph, SubgraphReader
from onewell.matching.rulebook import RuleBook
from onewell.records.head import Head
from onewell.records.statuses import StageReporter, Status
from onewell.storage import keys


class MasteringWorker:
    """Indexes, groups and merges records, and writes their masters."""

    def __init__(self, stores: MasteringStores) -> None:
        self._stores = stores

    def run(self, ids: Sequence[str], *, rebuild: bool = False, retry_key: str = "") -> set[str]:
        """Master these records, and return the ids of the masters that changed.

        `rebuild` merges even the masters that seem up to date. `retry_key` names the checkpoint of work whose retry may
        come with other ids.
        """
        return _Run(self._stores, ids, rebuild, retry_key).execute()

    def mend(self, dirty: DirtySet) -> None:
        """Rebuild all that the dirty set reaches, even a master that no record's entry names."""
        run = _Run(self._stores, [], rebuild=True)
        run.include(dirty)
        run.execute()


class _Run:
    """One attempt at mastering some records, and then those whose match keys follow their masters."""

    def __init__(self, stores: MasteringStores, ids: Sequence[str], rebuild: bool, retry_key: str = "") -> None:
        self._stores, self._ids, self._rebuild = stores, ids, rebuild
        self._context, self._records, self._rules = stores.context, stores.records, stores.rules
        self._contributors = ContributorCache(self._records)
        self._checkpoint = Checkpoint(self._context.documents, [retry_key] if retry_key else ids)
        self._indexer = Indexer(stores, self._contributors, self._checkpoint)
        self._changed: dict[str, Head] = {}

    def include(self, dirty: DirtySet) -> None:
        self._checkpoint.pending.update(dirty)

    def execute(self) -> set[str]:
        reporter = StageReporter(self._context, "WKE_SYNC", self._ids).start("Mastering started")
        heads = self._contributors.get(dict.fromkeys(self._ids, 0))
        book = self._rules.current()
        # A wellbore's key is its well's master, so wells go first. That only saves work: any order ends the same.
        later = {id for id, head in heads.items() if (rules := book.for_record(head.record)) and rules.following_keys}
        batch = heads.keys() - later
        statuses: dict[str, Status] = {}
        for _ in attempts("following references"):
            if batch or not later:
                converged = self._converge(batch, book)
                statuses.update(_statuses({id: heads[id].record["version"] for id in batch if id in heads}, converged))
                book = converged.book
            followers = self._context.documents.members(keys.FOLLOWERS, self._checkpoint.pop_pending().records)
            batch, later = later | followers, set()
            if not batch:
                break
        self._erase_purged({id: head.purged for id, head in heads.items() if head.purged})
        deleted = [Status(id, "SUCCESS", "Record deleted") for id, head in self._changed.items() if head.deleted]
        reporter.finish([*statuses.values(), *deleted])
        self._checkpoint.delete()
        return set(self._changed)

    def _erase_purged(self, purged: dict[str, int]) -> None:
        """Remove the earlier versions of masters that hold a purged record's values."""
        for id, entry in self._stores.match_index.get(purged).items():
            for master in filter(None, (*entry.past_masters, entry.master)):
                self._records.forget(master, made_from=(id, purged[id]))

    def _converge(self, seeds: Collection[str], book: RuleBook) -> Subgraph:
        """Read, group and write, until a read shows nothing left to write."""
        stale = seeds
        for _ in attempts("mastering"):
            self._indexer.refresh(stale, book)
            self._checkpoint.take_over()
            book = self._rules.current()
            dirty = self._checkpoint.pending
            subgraph = SubgraphReader(self._stores, book).read(
                DirtySet({*seeds, *dirty.records}, dirty.masters, dirty.buckets)
            )
            if stale := subgraph.stale:
                continue
            differences = Reconciler(self._stores, self._contributors, subgraph).compare(
                subgraph.grouping, rebuild=self._rebuild
            )
            if stale := differences.stale:
                continue
            if not differences.changes:
                break
            self._checkpoint.save(differences.touched)
            self._records.index(differences.plans)
            self._context.documents.commit(differences.changes)
            self._changed.update((head.record["id"], head) for _, (head, changed), _ in differences.plans if changed)
        self._changed = {id: subgraph.masters.get(id, head) for id, head in self._changed.items()}
        # An earlier attempt may have deleted a master, and died before reporting it.
        self._changed |= {id: head for id in dirty.masters if (head := subgraph.masters.get(id)) and head.deleted}
        return subgraph


def _statuses(versions: dict[str, int], subgraph: Subgraph) -> Iterator[tuple[str, Status]]:
    """Yield the status to report for each record, given its version."""
    held = {case.record_id: case.candidates for case in subgraph.grouping.cases.values() if case.reason == "held"}
    for id, version in versions.items():
        entry = subgraph.entries[id]
        if entry.refusal:
            code, reason = entry.refusal.code, entry.refusal.message
            yield id, Status(id, "SKIPPED" if code == 404 else "FAILED", reason, code)
        elif entry.master:
            master = subgraph.masters[entry.master]
            status = Status(entry.master, "SUCCESS", "Master record stored", 0, master.record["version"], id, version)
            if id in held:
                candidates = ", ".join(str(subgraph.master_of(each)) for each in held[id])
                status = status._replace(
                    outcome="PARTIAL_SUCCESS", error_code=409, message=f"Held for review: it fits {candidates}"
                )
            elif not entry.lookup_buckets and len(master.master.members) == 1:
                rules = subgraph.book.family(entry.family)
                lacking = [
                    rules.keys[key].label
                    for key in rules.by_source[entry.rules].priorities[0]
                    if key not in entry.values
                ]
                status = status._replace(
                    outcome="PARTIAL_SUCCESS", message=f"No value for the match key {', '.join(lacking)}"
                )
            yield id, status

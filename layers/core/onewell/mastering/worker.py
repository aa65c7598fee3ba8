"""Brings the masters that some WKS records can affect into line. Any number of workers may run at once.

A query cannot be the condition of a write, so no worker can know that what it read is still true when it
writes. Instead it reads again after every write, and stops only when a read shows nothing to do. Whoever
writes last therefore checks last.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from onewell.core.retry import attempts
from onewell.mastering.checkpoint import Checkpoint, DirtySet
from onewell.mastering.indexer import ContributorCache, Indexer
from onewell.mastering.match_index import FOLLOWERS
from onewell.mastering.reconciler import Reconciler
from onewell.mastering.stores import MasteringStores
from onewell.mastering.subgraph import Subgraph, SubgraphReader
from onewell.matching.grouping import Grouping
from onewell.matching.rulebook import RuleBook
from onewell.records.head import Head
from onewell.records.statuses import StageReporter, Status


class MasteringWorker:
    def __init__(self, stores: MasteringStores) -> None:
        self._stores = stores

    def run(self, ids: Sequence[str], *, rebuild: bool = False, retry_key: str = "") -> set[str]:
        """Returns the ids of the masters that it changed. `rebuild` merges even those that seem up to date.

        `errand` names the to-do of work whose retry may come with other ids.
        """
        return _Run(self._stores, ids, rebuild, retry_key).finish()

    def mend(self, dirty: DirtySet) -> None:
        """Rebuild all that the leads reach, even a master to which no record leads."""
        run = _Run(self._stores, [], rebuild=True)
        run.follow(dirty)
        run.finish()


class _Settled(NamedTuple):
    subgraph: Subgraph
    grouping: Grouping


class _Run:
    def __init__(self, stores: MasteringStores, ids: Sequence[str], rebuild: bool, retry_key: str = "") -> None:
        self._stores, self._ids, self._rebuild = stores, ids, rebuild
        self._context, self._records, self._rules = stores.context, stores.records, stores.rules
        self._contributors = ContributorCache(self._records)
        self._checkpoint = Checkpoint(self._context.documents, [retry_key] if retry_key else ids)
        self._indexer = Indexer(stores, self._contributors, self._checkpoint)
        self._changed: dict[str, Head] = {}

    def follow(self, dirty: DirtySet) -> None:
        self._checkpoint.open.add(dirty.records, dirty.masters, dirty.buckets)

    def finish(self) -> set[str]:
        reporter = StageReporter(self._context, "WKE_SYNC", self._ids).start("Mastering started")
        heads = self._contributors.at_least(dict.fromkeys(self._ids, 0))
        book = self._rules.current()
        # A wellbore's key is its well's master, so wells go first. That only saves work: any order ends the same.
        later = {id for id, head in heads.items() if (rules := book.for_record(head.record)) and rules.following}
        wave = heads.keys() - later
        outcomes: dict[str, Status] = {}
        for _ in attempts("following references"):
            if wave or not later:
                settled = self._settle(wave, book)
                outcomes.update(_outcomes({id: heads[id].record["version"] for id in wave if id in heads}, settled))
                book = settled.subgraph.book
            followers = self._context.documents.members(FOLLOWERS, self._checkpoint.checked().records)
            wave, later = later | followers, set()
            if not wave:
                break
        self._scrub({id: head.purged for id, head in heads.items() if head.purged})
        deleted = [Status(id, "SUCCESS", "Record deleted") for id, head in self._changed.items() if head.deleted]
        reporter.finish([*outcomes.values(), *deleted])
        self._checkpoint.finish()
        return set(self._changed)

    def _scrub(self, purged: dict[str, int]) -> None:
        """A purged record's values must not live on in earlier versions of its masters."""
        for id, entry in self._stores.match_index.get(purged).items():
            for master in filter(None, (*entry.past_masters, entry.master)):
                self._records.forget(master, made_from=(id, purged[id]))

    def _settle(self, seeds: Collection[str], book: RuleBook) -> _Settled:
        stale, inputs, grouping = seeds, None, Grouping()
        for _ in attempts("mastering"):
            self._indexer.refresh(stale, book)
            self._checkpoint.take_over()
            book = self._rules.current()
            dirty = self._checkpoint.open
            subgraph = SubgraphReader(self._stores, book).read(
                DirtySet({*seeds, *dirty.records}, dirty.masters, dirty.buckets)
            )
            if stale := subgraph.stale:
                continue
            if inputs != (subgraph.profiles, subgraph.common, book):  # They are the same when a round only confirms.
                inputs, grouping = (subgraph.profiles, subgraph.common, book), subgraph.group()
            differences = Reconciler(self._stores, self._contributors, subgraph).compare(
                grouping, rebuild=self._rebuild
            )
            if stale := differences.stale:
                continue
            if not differences.changes:
                break
            touched = differences.touched
            self._checkpoint.note(touched.records, touched.masters, touched.buckets)
            self._records.index(differences.plans)
            self._context.documents.commit(differences.changes)
            self._changed.update((head.record["id"], head) for _, (head, changed), _ in differences.plans if changed)
        self._changed = {id: subgraph.masters.get(id, head) for id, head in self._changed.items()}
        # An earlier try may have deleted a master, and not lived to say so.
        self._changed |= {id: head for id in dirty.masters if (head := subgraph.masters.get(id)) and head.deleted}
        return _Settled(subgraph, grouping)


def _outcomes(versions: dict[str, int], settled: _Settled) -> Iterator[tuple[str, Status]]:
    subgraph, grouping = settled
    held = {case.record_id: case.candidates for case in grouping.cases.values() if case.reason == "held"}
    for id, version in versions.items():
        entry = subgraph.entries[id]
        if entry.refusal:
            code, reason = int(entry.refusal[0]), str(entry.refusal[1])
            yield id, Status(id, "SKIPPED" if code == 404 else "FAILED", reason, code)
        elif entry.master:
            master = subgraph.masters[entry.master]
            status = Status(entry.master, "SUCCESS", "Master record stored", 0, master.record["version"], id, version)
            if id in held:
                candidates = ", ".join(str(subgraph.entries[each].master) for each in held[id])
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

"""Brings the masters that some WKS records can affect into line. Any number of workers may run at once.

A query cannot be the condition of a write, so no worker can know that what it read is still true when it
writes. Instead it reads again after every write, and stops only when a read shows nothing to do. Whoever
writes last therefore checks last.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from onewell.context import Context, attempts
from onewell.mastering.area import Area, AreaReader
from onewell.mastering.entries import FOLLOWERS, Entries
from onewell.mastering.grouping import Grouping
from onewell.mastering.indexing import Contributors, Indexer
from onewell.mastering.reconciling import Reconciler
from onewell.mastering.rule_store import RuleStore
from onewell.mastering.rulebook import RuleBook
from onewell.mastering.todo import Leads, ToDo
from onewell.records.repository import Head, Repository
from onewell.status.log import Passage, Status


class Mastering:
    def __init__(self, context: Context, rules: RuleStore) -> None:
        self._context, self._rules = context, rules

    def run(self, ids: list[str], *, rebuild: bool = False) -> set[str]:
        """Returns the ids of the masters that it changed. `rebuild` merges even those that seem up to date."""
        return _Run(self._context, self._rules, ids, rebuild).finish()

    def mend(self, leads: Leads) -> None:
        """Rebuild all that the leads reach, even a master to which no record leads."""
        run = _Run(self._context, self._rules, [], rebuild=True)
        run.follow(leads)
        run.finish()


class _Settled(NamedTuple):
    area: Area
    grouping: Grouping


class _Run:
    def __init__(self, context: Context, rules: RuleStore, ids: list[str], rebuild: bool) -> None:
        self._context, self._rules, self._ids, self._rebuild = context, rules, ids, rebuild
        self._records = Repository(context)
        self._contributors = Contributors(self._records)
        self._todo = ToDo(context.documents, ids)
        self._indexer = Indexer(context, self._contributors, self._todo)
        self._changed: dict[str, Head] = {}

    def follow(self, leads: Leads) -> None:
        self._todo.open.add(leads.records, leads.masters, leads.buckets)

    def finish(self) -> set[str]:
        passage = Passage(self._context, "WKE_SYNC", self._ids).start("Mastering started")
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
                book = settled.area.book
            followers = self._context.documents.members(FOLLOWERS, self._todo.checked().records)
            wave, later = later | followers, set()
            if not wave:
                break
        self._scrub({id: head.purged for id, head in heads.items() if head.purged})
        deleted = [Status(id, "SUCCESS", "Record deleted") for id, head in self._changed.items() if head.deleted]
        passage.finish([*outcomes.values(), *deleted])
        self._todo.finish()
        return set(self._changed)

    def _scrub(self, purged: dict[str, int]) -> None:
        """A purged record's values must not live on in earlier versions of its masters."""
        for id, entry in Entries(self._context.documents, self._context.partition).get(purged).items():
            for master in filter(None, (*entry.past_masters, entry.master)):
                self._records.forget(master, made_from=(id, purged[id]))

    def _settle(self, seeds: Collection[str], book: RuleBook) -> _Settled:
        stale, inputs, grouping = seeds, None, Grouping()
        for _ in attempts("mastering"):
            self._indexer.refresh(stale, book)
            self._todo.take_over()
            book = self._rules.current()
            leads = self._todo.open
            area = AreaReader(self._context, book).read(Leads({*seeds, *leads.records}, leads.masters, leads.buckets))
            if stale := area.stale:
                continue
            if inputs != (area.profiles, area.common, book):  # They are the same when a round only confirms.
                inputs, grouping = (area.profiles, area.common, book), area.group()
            differences = Reconciler(self._context, self._contributors, area).compare(grouping, rebuild=self._rebuild)
            if stale := differences.stale:
                continue
            if not differences.changes:
                break
            touched = differences.touched
            self._todo.note(touched.records, touched.masters, touched.buckets)
            self._records.announce(differences.plans)
            self._context.documents.commit(differences.changes)
            self._changed.update((head.record["id"], head) for _, (head, changed), _ in differences.plans if changed)
        self._changed = {id: area.masters.get(id, head) for id, head in self._changed.items()}
        return _Settled(area, grouping)


def _outcomes(versions: dict[str, int], settled: _Settled) -> Iterator[tuple[str, Status]]:
    area, grouping = settled
    held = {case.record_id: case.candidates for case in grouping.cases.values() if case.reason == "held"}
    for id, version in versions.items():
        entry = area.entries[id]
        if entry.refusal:
            code, reason = int(entry.refusal[0]), str(entry.refusal[1])
            yield id, Status(id, "SKIPPED" if code == 404 else "FAILED", reason, code)
        elif entry.master:
            master = area.masters[entry.master]
            status = Status(entry.master, "SUCCESS", "Master record stored", 0, master.record["version"], id, version)
            if id in held:
                candidates = ", ".join(str(area.entries[each].master) for each in held[id])
                status = status._replace(
                    outcome="PARTIAL_SUCCESS", error_code=409, message=f"Held for review: it fits {candidates}"
                )
            elif not entry.seeks and len(master.note["members"]) == 1:
                rules = area.book.family(entry.family)
                lacking = [
                    rules.keys[key].label
                    for key in rules.by_source[entry.rules].priorities[0]
                    if key not in entry.values
                ]
                status = status._replace(
                    outcome="PARTIAL_SUCCESS", message=f"No value for the match key {', '.join(lacking)}"
                )
            yield id, status

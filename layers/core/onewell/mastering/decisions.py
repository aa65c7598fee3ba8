"""Stores stewards' decisions: in one list, and as a copy with each record, which is what mastering reads."""

import secrets
import time
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from onewell.core.errors import Conflict, NotFound
from onewell.core.json import canonical_json
from onewell.core.paths import parse_path
from onewell.mastering.decision import Decision, DecisionContent, UndoneDecision, records_of
from onewell.storage import keys
from onewell.storage.context import Context
from onewell.storage.documents import MAIN, Put


class RecordDecisions(NamedTuple):
    """A record's copies of the active decisions about it."""

    revision: int = 0
    decisions: Sequence[Decision] = ()


NO_DECISIONS = RecordDecisions()


class Decisions:
    """Adds, undoes, reads and repairs the decisions of one partition. One is active until it is undone."""

    def __init__(self, context: Context) -> None:
        self._context, self._documents = context, context.documents

    def about(self, ids: Iterable[str]) -> dict[str, RecordDecisions]:
        """Return the active decisions about each of these records that has ever had one."""
        stored = self._documents.get_many(keys.DECISIONS_OF_RECORD, ids)
        return {id: RecordDecisions(revision, decisions) for id, (revision, decisions) in stored.items()}

    def active(self, after: str = "") -> Iterator[Decision]:
        """List the active decisions, oldest first."""
        return (decision for _, (_, decision) in self._documents.parts(keys.DECISIONS, after))

    def undone(self) -> Iterator[UndoneDecision]:
        """List the decisions that have been undone, oldest first."""
        return (decision for _, (_, decision) in self._documents.parts(keys.UNDONE_DECISIONS))

    def get(self, id: str) -> Decision:
        if not (id.isascii() and id.isalnum() and len(id) < 100 and (decision := self._listed(id))):
            raise NotFound(f"there is no decision {id[:100]}")
        return decision

    def add(self, contents: Sequence[DecisionContent]) -> list[Decision]:
        """Store decisions in one write, so that no master is rebuilt, and no id moves, for only some of them."""
        decisions: list[Decision] = [
            {"id": _new_id(), **content, "createUser": self._context.user, "createTime": _now()} for content in contents
        ]

        def plan() -> list[Put]:
            lock = self._lock_revision()
            for decision in decisions:
                self._refuse_contradiction(decision)
            listed = (Put(keys.DECISIONS, each["id"], each) for each in decisions)
            return self._puts(lock, decisions, decisions, *listed)

        self._documents.transact("recording a decision", plan)
        return decisions

    def undo(self, id: str) -> None:
        """Take a decision back, keeping it in the list of undone ones."""

        def plan() -> list[Put]:
            lock, decision = self._lock_revision(), self.get(id)
            undone: UndoneDecision = {**decision, "undoUser": self._context.user, "undoTime": _now()}
            return self._puts(
                lock, [decision], [], Put(keys.DECISIONS, id, None), Put(keys.UNDONE_DECISIONS, id, undone)
            )

        self._documents.transact("undoing a decision", plan)

    def is_consistent(self, decision: Decision) -> bool:
        """Say whether a decision is both in the list and with each of its records or, once undone, in neither."""
        id, ids = decision["id"], records_of(decision)
        listed = self._listed(id)
        copies = [each for stored in self.about(ids).values() for each in stored.decisions if each["id"] == id]
        if self._documents.get(keys.UNDONE_DECISIONS, id):
            return not listed and not copies
        return listed is not None and copies == [listed] * len(ids)

    def repair(self, decision: Decision) -> None:
        """Make the list and the records' copies agree about a decision. The list is trusted over a copy."""
        id = decision["id"]

        def plan() -> list[Put]:
            lock, listed = self._lock_revision(), self._listed(id)
            active = None if self._documents.get(keys.UNDONE_DECISIONS, id) else listed or decision
            return self._puts(lock, [decision], [active] if active else [], Put(keys.DECISIONS, id, active))

        self._documents.transact("mending a decision", plan)

    def _listed(self, id: str) -> Decision | None:
        stored = self._documents.get(keys.DECISIONS, id)
        return stored.value if stored else None

    def _lock_revision(self) -> int:
        """Read the revision that every write of decisions expects, so that two contradictory ones cannot both pass."""
        stored = self._documents.get(keys.DECISIONS_LOCK)
        return stored.revision if stored else 0

    def _puts(self, lock: int, removed: list[Decision], added: list[Decision], *along: Put) -> list[Put]:
        """Return the writes that update the records' copies, and have those records mastered again."""
        ids = sorted({id for each in removed for id in records_of(each)})
        stored, removed_ids = self.about(ids), {each["id"] for each in removed}
        puts = [Put(keys.DECISIONS_LOCK, MAIN, {}, lock, self._context.event({"master": ids})), *along]
        for id in ids:
            revision, active = stored.get(id, NO_DECISIONS)
            copies = [each for each in active if each["id"] not in removed_ids]
            copies += [each for each in added if id in records_of(each)]
            puts.append(Put(keys.DECISIONS_OF_RECORD + id, MAIN, copies, revision))
        return puts

    def _refuse_contradiction(self, decision: Decision) -> None:
        ids = decision["recordIds"]
        if decision["type"] == "override":
            path = parse_path(decision["attribute"])
            contradicted = [
                each
                for each in self._declared_same(ids)[1]
                if each["type"] == "override"
                and all(ours == theirs for ours, theirs in zip(path, parse_path(each["attribute"]), strict=False))
                and canonical_json([path, decision["value"]])
                != canonical_json([parse_path(each["attribute"]), each["value"]])
            ]
        elif decision["type"] == "same":
            joined, related = self._declared_same(ids)
            contradicted = [
                each
                for each in related
                if each["type"] == "different" and len(joined.intersection(each["recordIds"])) > 1
            ]
        else:
            groups = (self._declared_same([id]) for id in ids)
            contradicted = [
                each
                for joined, related in groups
                if len(joined.intersection(ids)) > 1
                for each in related
                if each["type"] == "same"
            ]
        if contradicted:
            raise Conflict(f"this contradicts the decision {contradicted[0]['id']}; undo that first")

    def _declared_same(self, ids: list[str]) -> tuple[set[str], list[Decision]]:
        """Return the records that are declared the same as these, directly or not, and all decisions about them."""
        joined, waiting = set(ids), set(ids)
        found: list[Decision] = []
        while waiting:
            fresh = [decision for stored in self.about(waiting).values() for decision in stored.decisions]
            found += fresh
            waiting = {id for each in fresh if each["type"] == "same" for id in each["recordIds"]} - joined
            joined |= waiting
        return joined, found


def _new_id() -> str:
    return f"{time.time_ns() // 1000:014x}{secrets.token_hex(5)}"


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")

"""Stewards' decisions. Each record keeps a copy of those about it, which is what mastering reads."""

import secrets
import time
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import Field

from onewell.core.errors import Conflict, Invalid, NotFound
from onewell.core.json import Json, canonical_json
from onewell.core.paths import parse_path
from onewell.core.retry import attempts
from onewell.core.validation import Model, errors_at
from onewell.storage.context import Context
from onewell.storage.documents import MAIN, Document, Put

MAX_RECORDS = 50
MAX_TOGETHER = 49

_OF_RECORD = "decided|"
_STANDING = "decisions"
_UNDONE = "decisions|undone"
_TURN = "decisions|turn"
_MAX_VALUE_BYTES = 64 * 1024


class Proposal(Model):
    type: Literal["same", "different", "override"]
    record_ids: list[str] = Field(min_length=1, max_length=MAX_RECORDS)
    reason: str = Field(min_length=1, max_length=2000)
    attribute: str | None = None
    value: Any = None

    def checked(self) -> Json:
        ids = sorted(set(self.record_ids))
        fields = {"type": self.type, "recordIds": ids, "reason": self.reason}
        if self.type != "override":
            if given := self.model_fields_set & {"attribute", "value"}:
                raise Invalid(min(given), "is only for an override")
            if len(ids) < 2:
                raise Invalid("recordIds", f"{self.type!r} needs at least two different records")
            return fields
        if len(ids) != 1:
            raise Invalid("recordIds", "an override takes one record")
        if "value" not in self.model_fields_set or len(canonical_json(self.value)) > _MAX_VALUE_BYTES:
            raise Invalid(
                "value", f"is required, and holds at most {_MAX_VALUE_BYTES:,} bytes", "null clears the attribute"
            )
        with errors_at("attribute"):
            path = parse_path(self.attribute or "")
            if path[0] != "data" or len(path) < 2 or not all(type(step) is str and step != "*" for step in path):
                raise Invalid("", "must be a path of names under data", "for example data.FacilityName")
        return {**fields, "attribute": self.attribute, "value": self.value}


class Decisions:
    def __init__(self, context: Context) -> None:
        self._context, self._documents = context, context.documents

    def about(self, ids: Iterable[str]) -> dict[str, Document]:
        """For each record that has had some, the list of those that stand."""
        return self._documents.get_many(_OF_RECORD, ids)

    def standing(self, after: str = "") -> Iterator[Json]:
        """Oldest first."""
        return (decision for _, (_, decision) in self._documents.parts(_STANDING, after))

    def get(self, id: str) -> Json:
        if not (id.isascii() and id.isalnum() and len(id) < 100 and (stored := self._documents.get(_STANDING, id))):
            raise NotFound(f"there is no decision {id[:100]}")
        return dict(stored.value)

    def add(self, proposals: Sequence[Json]) -> list[Json]:
        """In one write, so that no master is rebuilt, and no id moves, for only some of them."""
        decisions = [
            {"id": f"{time.time_ns() // 1000:014x}{secrets.token_hex(5)}", **fields, **self._signature("create")}
            for fields in proposals
        ]
        for _ in attempts("recording a decision"):
            turn = self._turn()
            for decision in decisions:
                self._refuse_contradiction(decision)
            if self._commit(turn, decisions, decisions, *(Put(_STANDING, each["id"], each) for each in decisions)):
                break
        return decisions

    def undo(self, id: str) -> None:
        for _ in attempts("undoing a decision"):
            turn, decision = self._turn(), self.get(id)
            kept = Put(_UNDONE, id, {**decision, **self._signature("undo")})
            if self._commit(turn, [decision], [], Put(_STANDING, id, None), kept):
                break

    def is_in_step(self, decision: Json) -> bool:
        """Whether it stands both in the list and with each of its records or, once undone, nowhere."""
        id, ids = decision["id"], decision["recordIds"]
        listed, copies = self._documents.get(_STANDING, id), self.about(ids)
        found = [each for _, standing in copies.values() for each in standing if each["id"] == id]
        if self._documents.get(_UNDONE, id):
            return not listed and not found
        return listed is not None and found == [listed.value] * len(ids)

    def bring_into_step(self, decision: Json) -> None:
        id = decision["id"]
        for _ in attempts("mending a decision"):
            turn, listed = self._turn(), self._documents.get(_STANDING, id)
            standing = None if self._documents.get(_UNDONE, id) else listed.value if listed else decision
            if self._commit(turn, [decision], [standing] if standing else [], Put(_STANDING, id, standing)):
                break

    def _turn(self) -> int:
        """Decisions take turns, so that two that contradict each other cannot both pass their check."""
        stored = self._documents.get(_TURN)
        return stored.revision if stored else 0

    def _commit(self, turn: int, removed: list[Json], added: list[Json], *along: Put) -> bool:
        ids = sorted({id for each in removed for id in each["recordIds"]})
        stored, gone = self.about(ids), {each["id"] for each in removed}
        puts = [Put(_TURN, MAIN, {}, turn, self._context.event({"master": ids})), *along]
        for id in ids:
            revision, standing = stored.get(id) or (0, [])
            kept = [each for each in standing if each["id"] not in gone]
            puts.append(
                Put(_OF_RECORD + id, MAIN, kept + [each for each in added if id in each["recordIds"]], revision)
            )
        return self._documents.put(*puts)

    def _refuse_contradiction(self, decision: Json) -> None:
        ids = decision["recordIds"]
        if decision["type"] == "override":
            path = parse_path(decision["attribute"])
            rivals = [
                each
                for each in self._around(ids)[1]
                if each["type"] == "override"
                and all(ours == theirs for ours, theirs in zip(path, parse_path(each["attribute"]), strict=False))
                and canonical_json([path, decision["value"]])
                != canonical_json([parse_path(each["attribute"]), each["value"]])
            ]
        elif decision["type"] == "same":
            joined, around = self._around(ids)
            rivals = [
                each
                for each in around
                if each["type"] == "different" and len(joined.intersection(each["recordIds"])) > 1
            ]
        else:
            circles = (self._around([id]) for id in ids)
            rivals = [
                each
                for joined, around in circles
                if len(joined.intersection(ids)) > 1
                for each in around
                if each["type"] == "same"
            ]
        if rivals:
            raise Conflict(f"this contradicts the decision {rivals[0]['id']}; undo that first")

    def _around(self, ids: list[str]) -> tuple[set[str], list[Json]]:
        """The records that are declared the same as these, directly or not, and all decisions about them."""
        joined, waiting = set(ids), set(ids)
        found: list[Json] = []
        while waiting:
            fresh = [decision for _, standing in self.about(waiting).values() for decision in standing]
            found += fresh
            waiting = {id for each in fresh if each["type"] == "same" for id in each["recordIds"]} - joined
            joined |= waiting
        return joined, found

    def _signature(self, act: str) -> Json:
        now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        return {f"{act}User": self._context.user, f"{act}Time": now}

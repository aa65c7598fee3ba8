"""Statuses: published on the status topic, and stored a batch to an item under their correlation id."""

import secrets
import time
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import batched
from typing import Literal, NamedTuple

import orjson

from onewell.core.json import Json
from onewell.storage.context import Context
from onewell.storage.documents import Put
from onewell.storage.ports import MAX_TOPIC_BYTES

Stage = Literal["STORAGE_SYNC", "WKS_SYNC", "WKE_SYNC"]
Outcome = Literal["IN_PROGRESS", "SUCCESS", "PARTIAL_SUCCESS", "FAILED", "SKIPPED"]

KEEP_SECONDS = 30 * 24 * 3600

_BATCHES = "statuses|"
_OF_INPUT = "statuses-of|"
_MAX_MESSAGE_CHARACTERS = 2000
_BATCHES_IN_A_POINTER = 25
_ROOM_FOR_ATTRIBUTES = 1024


class Status(NamedTuple):
    record_id: str
    outcome: Outcome
    message: str
    error_code: int = 0
    version: int | None = None
    input_id: str | None = None
    input_version: int | None = None


class StageReporter:
    """Some records going through one stage. Only these inputs are indexed; what they gave is found through them."""

    def __init__(self, context: Context, stage: Stage, ids: Sequence[str]) -> None:
        self._context, self._stage, self._ids = context, stage, ids
        self._started = time.time_ns()
        self._parts: list[str] = []

    def start(self, message: str) -> StageReporter:
        self._report([Status(id, "IN_PROGRESS", message) for id in self._ids], self._started)
        return self

    def finish(self, statuses: Sequence[Status]) -> None:
        # A stage with one status is dated by its start, ahead of the stages that its write sets off.
        self._report(statuses, time.time_ns() if self._parts else self._started)
        if self._context.deferred_statuses is None:
            index_statuses(self._context, self._parts, self._ids)
        else:
            self._context.deferred_statuses.extend(self._parts)

    def _report(self, statuses: Sequence[Status], now: int) -> None:
        if not statuses:
            return
        rows = [(*status[:2], status.message[:_MAX_MESSAGE_CHARACTERS], *status[3:]) for status in statuses]
        batch = {"stage": self._stage, "timestamp": now // 1_000_000, "user": self._context.user, "rows": rows}
        self._parts.append(part := f"{now:x}{secrets.token_hex(3)}")
        correlation_id = self._context.correlation_id
        self._context.documents.put(Put(_BATCHES + correlation_id, part, batch, keep_seconds=KEEP_SECONDS))
        self._publish([{"kind": "status", "properties": each} for each in _unpack(batch, correlation_id)])

    def _publish(self, messages: list[Json]) -> None:
        body = orjson.dumps(messages)
        pieces = -(-len(body) // (MAX_TOPIC_BYTES - _ROOM_FOR_ATTRIBUTES))
        if pieces == 1:
            self._context.publish("statuses", body)
            return
        size = -(-len(messages) // pieces)
        for start in range(0, len(messages), size):
            self._publish(messages[start : start + size])


def index_statuses(context: Context, batches: Sequence[str], input_ids: Collection[str]) -> None:
    pointers = [f"{','.join(some)} {context.correlation_id}" for some in batched(batches, _BATCHES_IN_A_POINTER)]
    context.documents.index(((_OF_INPUT + id, pointer) for id in input_ids for pointer in pointers), KEEP_SECONDS)


class StatusLog:
    """Reads statuses oldest first, each after its place in that order."""

    def __init__(self, context: Context) -> None:
        self._context, self._documents = context, context.documents

    def under(self, correlation_id: str, after: str = "") -> Iterator[tuple[str, Json]]:
        batches = self._documents.parts(_BATCHES + correlation_id, after.partition("|")[0][:-1])
        return (each for part, (_, batch) in batches for each in _placed(part, batch, correlation_id, after))

    def beside(self, input_ids: Iterable[str], after: str = "") -> Iterator[tuple[str, Json]]:
        """The statuses of every batch that these records were an input to."""
        pointers = (pointer.split(" ", 1) for pointer in self._documents.members(_OF_INPUT, input_ids))
        for part, correlation_id in sorted({(part, id) for parts, id in pointers for part in parts.split(",") if part}):
            if part >= after.partition("|")[0] and (batch := self._documents.get(_BATCHES + correlation_id, part)):
                yield from _placed(part, batch.value, correlation_id, after)

    def troubles(self) -> list[Json]:
        """What was skipped, failed or done in part under this context's correlation id, commonest first."""
        counts: Counter[tuple[str, str, str]] = Counter()
        examples: dict[tuple[str, str, str], str] = {}
        for _, (_, batch) in self._documents.parts(_BATCHES + self._context.correlation_id):
            for record_id, outcome, message, *_ in batch["rows"]:
                if outcome not in ("IN_PROGRESS", "SUCCESS") and batch["stage"] != "STORAGE_SYNC":
                    trouble = (batch["stage"], outcome, message)
                    counts[trouble] += 1
                    examples.setdefault(trouble, record_id)
        return [
            {"stage": key[0], "status": key[1], "message": key[2], "records": count, "example": examples[key]}
            for key, count in counts.most_common()
        ]


def _placed(part: str, batch: Json, correlation_id: str, after: str) -> Iterator[tuple[str, Json]]:
    if batch["timestamp"] / 1000 + KEEP_SECONDS > time.time():  # the store removes expired items only later
        places = (f"{part}|{row:06}" for row in range(len(batch["rows"])))
        yield from (each for each in zip(places, _unpack(batch, correlation_id), strict=True) if each[0] > after)


def _unpack(batch: Json, correlation_id: str) -> Iterator[Json]:
    shared = {"correlationId": correlation_id, "stage": batch["stage"], "timestamp": batch["timestamp"]}
    if batch["stage"] == "STORAGE_SYNC":
        shared["userEmail"] = batch["user"]
    for record_id, outcome, message, code, version, input_id, input_version in batch["rows"]:
        status = {**shared, "recordId": record_id, "status": outcome, "message": message, "errorCode": code}
        if version:
            status["recordIdVersion"] = f"{record_id}:{version}"
        if input_id:
            status["additionalProperties"] = {"inputRecordId": input_id, "inputRecordIdVersion": input_version}
        yield status

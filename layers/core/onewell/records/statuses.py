"""Publishes record statuses on the status topic, and stores them in batches under their correlation id."""

import secrets
import time
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import batched
from typing import Literal, NamedTuple, NotRequired, TypedDict, cast

import orjson

from onewell.storage import keys
from onewell.storage.context import Context
from onewell.storage.documents import Put
from onewell.storage.ports import MAX_TOPIC_BYTES

type Stage = Literal["STORAGE_SYNC", "WKS_SYNC", "WKE_SYNC"]
type Outcome = Literal["IN_PROGRESS", "SUCCESS", "PARTIAL_SUCCESS", "FAILED", "SKIPPED"]

KEEP_SECONDS = 30 * 24 * 3600

_MAX_MESSAGE_CHARACTERS = 2000
_BATCHES_IN_A_POINTER = 25
_ROOM_FOR_ATTRIBUTES = 1024


class Status(NamedTuple):
    """What a stage did with one record. The input is the record that it was made from."""

    record_id: str
    outcome: Outcome
    message: str
    error_code: int = 0
    version: int | None = None
    input_id: str | None = None
    input_version: int | None = None


class StatusInput(TypedDict):
    """The record that a stage read to make the one that a status is about."""

    inputRecordId: str
    inputRecordIdVersion: int | None


class RecordStatus(TypedDict):
    """A record's status at one stage, as it is published and queried."""

    correlationId: str
    stage: Stage
    timestamp: int
    """In epoch milliseconds."""
    userEmail: NotRequired[str]
    recordId: str
    status: Outcome
    message: str
    errorCode: int
    recordIdVersion: NotRequired[str]
    additionalProperties: NotRequired[StatusInput]


class StatusProblem(TypedDict):
    """The records that one stage skipped, failed or did in part with the same message."""

    stage: Stage
    status: Outcome
    message: str
    records: int
    example: str
    """The id of the first."""


class _TopicMessage(TypedDict):
    kind: Literal["status"]
    properties: RecordStatus


class StatusBatch(TypedDict):
    """The stored form of the statuses that a stage reported at one time."""

    stage: Stage
    timestamp: int
    user: str
    rows: Sequence[tuple[str, Outcome, str, int, int | None, str | None, int | None]]


def encode_batch(stage: Stage, timestamp: int, user: str, statuses: Iterable[Status]) -> StatusBatch:
    """Build the stored form of some statuses, cutting long messages short."""
    rows = [
        (
            status.record_id,
            status.outcome,
            status.message[:_MAX_MESSAGE_CHARACTERS],
            status.error_code,
            status.version,
            status.input_id,
            status.input_version,
        )
        for status in statuses
    ]
    return {"stage": stage, "timestamp": timestamp, "user": user, "rows": rows}


def decode_batch(batch: StatusBatch, correlation_id: str) -> Iterator[RecordStatus]:
    """Yield a stored batch's statuses in the form that clients see."""
    fields = {"correlationId": correlation_id, "stage": batch["stage"], "timestamp": batch["timestamp"]}
    shared = cast(RecordStatus, fields)  # each row gives the rest
    if batch["stage"] == "STORAGE_SYNC":
        shared["userEmail"] = batch["user"]
    for record_id, outcome, message, code, version, input_id, input_version in batch["rows"]:
        status: RecordStatus = {
            **shared,
            "recordId": record_id,
            "status": outcome,
            "message": message,
            "errorCode": code,
        }
        if version:
            status["recordIdVersion"] = f"{record_id}:{version}"
        if input_id:
            status["additionalProperties"] = {"inputRecordId": input_id, "inputRecordIdVersion": input_version}
        yield status


class StageReporter:
    """Stores and publishes the statuses of some records going through one stage.

    Only these inputs are indexed. The statuses of the records made from them are found through them.
    """

    def __init__(self, context: Context, stage: Stage, ids: Sequence[str]) -> None:
        self._context, self._stage, self._ids = context, stage, ids
        self._started = time.time_ns()
        self._batch_ids: list[str] = []

    def start(self, message: str) -> StageReporter:
        """Report every input as in progress."""
        self._report([Status(id, "IN_PROGRESS", message) for id in self._ids], self._started)
        return self

    def finish(self, statuses: Sequence[Status]) -> None:
        """Report the outcomes, and index the batches by input unless the context defers that."""
        # A stage with one status is dated by its start, ahead of the stages that its write sets off.
        self._report(statuses, time.time_ns() if self._batch_ids else self._started)
        if self._context.deferred_statuses is None:
            index_statuses(self._context, self._batch_ids, self._ids)
        else:
            self._context.deferred_statuses.extend(self._batch_ids)

    def _report(self, statuses: Sequence[Status], now: int) -> None:
        if not statuses:
            return
        batch = encode_batch(self._stage, now // 1_000_000, self._context.user, statuses)
        self._batch_ids.append(batch_id := f"{now:x}{secrets.token_hex(3)}")
        correlation_id = self._context.correlation_id
        name = keys.STATUS_BATCHES + correlation_id
        self._context.documents.put(Put(name, batch_id, batch, keep_seconds=KEEP_SECONDS))
        self._publish([{"kind": "status", "properties": each} for each in decode_batch(batch, correlation_id)])

    def _publish(self, messages: Sequence[_TopicMessage]) -> None:
        body = orjson.dumps(messages)
        pieces = -(-len(body) // (MAX_TOPIC_BYTES - _ROOM_FOR_ATTRIBUTES))
        if pieces == 1:
            self._context.publish("statuses", body)
            return
        size = -(-len(messages) // pieces)
        for some in batched(messages, size):
            self._publish(some)


def index_statuses(context: Context, batches: Sequence[str], input_ids: Collection[str]) -> None:
    """Index these batch ids under each input record, so that a query by record id finds them."""
    pointers = [f"{','.join(some)} {context.correlation_id}" for some in batched(batches, _BATCHES_IN_A_POINTER)]
    entries = ((keys.STATUSES_OF_RECORD + id, pointer) for id in input_ids for pointer in pointers)
    context.documents.index(entries, KEEP_SECONDS)


class StatusLog:
    """Reads stored statuses, oldest first. Listings give each with its cursor."""

    def __init__(self, context: Context) -> None:
        self._context, self._documents = context, context.documents

    def by_correlation_id(self, correlation_id: str, after: str = "") -> Iterator[tuple[str, RecordStatus]]:
        batches = self._documents.parts(keys.STATUS_BATCHES + correlation_id, after.partition("|")[0][:-1])
        return (each for id, (_, batch) in batches for each in _with_cursors(id, batch, correlation_id, after))

    def by_input(self, input_ids: Iterable[str], after: str = "") -> Iterator[tuple[str, RecordStatus]]:
        """List the statuses of every batch that these records were an input to."""
        pointers = (pointer.split(" ", 1) for pointer in self._documents.members(keys.STATUSES_OF_RECORD, input_ids))
        batches = {(id, correlation_id) for ids, correlation_id in pointers for id in ids.split(",") if id}
        first = after.partition("|")[0]
        for id, correlation_id in sorted(batches):
            if id >= first and (batch := self._documents.get(keys.STATUS_BATCHES + correlation_id, id)):
                yield from _with_cursors(id, batch.value, correlation_id, after)

    def problems(self) -> list[StatusProblem]:
        """Count what was skipped, failed or done in part under this context's correlation id, commonest first."""
        counts: Counter[tuple[Stage, Outcome, str]] = Counter()
        examples: dict[tuple[Stage, Outcome, str], str] = {}
        for _, (_, batch) in self._documents.parts(keys.STATUS_BATCHES + self._context.correlation_id):
            for record_id, outcome, message, *_ in batch["rows"]:
                if outcome not in ("IN_PROGRESS", "SUCCESS") and batch["stage"] != "STORAGE_SYNC":
                    problem = (batch["stage"], outcome, message)
                    counts[problem] += 1
                    examples.setdefault(problem, record_id)
        return [
            {"stage": key[0], "status": key[1], "message": key[2], "records": count, "example": examples[key]}
            for key, count in counts.most_common()
        ]


def _with_cursors(id: str, batch: StatusBatch, correlation_id: str, after: str) -> Iterator[tuple[str, RecordStatus]]:
    if batch["timestamp"] / 1000 + KEEP_SECONDS > time.time():  # the store removes expired items only later
        cursors = (f"{id}|{row:06}" for row in range(len(batch["rows"])))
        yield from (each for each in zip(cursors, decode_batch(batch, correlation_id), strict=True) if each[0] > after)

"""Statuses: published on the status topic, and stored a batch to an item under their correlation id."""

import secrets
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import orjson

from onewell.context import Context
from onewell.documents import Put
from onewell.ports import MAX_TOPIC_BYTES
from onewell.values import Json

Stage = Literal["STORAGE_SYNC", "WKS_SYNC", "WKE_SYNC"]
Outcome = Literal["IN_PROGRESS", "SUCCESS", "PARTIAL_SUCCESS", "FAILED", "SKIPPED"]

KEEP_SECONDS = 30 * 24 * 3600
_MAX_MESSAGE_CHARACTERS = 2000
_ROOM_FOR_ATTRIBUTES = 1024


class Status(NamedTuple):
    record_id: str
    outcome: Outcome
    message: str
    error_code: int = 0
    version: int | None = None
    input_id: str | None = None
    input_version: int | None = None


class StatusLog:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._name = f"statuses|{context.correlation_id}"

    def report(self, stage: Stage, statuses: Sequence[Status]) -> None:
        if not statuses:
            return
        now = time.time_ns()
        rows = [
            (*status[:2], status.message[:_MAX_MESSAGE_CHARACTERS], *status[3:])
            if len(status.message) > _MAX_MESSAGE_CHARACTERS
            else tuple(status)
            for status in statuses
        ]
        batch = {"stage": stage, "timestamp": now // 1_000_000, "user": self._context.user, "rows": rows}
        part = f"{now:020}|{secrets.token_hex(4)}"
        self._context.documents.put(Put(self._name, part, batch, keep_seconds=KEEP_SECONDS))
        self._publish([{"kind": "status", "properties": each} for each in self._unpack(batch)])

    def troubles(self) -> list[Json]:
        """What was skipped, failed or done in part under this correlation id, commonest first."""
        counts: Counter[tuple[str, str, str]] = Counter()
        examples: dict[tuple[str, str, str], str] = {}
        for _, (_, batch) in self._context.documents.parts(self._name):
            for record_id, outcome, message, *_ in batch["rows"]:
                if outcome not in ("IN_PROGRESS", "SUCCESS") and batch["stage"] != "STORAGE_SYNC":
                    trouble = (batch["stage"], outcome, message)
                    counts[trouble] += 1
                    examples.setdefault(trouble, record_id)
        return [
            {"stage": key[0], "status": key[1], "message": key[2], "records": count, "example": examples[key]}
            for key, count in counts.most_common()
        ]

    def _unpack(self, batch: Json) -> Iterator[Json]:
        shared = {
            "correlationId": self._context.correlation_id,
            "stage": batch["stage"],
            "timestamp": batch["timestamp"],
        }
        if batch["stage"] == "STORAGE_SYNC":
            shared["userEmail"] = batch["user"]
        for record_id, outcome, message, code, version, input_id, input_version in batch["rows"]:
            status = {**shared, "recordId": record_id, "status": outcome, "message": message, "errorCode": code}
            if version:
                status["recordIdVersion"] = f"{record_id}:{version}"
            if input_id:
                status["additionalProperties"] = {"inputRecordId": input_id, "inputRecordIdVersion": input_version}
            yield status

    def _publish(self, messages: list[Json]) -> None:
        body = orjson.dumps(messages)
        pieces = -(-len(body) // (MAX_TOPIC_BYTES - _ROOM_FOR_ATTRIBUTES))
        if pieces == 1:
            self._context.publish("statuses", body)
            return
        size = -(-len(messages) // pieces)
        for start in range(0, len(messages), size):
            self._publish(messages[start : start + size])

"""Stores the work of a running load: its plans, its parts' results, and the count of parts still to do.

Each step is entered once, in the same write as the message for what follows it.
"""

import secrets
from collections.abc import Iterable
from typing import TypedDict

import orjson

from onewell.ingest.plan import CheckResult, PartContent, PartResult, Plan, Renames
from onewell.pipeline.parts import KEEP_SECONDS, PartLog
from onewell.storage import keys
from onewell.storage.codec import decode_part, encode_part
from onewell.storage.context import Context
from onewell.storage.documents import Put
from onewell.storage.events import Event
from onewell.storage.messages import FinishLoad, Message, SendParts

_COUNT, _ERROR = "count", "error"


class Count(TypedDict):
    pending: int
    """Parts that are not done, and plans that are not made."""
    rows: int
    rowsDone: int


_UNPLANNED: Count = {"pending": 1, "rows": 0, "rowsDone": 0}


class LoadWork:
    def __init__(self, context: Context, id: str, run: int, scratch: str) -> None:
        self._context, self._documents, self._id, self._scratch = context, context.documents, id, scratch
        self._files = context.backend.files
        self._name = name = keys.LOAD + (f"{id}|{run}" if run else id)
        self.plans = PartLog[Plan](self._documents, name + keys.LOAD_PLANS)
        self.checks = PartLog[CheckResult](self._documents, name + keys.LOAD_CHECKS)
        self.results = PartLog[PartResult](self._documents, name + keys.LOAD_PARTS)
        self.retried = PartLog[dict[str, str]](self._documents, name + keys.LOAD_RETRIED_PARTS)
        """The kind of each record, by id, of a part that was begun twice. It outlasts the load."""
        self._begun = PartLog[bool](self._documents, name + keys.LOAD_BEGUN_PARTS)
        self._errors = PartLog[str](self._documents, name)

    def save_parts(self, parts: Iterable[bytes]) -> Plan:
        """Store a file for each part's JSON. A retry may split otherwise, so each try has its own folder."""
        folder, count = self._new_folder(), 0
        for count, part in enumerate(parts, 1):
            self._files.put(f"{folder}/{count - 1}", encode_part(part))
        return {"folder": folder, "parts": count}

    def read_part(self, plan: Plan, number: int) -> PartContent:
        content: PartContent = decode_part(self._files.get(f"{plan['folder']}/{number}"))
        return content

    def save_renames(self, by_part: dict[str, Renames]) -> dict[str, str]:
        """Store each part's renames in a file, and return the files' names by part."""
        folder = self._new_folder()
        files = {part: f"{folder}/{number}" for number, part in enumerate(by_part)}
        for part, file in files.items():
            self._files.put(file, encode_part(orjson.dumps(by_part[part])))
        return files

    def read_renames(self, file: str) -> Renames:
        renames: Renames = decode_part(self._files.get(file))
        return renames

    def discard_parts(self, plan: Plan) -> None:
        self._files.delete(self._files.names(plan["folder"]))

    def enter_plan(self, name: str, plan: Plan, rows: int = 0) -> None:
        event = load_event(self._context, self._id, SendParts(self._id, name))
        self._enter(self.plans.put(name, plan, 0, event), parts=plan["parts"], rows=rows)

    def enter_check(self, part: str, result: CheckResult, rows_done: int) -> None:
        self._enter(self.checks.put(part, result, 0), rows_done=rows_done)

    def enter_result(self, part: str, result: PartResult, rows_done: int) -> None:
        self._enter(self.results.put(part, result, 0), rows_done=rows_done)

    def begin_part(self, part: str) -> bool:
        """Mark a part as begun. False if it has been begun before."""
        if not (is_first := self._documents.put(self._begun.put(part, True, 0))):
            self._documents.put(self._begun.put(part, True, 1))
        return is_first

    def is_begun_again(self, part: str) -> bool:
        stored = self._documents.get(self._name + keys.LOAD_BEGUN_PARTS, part)
        return bool(stored and stored.revision > 1)

    def count(self) -> Count:
        stored = self._documents.get(self._name, _COUNT)
        return stored.value if stored else _UNPLANNED

    def fail(self, error: str) -> None:
        self._errors.save(_ERROR, error)

    def error(self) -> str | None:
        return self._errors.get(_ERROR)

    def _new_folder(self) -> str:
        return f"{self._scratch}/{secrets.token_hex(4)}"

    def _enter(self, step: Put, parts: int = 0, rows: int = 0, rows_done: int = 0) -> None:
        """Store a step unless it is stored, and count it. The last one sends `FinishLoad`."""

        def plan() -> list[Put]:
            if self._documents.get(step.name, step.part):
                return []
            stored = self._documents.get(self._name, _COUNT)
            before: Count = stored.value if stored else _UNPLANNED
            pending = max(before["pending"] - 1, 0) + parts
            after = Count(pending=pending, rows=before["rows"] + rows, rowsDone=before["rowsDone"] + rows_done)
            then = None if pending else load_event(self._context, self._id, FinishLoad(self._id))
            return [step, Put(self._name, _COUNT, after, stored.revision if stored else 0, then, KEEP_SECONDS)]

        self._documents.transact("counting a load's parts", plan)


def part_name(plan: str, number: int) -> str:
    return f"{plan}|{number:06}"


def load_event(context: Context, id: str, message: Message) -> Event:
    """Make the event that sends one of a load's messages. They all have its id as their correlation id."""
    return {**context.message_event(message), "correlationId": id}

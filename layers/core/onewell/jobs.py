"""Background jobs, which put stored records through the pipeline again after a change of configuration.

A planner splits a job into parts. Each part takes its records all the way to their masters, so a job whose
parts are done has had its whole effect.
"""

import secrets
import uuid
from collections.abc import Sequence
from typing import NamedTuple

from onewell.context import MESSAGE_IDS
from onewell.documents import MAIN, Put
from onewell.errors import NotFound
from onewell.mapping.transformation import is_transformed
from onewell.records.kinds import parse_kind, parse_pattern
from onewell.values import Json, batched
from onewell.wells.writer import RowWriter
from onewell.workspace import Workspace

_KEEP_SECONDS = 30 * 24 * 3600
_PARTS_SENT_TOGETHER = 50


class NewJob(NamedTuple):
    id: str
    put: Put
    """Committing this starts the job."""


class Jobs:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._context = workspace.context
        self._documents = workspace.context.documents

    def prepare(self, kinds: Sequence[str] | None, source: str | None = None, id: str | None = None) -> NewJob:
        """A job over these kinds, or all. With `source`, over that source's well rows, read again first."""
        id = id or str(uuid.uuid4())
        job = {"kinds": kinds, "source": source}
        return NewJob(id, Put(f"job|{id}", MAIN, job, None, self._context.stamped({"job": id}), _KEEP_SECONDS))

    def start(self, job: NewJob) -> str:
        self._documents.put(job.put)
        return job.id

    def progress(self, id: str) -> Json:
        parts = {part: stored for part, (_, stored) in self._documents.parts(f"job|{id}")}
        if MAIN not in parts:
            raise NotFound(f"there is no job {id}")
        plan = parts[MAIN].get("plan")
        done = [stored for part, stored in parts.items() if plan and part.startswith(plan)]
        failed = parts[MAIN].get("failed") or any(each.get("failed") for each in done)
        finished = plan is not None and len(done) == parts[MAIN]["parts"]
        return {
            "id": id,
            "state": "failed" if failed else "done" if finished else "running",
            "records": parts[MAIN].get("records"),
            "recordsDone": sum(each["records"] for each in done),
            "mastersChanged": sum(each["masters"] for each in done),
        }

    def handle(self, message: Json) -> None:
        if "part" in message:
            self._run_part(message)
        else:
            self._plan(message["job"])

    def give_up(self, message: Json) -> None:
        name = f"job|{message['job']}"
        if "part" in message:
            self._note(name, message["part"], {"records": 0, "masters": 0, "failed": True})
        elif job := self._documents.get(name):
            self._note(name, MAIN, {**job.value, "failed": True})

    def _plan(self, id: str) -> None:
        stored = self._documents.get(f"job|{id}")
        if not stored or "plan" in stored.value:
            return
        job, catalogue = stored.value, self._workspace.records.catalogue
        patterns = [parse_pattern(kind) for kind in job["kinds"]] if job["kinds"] else [None]
        kinds = {kind for pattern in patterns for kind in catalogue.kinds(pattern) if not parse_kind(kind).is_golden}
        # A planner that is retried may cut the parts differently, so each try names its own.
        plan, parts, records = secrets.token_hex(4), 0, 0
        for some in batched(batched(catalogue.ids(sorted(kinds)), MESSAGE_IDS), _PARTS_SENT_TOGETHER):
            messages = [
                {"job": id, "part": f"{plan}|{number}", "source": job["source"], "ids": ids}
                for number, ids in enumerate(some, parts)
            ]
            self._context.send("jobs", messages)
            parts, records = parts + len(some), records + sum(map(len, some))
        self._note(f"job|{id}", MAIN, {**job, "failed": False, "plan": plan, "parts": parts, "records": records})

    def _run_part(self, message: Json) -> None:
        ids = message["ids"]
        if message["source"] is not None:
            ids = RowWriter(self._context).rework(ids, message["source"])
        kinds = {id: parse_kind(head.record["kind"]) for id, head in self._workspace.records.heads(ids).items()}
        wks = [id for id, kind in kinds.items() if kind.is_mastered]
        if raw := [id for id, kind in kinds.items() if is_transformed(kind)]:
            wks += [id for id in self._workspace.transformation.run(raw) if ":master-data--" in id]
        masters = self._workspace.mastering.run(wks) if wks else ()
        self._note(f"job|{message['job']}", message["part"], {"records": len(message["ids"]), "masters": len(masters)})

    def _note(self, name: str, part: str, value: Json) -> None:
        self._documents.put(Put(name, part, value, keep_seconds=_KEEP_SECONDS))

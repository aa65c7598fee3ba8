"""Does the step of a job that a message names.

A planner splits a job into parts. Each part takes its records all the way to their masters, so a job whose
parts are done has had its whole effect.
"""

import secrets
from collections.abc import Iterator, Sequence

from onewell.core.errors import Invalid
from onewell.core.json import Json, batched
from onewell.mastering.preview import Preview
from onewell.osdu.kinds import parse_pattern, rule_family
from onewell.pipeline.jobs import KEEP_SECONDS
from onewell.pipeline.stages import carry
from onewell.services import Services
from onewell.sources.row_store import RowStore
from onewell.storage.context import IDS_PER_MESSAGE
from onewell.storage.documents import MAIN, Put

_PARTS_SENT_TOGETHER = 50


class JobRunner:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._context = services.context
        self._documents = services.context.documents

    def handle(self, message: Json) -> None:
        if "part" in message:
            self._run_part(message)
        elif message["task"]:
            self._plan(message["job"], message["task"])
        else:
            self._preview(f"job|{message['job']}")

    def give_up(self, message: Json, error: str) -> None:
        self._note(f"job|{message['job']}", message.get("part", MAIN), {"records": 0, "masters": 0, "error": error})

    def _preview(self, name: str) -> None:
        if not (job := self._documents.get(name)) or not (document := job.value.get("preview")):
            return
        rules = self._services.rules
        preview = Preview(
            self._context, rules.current(), rules.supposing(rules.check(document)), rule_family(document["kind"])
        )
        try:
            self._note(name, MAIN, {"result": preview.report()})
        except Invalid as error:
            self._note(name, MAIN, {"error": str(error)})

    def _plan(self, id: str, task: Json) -> None:
        # A planner that is retried may cut the parts differently, so each try names its own.
        plan, parts, records = secrets.token_hex(4), 0, 0
        for some in batched(
            batched(task.get("ids") or self._ids(task["kinds"]), IDS_PER_MESSAGE), _PARTS_SENT_TOGETHER
        ):
            how = {"job": id, **{name: task.get(name) for name in ("source", "rebuild", "announce")}}
            self._context.send(
                "jobs", [{**how, "part": f"{plan}|{n}", "ids": ids} for n, ids in enumerate(some, parts)]
            )
            parts, records = parts + len(some), records + sum(map(len, some))
        self._note(f"job|{id}", MAIN, {"plan": plan, "parts": parts, "records": records})

    def _ids(self, wanted: Sequence[str] | None) -> Iterator[str]:
        catalogue = self._services.records.catalogue
        patterns = [parse_pattern(kind) for kind in wanted] if wanted else [None]
        return catalogue.ids(sorted({kind for pattern in patterns for kind in catalogue.kinds(pattern)}))

    def _run_part(self, message: Json) -> None:
        ids = message["ids"]
        if message["source"] is not None:
            ids = RowStore(self._context).rework(ids, message["source"])
        heads = self._services.records.heads(ids)
        if message["announce"]:
            live = (head.record for head in heads.values() if not head.deleted)
            self._context.publish_changes({"id": each["id"], "kind": each["kind"], "op": "create"} for each in live)
        kinds = {id: head.record["kind"] for id, head in heads.items()}
        masters = carry(self._services, kinds, retry_key=message["part"], rebuild=bool(message["rebuild"]))
        self._note(f"job|{message['job']}", message["part"], {"records": len(message["ids"]), "masters": len(masters)})

    def _note(self, name: str, part: str, value: Json) -> None:
        self._documents.put(Put(name, part, value, keep_seconds=KEEP_SECONDS))

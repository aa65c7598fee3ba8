"""Does the step of a job that a message names.

A planner splits a job into parts. Each part takes its records all the way to their masters, so a job whose
parts are done has had its whole effect.
"""

import secrets
from collections.abc import Callable, Iterator, Sequence
from itertools import batched

from onewell.core.errors import Invalid
from onewell.core.json import Json
from onewell.mastering.preview import Preview
from onewell.mastering.stores import MasteringStores
from onewell.osdu.kinds import parse_pattern, rule_family
from onewell.pipeline.jobs import KEEP_SECONDS
from onewell.pipeline.stages import Stages
from onewell.sources.row_store import RowStore
from onewell.storage.documents import MAIN, Put
from onewell.storage.messages import IDS_PER_MESSAGE, PlanJob, PreviewRules, RunJobPart

_PARTS_SENT_TOGETHER = 50


class JobRunner:
    def __init__(self, stores: MasteringStores, stages: Stages, row_store: Callable[[], RowStore]) -> None:
        self._stores, self._stages, self._row_store = stores, stages, row_store
        self._context, self._documents, self._records = stores.context, stores.context.documents, stores.records

    def fail(self, message: PlanJob | PreviewRules | RunJobPart, error: str) -> None:
        part = message.part if isinstance(message, RunJobPart) else MAIN
        self._note(f"job|{message.job}", part, {"records": 0, "masters": 0, "error": error})

    def preview(self, message: PreviewRules) -> None:
        name = f"job|{message.job}"
        if not (job := self._documents.get(name)) or not (document := job.value.get("preview")):
            return
        rules = self._stores.rules
        preview = Preview(self._stores, rules.supposing(rules.check(document)), rule_family(document["kind"]))
        try:
            self._note(name, MAIN, {"result": preview.report()})
        except Invalid as error:
            self._note(name, MAIN, {"error": str(error)})

    def plan(self, message: PlanJob) -> None:
        # A planner that is retried may cut the parts differently, so each try names its own.
        task, plan, parts, records = message.task, secrets.token_hex(4), 0, 0
        for some in batched(batched(task.ids or self._ids(task.kinds), IDS_PER_MESSAGE), _PARTS_SENT_TOGETHER):
            self._context.send(
                RunJobPart(message.job, f"{plan}|{number}", ids, task.source, task.rebuild, task.republish)
                for number, ids in enumerate(some, parts)
            )
            parts, records = parts + len(some), records + sum(map(len, some))
        self._note(f"job|{message.job}", MAIN, {"plan": plan, "parts": parts, "records": records})

    def _ids(self, wanted: Sequence[str] | None) -> Iterator[str]:
        kind_index = self._records.kind_index
        patterns = [parse_pattern(kind) for kind in wanted] if wanted else [None]
        return kind_index.ids(sorted({kind for pattern in patterns for kind in kind_index.kinds(pattern)}))

    def run_part(self, message: RunJobPart) -> None:
        ids = message.ids if message.source is None else self._row_store().rework(message.ids, message.source)
        heads = self._records.heads(ids)
        if message.republish:
            live = (head.record for head in heads.values() if not head.deleted)
            self._context.publish_changes({"id": each["id"], "kind": each["kind"], "op": "create"} for each in live)
        kinds = {id: head.record["kind"] for id, head in heads.items()}
        masters = self._stages.run(kinds, retry_key=message.part, rebuild=message.rebuild)
        counts = {"records": len(message.ids), "affected": len(ids), "masters": len(masters)}
        self._note(f"job|{message.job}", message.part, counts)

    def _note(self, name: str, part: str, value: Json) -> None:
        self._documents.put(Put(name, part, value, keep_seconds=KEEP_SECONDS))

"""Does the step of a job that a message names.

A planner splits a job into parts. Each part takes its records all the way to their masters, so a job whose
parts are done has had its whole effect.
"""

import secrets
from collections.abc import Callable, Iterator, Sequence

from onewell.core.errors import Invalid
from onewell.mastering.preview import Preview
from onewell.mastering.stores import MasteringStores
from onewell.osdu.kinds import parse_pattern, rule_family
from onewell.pipeline.jobs import Jobs, JobStep
from onewell.pipeline.parts import in_parts, send_parts
from onewell.pipeline.stages import Stages
from onewell.sources.row_store import RowStore
from onewell.storage.documents import MAIN
from onewell.storage.messages import PlanJob, PreviewRules, RunJobPart


class JobRunner:
    def __init__(self, jobs: Jobs, stores: MasteringStores, stages: Stages, row_store: Callable[[], RowStore]) -> None:
        self._jobs, self._stores, self._stages, self._row_store = jobs, stores, stages, row_store
        self._context, self._records = stores.context, stores.records

    def fail(self, message: PlanJob | PreviewRules | RunJobPart, error: str) -> None:
        part = message.part if isinstance(message, RunJobPart) else MAIN
        self._jobs.steps(message.job).save(part, {"records": 0, "masters": 0, "error": error})

    def preview(self, message: PreviewRules) -> None:
        steps = self._jobs.steps(message.job)
        if not (job := steps.get(MAIN)) or not (document := job.get("preview")):
            return
        rules = self._stores.rules
        preview = Preview(self._stores, rules.supposing(rules.check(document)), rule_family(document["kind"]))
        try:
            steps.save(MAIN, {"result": preview.report()})
        except Invalid as error:
            steps.save(MAIN, {"error": str(error)})

    def plan(self, message: PlanJob) -> None:
        task, plan, records = message.task, secrets.token_hex(4), 0

        def messages() -> Iterator[RunJobPart]:
            nonlocal records
            for number, ids in enumerate(in_parts(task.ids or self._ids(task.kinds))):
                records += len(ids)
                yield RunJobPart(message.job, f"{plan}|{number}", ids, task.source, task.rebuild, task.republish)

        parts = send_parts(self._context, messages())
        self._jobs.steps(message.job).save(MAIN, {"plan": plan, "parts": parts, "records": records})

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
        done = JobStep(records=len(message.ids), affected=len(ids), masters=len(masters))
        self._jobs.steps(message.job).save(message.part, done)

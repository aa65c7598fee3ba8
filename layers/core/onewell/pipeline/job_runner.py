"""Does the step of a job that a message names.

A planner splits a job into parts. Each part takes its records all the way to their masters, so a job whose
parts are done has had its whole effect.
"""

import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence

from onewell.core.errors import Invalid
from onewell.mastering.preview import Preview
from onewell.mastering.stores import MasteringStores
from onewell.osdu.kinds import parse_pattern, rule_family
from onewell.pipeline.jobs import Jobs, JobStep
from onewell.pipeline.parts import in_parts, send_parts
from onewell.pipeline.stages import Stages
from onewell.sources.row_store import RowStore
from onewell.storage.documents import MAIN
from onewell.storage.messages import JobTask, PlanJob, PreviewRules, RunJobPart
from onewell.wells.row_ids import is_made_from_a_row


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
        preview = Preview(self._stores, rules.book_with(rules.check(document)), rule_family(document["kind"]))
        try:
            steps.save(MAIN, {"result": preview.report()})
        except Invalid as error:
            steps.save(MAIN, {"error": str(error)})

    def plan(self, message: PlanJob) -> None:
        task, plan, records = message.task, secrets.token_hex(4), 0

        def messages() -> Iterator[RunJobPart]:
            nonlocal records
            for number, ids in enumerate(in_parts(self.ids(task))):
                records += len(ids)
                yield RunJobPart(
                    message.job, f"{plan}|{number}", ids, task.source, task.rebuild, task.republish, task.rework
                )

        parts = send_parts(self._context, messages())
        self._jobs.steps(message.job).save(MAIN, {"plan": plan, "parts": parts, "records": records})

    def ids(self, task: JobTask) -> Iterable[str]:
        """List the records that a task is about."""
        if task.ids:
            return task.ids
        kind_index = self._records.kind_index
        patterns = [parse_pattern(kind) for kind in task.kinds] if task.kinds else [None]
        return kind_index.ids(sorted({kind for pattern in patterns for kind in kind_index.kinds(pattern)}))

    def run_part(self, message: RunJobPart) -> None:
        self._jobs.steps(message.job).save(message.part, self.process(message.ids, message, retry_key=message.part))

    def process(self, ids: Sequence[str], task: JobTask | RunJobPart, *, retry_key: str) -> JobStep:
        """Put some of a job's records through the pipeline."""
        affected = ids if task.source is None else self._row_store().rework(ids, task.source)
        if task.rework:
            self._row_store().rework(ids)
        heads = self._records.heads(affected)
        if task.republish:
            live = (head.record for head in heads.values() if not head.deleted)
            self._context.publish_changes({"id": each["id"], "kind": each["kind"], "op": "create"} for each in live)
        # What is made from a row is mastered with the reworked row, and not as it is now.
        records = (head.record for head in heads.values() if not (task.rework and is_made_from_a_row(head.record)))
        kinds = {record["id"]: record["kind"] for record in records}
        masters = self._stages.run(kinds, retry_key=retry_key, rebuild=task.rebuild)
        return {"records": len(ids), "affected": len(affected), "masters": len(masters)}

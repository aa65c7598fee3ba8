"""Background jobs, which put stored records through the pipeline again after a change of configuration."""

from typing import Literal, NamedTuple, NotRequired, TypedDict

from onewell.core.errors import NotFound
from onewell.core.json import Json
from onewell.mastering.preview_report import PreviewReport
from onewell.pipeline.parts import PartLog
from onewell.storage import keys
from onewell.storage.context import Context
from onewell.storage.documents import MAIN, Put
from onewell.storage.messages import JobTask, PlanJob, PreviewRules


class JobStep(TypedDict, total=False):
    """What is stored for a job, or for one of its parts."""

    preview: Json | None
    """The rules to preview."""
    result: PreviewReport
    plan: str
    """Starts the name of each part. A planner that is retried may split otherwise, so each try has its own."""
    parts: int
    records: int
    affected: int
    masters: int
    error: str


class JobProgress(TypedDict):
    """How far a background job has got."""

    id: str
    state: Literal["running", "done", "failed"]
    records: int | None
    """Null until the job has been planned."""
    recordsDone: int
    recordsAffected: int
    """Of those done, the ones that the job is about. For a source document, its rows and what they name."""
    mastersChanged: int
    error: NotRequired[str]
    result: NotRequired[PreviewReport]


class NewJob(NamedTuple):
    id: str
    put: Put
    """Committing this starts the job."""


class Jobs:
    def __init__(self, context: Context) -> None:
        self._context, self._documents = context, context.documents

    def prepare(self, task: JobTask, id: str | None = None) -> NewJob:
        """Make a job that has not started yet. Its id is by default the correlation id."""
        return self._new(PlanJob(id or self._context.correlation_id, task), None)

    def prepare_preview(self, rules: Json) -> NewJob:
        """Make a job that reports what these rules would change."""
        return self._new(PreviewRules(self._context.correlation_id), rules)

    def _new(self, message: PlanJob | PreviewRules, rules: Json | None) -> NewJob:
        event = self._context.message_event(message)
        return NewJob(message.job, self.steps(message.job).put(MAIN, {"preview": rules}, event=event))

    def steps(self, id: str) -> PartLog[JobStep]:
        return PartLog(self._documents, keys.JOB + id)

    def start(self, job: NewJob) -> str:
        self._documents.put(job.put)
        return job.id

    def progress(self, id: str) -> JobProgress:
        parts = dict(self.steps(id).all())
        if MAIN not in parts:
            raise NotFound(f"there is no job {id}")
        job = parts[MAIN]
        done = [stored for part, stored in parts.items() if "plan" in job and part.startswith(job["plan"])]
        errors = [each["error"] for each in (job, *done) if "error" in each]
        finished = "result" in job or ("plan" in job and len(done) == job["parts"])
        progress: JobProgress = {
            "id": id,
            "state": "failed" if errors else "done" if finished else "running",
            "records": job.get("records"),
            "recordsDone": sum(each["records"] for each in done),
            "recordsAffected": sum(each.get("affected", each["records"]) for each in done),
            "mastersChanged": sum(each["masters"] for each in done),
        }
        if errors:
            progress["error"] = errors[0]
        if "result" in job:
            progress["result"] = job["result"]
        return progress

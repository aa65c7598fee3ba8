"""Upgrades data of format 1 to format 2.

Every stored body can be read as it is. What changes is what follows from it: each well row is normalised again, and
every record is mapped and mastered under this release's rules. Golden ids, decisions and earlier versions stay.
"""

from collections.abc import Iterable

from onewell.admin.faults import OnProgress
from onewell.admin.installation import Installation
from onewell.core.errors import NotFound
from onewell.pipeline.jobs import JobProgress, Jobs
from onewell.pipeline.parts import in_parts
from onewell.storage.context import Context
from onewell.storage.messages import JobTask
from onewell.storage.ports import Backend

UPGRADE_JOB = "upgrade-to-format-2"
_TASK = JobTask(rebuild=True, rework=True)


def start_upgrade(backend: Backend, partitions: Iterable[str]) -> None:
    """Start the job that upgrades each partition, unless it is running. Doing it twice changes nothing more."""
    for partition in partitions:
        if not ((job := upgrade_progress(backend, partition)) and job["state"] == "running"):
            jobs = Jobs(Context(backend, partition, UPGRADE_JOB))
            jobs.start(jobs.prepare(_TASK))


def upgrade_progress(backend: Backend, partition: str) -> JobProgress | None:
    """Read how far a partition's upgrade has got. None if it has had none in the last 30 days."""
    try:
        return Jobs(Context(backend, partition)).progress(UPGRADE_JOB)
    except NotFound:
        return None


def upgrade_here(installation: Installation, on_progress: OnProgress) -> None:
    """Do the jobs' work in this process, so that a restore can verify the result."""
    for partition in installation.partitions():
        context = Context(installation.backend, partition, UPGRADE_JOB)
        for number, ids in enumerate(in_parts(installation.services(context).job_runner.ids(_TASK))):
            of_part = Context(installation.backend, partition, UPGRADE_JOB, is_worker=True, deferred_statuses=[])
            installation.services(of_part).job_runner.process(ids, _TASK, retry_key=f"{UPGRADE_JOB}|{number}")
            on_progress("Upgrading", len(ids))

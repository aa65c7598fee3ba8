"""Waits for an upgrade of the stored data, showing its progress."""

from collections.abc import Callable, Sequence

from onewell.admin.upgrade import upgrade_progress
from onewell.cli.terminal import progress_bars
from onewell.core.errors import OnewellError
from onewell.storage.ports import Backend


def wait_for_upgrade(
    backend: Backend, partitions: Sequence[str], wait_until: Callable[[Callable[[], bool]], None]
) -> None:
    """Return once no partition is being upgraded. `wait_until` calls its argument until that says so."""
    jobs = {partition: upgrade_progress(backend, partition) for partition in partitions}
    if not (running := [partition for partition, job in jobs.items() if job and job["state"] == "running"]):
        return
    with progress_bars() as bars:
        tasks = {partition: bars.add_task(f"Upgrading {partition}", total=None) for partition in running}

        def is_over() -> bool:
            for partition, task in tasks.items():
                if job := upgrade_progress(backend, partition):
                    jobs[partition] = job
                    bars.update(task, total=job["records"], completed=job["recordsDone"])
            return not any(job and job["state"] == "running" for job in jobs.values())

        wait_until(is_over)
        is_over()
    for partition in running:
        if (job := jobs[partition]) and "error" in job:
            raise OnewellError(f"the upgrade of {partition} failed: {job['error']}; see `onewell dead-letters`")

"""`onewell apply`: saves configuration documents, and waits for the jobs that they start."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from onewell.cli.clients.base import WELLS, Client
from onewell.cli.connection import open_client
from onewell.cli.files import read_documents
from onewell.cli.options import Partition
from onewell.cli.terminal import counted, progress_bars, say
from onewell.core.errors import Invalid, OnewellError

if TYPE_CHECKING:
    from onewell.admin.apply_result import ApplyResult
    from onewell.pipeline.jobs import JobProgress

app = typer.Typer()


@app.command()
def apply(
    files: Annotated[list[Path], typer.Argument(help="JSON files, each holding one document or an array.")],
    catalogue: Annotated[
        bool, typer.Option("--catalogue", help="Add common and public feeds and datasets to the catalogue.")
    ] = False,
    partition: Partition = None,
) -> None:
    """Save sources, mappings, rules, feeds and datasets, and wait for their effect."""
    with open_client(partition) as client:
        apply_documents(client, [each for file in files for each in read_documents(file)], catalogue=catalogue)


def apply_documents(client: Client, documents: Sequence[tuple[str, Any]], *, catalogue: bool = False) -> None:
    """Save documents, each given with its name in errors, and print what became of each."""
    body = [document for _, document in documents]
    try:
        results: list[ApplyResult] = client.call("POST", f"{WELLS}/apply", body, catalogue=str(catalogue))["results"]
    except Invalid as error:
        if not (match := re.fullmatch(r"\[(\d+)\]\.?(.*)", error.at)):
            raise
        where = ", ".join(filter(None, [documents[int(match[1])][0], match[2]]))
        raise Invalid(where, f"{error.detail} (nothing was saved)") from error
    jobs = wait_for_jobs(client, [result["job"] for result in results if result["job"]])
    for result in results:
        effect = result["summary"]
        if (job := jobs.get(result["job"] or "")) and job["recordsAffected"]:
            effect += f", and applied to {counted(job['recordsAffected'], 'record')}"
        elif job and result["type"] == "source":
            effect += "; the source has no rows so far"
        say(f"{result['type']} for {result['name']}: {effect}")


def wait_for_jobs(client: Client, ids: Sequence[str]) -> dict[str, JobProgress]:
    """Wait for some jobs with a progress bar, and return them by id. A failed job is an error."""
    with progress_bars() as bars:
        task = bars.add_task("Working", total=None, visible=False)

        def show(jobs: list[JobProgress]) -> None:
            total = sum(job["records"] or 0 for job in jobs)
            bars.update(task, completed=sum(job["recordsDone"] for job in jobs), total=total, visible=total > 0)

        jobs = client.wait_for_jobs(ids, show)
    if failed := [job for job in jobs if job["state"] != "done"]:
        raise OnewellError(f"the job {failed[0]['id']} failed: {failed[0].get('error')}")
    return {job["id"]: job for job in jobs}

"""`onewell apply`."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from onewell.cli.client import WELLS, Client, open_client
from onewell.cli.terminal import counted, progress_bars, read_file, say
from onewell.core.errors import Invalid, OnewellError
from onewell.core.json import Json, parse_json


def run_apply(files: Sequence[Path], partition: str | None, *, catalogue: bool) -> None:
    with open_client(partition) as client:
        apply_documents(client, [each for file in files for each in read_documents(file)], catalogue=catalogue)


def apply_documents(client: Client, documents: Sequence[tuple[str, Any]], *, catalogue: bool = False) -> None:
    body = [document for _, document in documents]
    try:
        results = client.call("POST", f"{WELLS}/apply", body, catalogue=str(catalogue))["results"]
    except Invalid as error:
        if not (match := re.fullmatch(r"\[(\d+)\]\.?(.*)", error.at)):
            raise
        where = ", ".join(filter(None, [documents[int(match[1])][0], match[2]]))
        raise Invalid(where, f"{error.detail} (nothing was saved)") from error
    jobs = wait_for(client, [result["job"] for result in results if result["job"]])
    for result in results:
        effect = "saved" if result["changed"] else "unchanged"
        if (job := jobs.get(result["job"])) and job["records"]:
            effect = f"saved, and applied to {counted(job['records'], 'record')}"
        say(f"{result['type']} for {result['name']}: {effect}")


def wait_for(client: Client, ids: Sequence[str]) -> dict[str, Json]:
    with progress_bars() as bars:
        task = bars.add_task("Working", total=None, visible=False)

        def show(jobs: list[Json]) -> None:
            total = sum(job["records"] or 0 for job in jobs)
            bars.update(task, completed=sum(job["recordsDone"] for job in jobs), total=total, visible=total > 0)

        jobs = client.wait(ids, show)
    if failed := [job for job in jobs if job["state"] != "done"]:
        raise OnewellError(f"the job {failed[0]['id']} failed: {failed[0].get('error')}")
    return {job["id"]: job for job in jobs}


def read_documents(file: Path) -> list[tuple[str, Any]]:
    """Each document in the file, with how to name it in an error."""
    content = read_file(file)
    try:
        parsed = parse_json(content)
    except Invalid as error:
        raise Invalid(str(file), str(error)) from error
    if isinstance(parsed, list):
        return [(f"{file}[{index}]", document) for index, document in enumerate(parsed)]
    return [(str(file), parsed)]

"""Finds the work that a backup would miss: loads and messages whose data is not stored yet."""

import time
from datetime import datetime
from typing import NamedTuple

from onewell.admin.faults import OnProgress
from onewell.admin.installation import Installation
from onewell.auth.principal import Principal
from onewell.ingest.loads import Loads
from onewell.storage.context import Context

_REDONE_QUEUES = ("changes", "transform", "master", "monitoring")
"""The queues whose work follows from what is stored, so that a restore does it again."""
_POLL_SECONDS = 2


class LoadState(NamedTuple):
    partition: str
    id: str
    state: str
    started: datetime
    files: list[str]
    reads_share: bool

    def __str__(self) -> str:
        files = f" of {', '.join(self.files[:3])}" if self.files else ""
        return f"the load {self.id}{files} in {self.partition}"


def list_loads(installation: Installation, partition: str) -> list[LoadState]:
    """List a partition's loads, whoever started them."""
    return [
        LoadState(
            partition,
            load["id"],
            load["state"],
            datetime.fromisoformat(load["startedAt"]),
            [file["file"] for file in load["files"]],
            reads_share="full" in load,
        )
        for _, load in _loads(installation, partition).newest_first()
        if load
    ]


def finish_work(installation: Installation, seconds: float, on_progress: OnProgress) -> list[str]:
    """Do the queued work, or wait up to `seconds` for the workers to do it. Describe whatever is left."""
    installation.settle()
    running = [
        load
        for partition in installation.partitions()
        for load in list_loads(installation, partition)
        if load.state == "running"
    ]
    deadline = time.monotonic() + seconds
    while (left := _work_in_progress(installation, running)) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
        on_progress("Seconds waited for work in progress", _POLL_SECONDS)
    dead = installation.dead_letters.summarise()
    return [*left, *(f"{each.queue} has dead letters ({each.size:,})" for each in dead)]


def _work_in_progress(installation: Installation, loads: list[LoadState]) -> list[str]:
    """Describe the loads that are still running, and the queues that have messages.

    Both are needed: between two of a load's steps, its next message is in the table's stream and in no queue.
    """
    running = [
        f"{load} is still running"
        for load in loads
        if _loads(installation, load.partition).progress(load.id)["state"] == "running"
    ]
    waiting = {queue: count for queue, count in installation.queued().items() if queue not in _REDONE_QUEUES}
    return [*running, *(f"the {queue} queue has messages ({count:,})" for queue, count in waiting.items() if count)]


def _loads(installation: Installation, partition: str) -> Loads:
    return installation.services(Context(installation.backend, partition)).loads(Principal.operator(partition))

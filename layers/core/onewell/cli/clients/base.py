"""What a command can ask of onewell, wherever the data is."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal
from urllib.parse import quote

from onewell.core.errors import Invalid, NotFound, OnewellError

if TYPE_CHECKING:
    from onewell.api.paging import Page
    from onewell.core.json import Json
    from onewell.ingest.replies import LoadProgress
    from onewell.pipeline.jobs import JobProgress
    from onewell.reporting.partitions import PartitionSummary

DATASETS = "/api/dataset/v1"
MASTERING = "/data-mastering/v1"
WELLS = "/api/wells/v1"

type SourcedFiles = Sequence[tuple[Path, str | None]]
"""Files to load, each with the name of its source if one was given."""
type ReportFile = Literal["rejects", "vanished"]


def path_segment(id: str) -> str:
    """Escape an id for use in a route's path."""
    return quote(id, safe="")


class Client(ABC):
    """Calls the API, so that a command does the same on a data folder as on a server."""

    def call(self, method: str, path: str, body: Any = None, **query: str | None) -> Any:
        """Call a route and return its reply, or raise the error that it answers with."""
        status, reply = self._request(method, path, body, {name: value for name, value in query.items() if value})
        reply = reply.get("error", reply) if status >= 400 else reply  # as the dataset API has it
        if status == Invalid.status:
            at, _, problem = reply["message"].partition(": ")
            raise Invalid(at, problem) if problem else Invalid("", at)
        if status >= 400:
            raise (NotFound if status == NotFound.status else OnewellError)(reply.get("message", f"status {status}"))
        return reply

    def listing(self, path: str, **query: str | None) -> Iterator[Any]:
        """Yield the results of every page. The first is fetched at once, so that a refusal comes before any output."""

        def results(page: Page[Any]) -> Iterator[Any]:
            yield from page["results"]
            while page["cursor"]:
                page = self.call("GET", path, cursor=page["cursor"], **query)
                yield from page["results"]

        return results(self.call("GET", path, **query))

    def describe_partition(self) -> PartitionSummary:
        summary: PartitionSummary = self.call("GET", f"{WELLS}/partition")
        return summary

    def check_partition(self, *, even_default: bool = False) -> None:
        """Raise `NotFound`, with the near miss, if the partition has no data."""
        from onewell.reporting.partitions import check_partition

        check_partition(self.describe_partition(), even_default=even_default)

    def entity_named(self, name: str) -> str:
        """Return an entity's name in its proper case, or raise `Invalid` with the near miss."""
        from onewell.reporting.partitions import entity_named

        return entity_named(name, self.describe_partition()["entities"])

    def export(self, entity: str, *, as_crosswalk: bool) -> Iterator[Any]:
        """Yield an entity's golden records, or their crosswalk entries."""
        return self.listing(f"{WELLS}/export", entity=entity, crosswalk=str(as_crosswalk))

    def wait_for_jobs(self, ids: Sequence[str], show: Callable[[list[JobProgress]], None]) -> list[JobProgress]:
        """Wait for some jobs to end, showing their progress, and return how each ended."""

        def progress() -> list[JobProgress]:
            return [self.call("GET", f"{MASTERING}/jobs/{path_segment(id)}") for id in ids]

        def is_over() -> bool:
            show(jobs := progress())
            return all(job["state"] != "running" for job in jobs)

        self.wait_until(is_over)
        return progress()

    def load_progress(self, id: str) -> LoadProgress:
        progress: LoadProgress = self.call("GET", f"{WELLS}/loads/{id}")
        return progress

    @abstractmethod
    def wait_until(self, is_over: Callable[[], bool]) -> None:
        """Wait for work that has been started, asking now and then whether it is over."""

    @abstractmethod
    def run_due_checks(self) -> None:
        """Run the scheduled checks of deliveries, if no scheduler is there to run them."""

    @abstractmethod
    def start_load(self, files: SourcedFiles, options: Json, advance: Callable[[int], None]) -> str:
        """Start a load, and return its id. `advance` is told of rows read here, or of bytes sent."""

    @abstractmethod
    def fetch_report(self, load: LoadProgress, which: ReportFile, to: Path | None) -> str:
        """Return the path or URL of one of a load's report files, having copied it if `to` is given."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _request(self, method: str, path: str, body: Any, query: dict[str, str]) -> tuple[int, Any]:
        """Send one request, and return the status and the decoded body."""

"""Loads files of any kind, from the command line or from the landing bucket."""

from collections.abc import Callable
from datetime import datetime

import orjson

from onewell.access.principal import DEFAULT_PARTITION, Principal, parse_partition
from onewell.context import Context
from onewell.errors import Invalid
from onewell.ports import Backend
from onewell.records.files import load_records
from onewell.report import Report, rejects_csv
from onewell.wells.load import Options, Progress, WellLoader
from onewell.workspace import Workspace

MAX_FILE_BYTES = 512 * 1024 * 1024

_RECORD_FILES = (".json", ".jsonl", ".ndjson")


class Load:
    """Files that are loaded together, under one correlation id."""

    def __init__(self, context: Context, caller: Principal) -> None:
        self._context = context
        self._storage = Workspace(context).storage(caller)
        self._wells = WellLoader(context)
        self.reports: list[Report] = []

    def add(
        self, name: str, size: int, read: Callable[[], bytes], options: Options, progress: Progress = lambda *_: None
    ) -> None:
        report = Report(name)
        try:
            if size > MAX_FILE_BYTES:
                raise Invalid("", f"the file has {size:,} bytes, and the limit is {MAX_FILE_BYTES:,}", "split it")
            if name.lower().endswith(_RECORD_FILES):
                load_records(read(), self._storage, self._context.partition, report, progress)
            else:
                self._wells.load(read(), options, report, progress)
        except Invalid as error:
            report.refused = str(error)
        self.reports.append(report)

    def refuse(self, name: str, reason: str) -> None:
        self.reports.append(Report(name, refused=reason))

    def finish(self, folder: str) -> None:
        """Keeps the report, and any rejected rows, in a folder of the backend's files."""
        self._wells.withdraw_missing(all_read=not any(report.refused for report in self.reports))
        files = self._context.backend.files
        if any(report.rejected for report in self.reports):
            files.put(f"{folder}/rejects.csv", rejects_csv(self.reports))
        summary = {"correlationId": self._context.correlation_id, "files": [each.to_json() for each in self.reports]}
        files.put(f"{folder}/report.json", orjson.dumps(summary, option=orjson.OPT_INDENT_2))


def load_dropped(backend: Backend, key: str, size: int, read: Callable[[], bytes], dropped: datetime) -> Report:
    """Load a file from the landing bucket, whose key is `[[PARTITION/]SOURCE/]FILE`."""
    *folders, name = key.split("/")
    problem = "" if len(folders) <= 2 else "the key must be FILE, SOURCE/FILE or PARTITION/SOURCE/FILE"
    partition = DEFAULT_PARTITION
    try:
        partition = parse_partition(folders[0]) if len(folders) == 2 else partition
    except Invalid as error:
        problem = str(error)
    load = Load(Context(backend, partition), Principal.operator(partition))
    if problem:
        load.refuse(name, problem)
    else:
        # The time of the drop, not of this attempt, orders a well list's versions, so repeats change nothing.
        load.add(name, size, read, Options(source=folders[-1] if folders else None, received=dropped))
    load.finish(f"loads/{key[:900]}/{dropped:%Y%m%dT%H%M%S.%fZ}")
    return load.reports[0]

"""Loads files of any kind, from the command line or from the landing bucket."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import NamedTuple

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


class Given(NamedTuple):
    name: str
    size: int
    read: Callable[[], bytes]
    options: Options
    progress: Progress = lambda *_: None


def load_together(context: Context, caller: Principal, files: Sequence[Given], folder: str) -> list[Report]:
    """Keeps the report, and any rejected rows, in a folder of the backend's files."""
    reports = [Report(file.name) for file in files]
    by_source: dict[str | int, list[tuple[Given, Report]]] = {}
    for number, (file, report) in enumerate(zip(files, reports, strict=True)):
        by_source.setdefault(file.options.source or number, []).append((file, report))
    for group in by_source.values():
        _load_group(context, caller, group)
    _keep(context, reports, folder)
    return reports


def _load_group(context: Context, caller: Principal, group: list[tuple[Given, Report]]) -> None:
    wells, surveyed = WellLoader(context, group[0][0].options), []
    for file, report in group:
        try:
            if file.size > MAX_FILE_BYTES:
                raise Invalid("", f"the file has {file.size:,} bytes, and the limit is {MAX_FILE_BYTES:,}", "split it")
            if file.name.lower().endswith(_RECORD_FILES):
                load_records(file.read(), Workspace(context).storage(caller), context.partition, report, file.progress)
            else:
                surveyed.append((wells.survey(file.read(), report), file.progress))
        except Invalid as error:
            report.refused = str(error)
    for each, progress in surveyed:
        wells.store(each, progress)
    wells.withdraw_missing([report for _, report in group])


def _keep(context: Context, reports: list[Report], folder: str) -> None:
    files = context.backend.files
    if any(report.rejected for report in reports):
        files.put(f"{folder}/rejects.csv", rejects_csv(reports))
    summary = {"correlationId": context.correlation_id, "files": [each.to_json() for each in reports]}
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
    context, folder = Context(backend, partition), f"loads/{key[:900]}/{dropped:%Y%m%dT%H%M%S.%fZ}"
    if problem:
        _keep(context, [refused := Report(name, refused=problem)], folder)
        return refused
    # The time of the drop, not of this attempt, orders a well list's versions, so repeats change nothing.
    file = Given(name, size, read, Options(source=folders[-1] if folders else None, received=dropped))
    return load_together(context, Principal.operator(partition), [file], folder)[0]

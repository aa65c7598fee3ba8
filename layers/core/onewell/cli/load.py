"""`onewell load`."""

from collections.abc import Sequence
from contextlib import closing
from datetime import UTC
from pathlib import Path

from rich.progress import Progress

from onewell.cli.places import Local, data_folder, is_remote
from onewell.cli.summary import print_summary
from onewell.cli.terminal import plain, print_json, progress_bars, read_file
from onewell.errors import Invalid
from onewell.loading import Given, load_together
from onewell.report import Report, rejects_csv
from onewell.validation import located
from onewell.values import Json
from onewell.wells.dates import DateOrder, parse_instant
from onewell.wells.layout import check_target
from onewell.wells.load import Options
from onewell.wells.named import UNMASTERED

_ORDERS: dict[str, DateOrder] = {"MDY": "MDY", "DMY": "DMY"}
_STAGES = {"transform": "Transforming", "master": "Mastering"}


def file_options(
    files: Sequence[Path], sources: list[str], columns: list[str], order: str | None, as_of: str | None, replace: bool
) -> list[Options]:
    if len(sources) not in (0, 1, len(files)):
        raise Invalid("--source", f"is given {len(sources)} times for {len(files)} files", "give it once, or once each")
    if order is not None and order.upper() not in _ORDERS:
        raise Invalid("--date-order", "must be MDY or DMY")
    date_order = _ORDERS.get((order or "").upper())
    chosen = {}
    for text in columns:
        target, equals, header = text.partition("=")
        with located("--column"):
            if not equals:
                raise Invalid("", f"{text!r} is not TARGET=HEADER", "for example WELL_NAME=Lease")
            chosen[check_target(target)] = header
    with located("--as-of"):
        instant = None if as_of is None else parse_instant(as_of, date_order, UTC)
    names: Sequence[str | None] = sources if len(sources) > 1 else [sources[0] if sources else None] * len(files)
    return [Options(name, chosen, date_order, instant, replace) for name in names]


def run_load(
    files: Sequence[Path], options: Sequence[Options], rejects: Path | None, partition: str | None, *, as_json: bool
) -> int:
    if is_remote():
        raise Invalid("ONEWELL_URL", "load cannot send files to a server", "copy them to the stack's landing bucket")
    if rejects and (not rejects.parent.is_dir() or rejects.is_dir() or rejects.resolve() in map(Path.resolve, files)):
        raise Invalid("--rejects", f"{rejects} must be a file in an existing folder, and not one being loaded")
    with closing(Local(data_folder(), partition)) as local:
        reports, summary = load_files(local, files, options)
    if rejects:
        rejects.write_bytes(rejects_csv(reports))
        summary["rejectsFile"] = str(rejects)
    (print_json if as_json else print_summary)(summary)
    if any(report.refused for report in reports):
        return 2
    failed = summary["deadLetters"] or any(each["status"] == "FAILED" for each in summary["notes"])
    return 1 if failed or any(report.rejected for report in reports) else 0


def load_files(local: Local, files: Sequence[Path], options: Sequence[Options]) -> tuple[list[Report], Json]:
    workspace = local.workspace
    folder = f"loads/{workspace.context.correlation_id}"
    with progress_bars() as bars:
        given = [_given(local, file, chosen, bars) for file, chosen in zip(files, options, strict=True)]
        reports = load_together(workspace.context, local.caller, given, folder)
        _drain(local, bars)
    book = workspace.rules.current()
    return reports, {
        "correlationId": workspace.context.correlation_id,
        "files": [report.to_json() for report in reports],
        "notes": [note for note in workspace.statuses.troubles() if not _is_expected(note)],
        "mergeRules": [rule.label for rule in book.family("osdu:wks:master-data--Well:1").merging.default],
        "sources": workspace.sources.loaded(),
        "deadLetters": local.embedded.queues.dead_letters(),
        "rejectsFile": str(local.folder / "files" / folder / "rejects.csv")
        if any(each.rejected for each in reports)
        else None,
    }


def _is_expected(note: Json) -> bool:
    return note["status"] == "SKIPPED" and any(part in note["example"] for part in UNMASTERED)


def _given(local: Local, file: Path, options: Options, bars: Progress) -> Given:
    task = bars.add_task(plain(f"Reading {file.name}").plain, total=None, start=False, visible=False)

    def show(done: int, total: int) -> None:
        bars.start_task(task)
        bars.update(task, completed=done, total=total, visible=True)
        local.helpers.start_if_busy()

    return Given(file.name, file.stat().st_size if file.is_file() else 0, lambda: read_file(file), options, show)


def _drain(local: Local, bars: Progress) -> None:
    tasks = {queue: bars.add_task(label, total=None) for queue, label in _STAGES.items()}
    most = dict.fromkeys(tasks, 1)

    def show() -> None:
        waiting = local.embedded.queues.waiting()
        for queue, task in tasks.items():
            most[queue] = max(most[queue], waiting.get(queue, 0))
            started = not waiting.get("changes") and (queue == "transform" or not waiting.get("transform"))
            if started:
                bars.update(task, total=most[queue], completed=most[queue] - waiting.get(queue, 0))

    local.drain(show)
    show()

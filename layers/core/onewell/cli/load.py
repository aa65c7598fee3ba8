"""`onewell load` and `onewell sync`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import orjson
from rich.progress import Progress

from onewell.cli.places import WELLS, Local, Place, open_place
from onewell.cli.summary import print_summary
from onewell.cli.terminal import print_json, progress_bars, read_file
from onewell.errors import Invalid, OnewellError
from onewell.loading.options import MAX_FILES, Options
from onewell.report import REJECT_COLUMNS, write_report_csv
from onewell.values import Json, parse_json

_FLAGS = {"columns": "--column", "dateOrder": "--date-order", "asOf": "--as-of", "header": "--header"}

Sourced = Sequence[tuple[Path, str | None]]


def with_sources(files: Sequence[Path], sources: Sequence[str]) -> Sourced:
    if len(sources) not in (0, 1, len(files)):
        raise Invalid("--source", f"is given {len(sources)} times for {len(files)} files", "give it once, or once each")
    if len(files) > MAX_FILES:
        raise Invalid("", f"one load takes at most {MAX_FILES} files")
    if not all(source.strip() for source in sources):
        raise Invalid("--source", "must not be blank")
    return [(file, sources[number % len(sources)] if sources else None) for number, file in enumerate(files)]


def load_options(columns: Sequence[str], header: str | None, **others: object) -> Json:
    if wrong := [text for text in columns if "=" not in text]:
        raise Invalid("--column", f"{wrong[0]!r} is not TARGET=HEADER", "for example WELL_NAME=Lease")
    chosen = dict(text.split("=", 1) for text in columns)
    options = {"columns": chosen, "header": header.split(",") if header else None, **others}
    try:
        Options.parse(options).checked()
    except Invalid as error:
        raise Invalid(_FLAGS.get(error.at, error.at), error.problem, error.hint) from error
    return options


def run_load(files: Sourced, options: Json, rejects: Path | None, partition: str | None, *, as_json: bool) -> int:
    _check_rejects(rejects, [path for path, _ in files])
    with open_place(partition) as place:
        return _conclude(load_files(place, files, options, rejects), as_json=as_json)


def run_sync(settings: Path | None, rejects: Path | None, partition: str | None, *, full: bool, as_json: bool) -> int:
    _check_rejects(rejects, [settings] if settings else [])
    with open_place(partition) as place:
        if settings:
            _keep_settings(place, settings)
        with progress_bars() as bars:
            load = _follow(place, place.call("POST", f"{WELLS}/sync", full=str(full))["id"], bars)
        return _conclude(_summary(place, load, rejects), as_json=as_json)


def load_files(place: Place, files: Sourced, options: Json, rejects: Path | None = None) -> Json:
    with progress_bars() as bars:
        size = None if isinstance(place, Local) else sum(path.stat().st_size for path, _ in files if path.is_file())
        task = bars.add_task("Reading" if size is None else "Sending", total=size)
        id = place.send(files, options, partial(bars.advance, task))
        bars.update(task, total=1, completed=1)
        load = _follow(place, id, bars)
    return _summary(place, load, rejects)


def _follow(place: Place, id: str, bars: Progress) -> Json:
    task = bars.add_task("Mastering", total=None)

    def is_over() -> bool:
        load = place.load(id)
        bars.update(task, total=load["rows"] or None, completed=load["rowsDone"])
        return bool(load["state"] != "running")

    place.until(is_over)
    if (load := place.load(id))["state"] == "failed":
        raise OnewellError(f"the load {id} failed: {load['error']}")
    bars.update(task, total=1, completed=1)
    return load


def _summary(place: Place, load: Json, rejects: Path | None) -> Json:
    summary = {"correlationId": load["id"], "notes": [], **load}
    for what, to in (("rejects", rejects), ("vanished", None)):
        summary[f"{what}File"] = place.fetch(load, what, to) if summary.pop(f"{what}Url", None) else None
    if rejects and not summary["rejectsFile"]:
        write_report_csv(rejects, REJECT_COLUMNS, [])
    if isinstance(place, Local):
        rules = place.workspace.rules.current().family("osdu:wks:master-data--Well:1").merging.default
        summary["mergeRules"], summary["sources"] = [rule.label for rule in rules], place.workspace.sources.loaded()
        summary["deadLetters"] = place.embedded.queues.dead_letters()
    return summary


def _conclude(summary: Json, *, as_json: bool) -> int:
    (print_json if as_json else print_summary)(summary)
    if any("refused" in file for file in summary["files"]):
        return 2
    failed = summary.get("deadLetters") or any(note["status"] == "FAILED" for note in summary["notes"])
    return 1 if failed or any(file.get("rejected") for file in summary["files"]) else 0


def _check_rejects(rejects: Path | None, inputs: Sequence[Path]) -> None:
    if rejects and (not rejects.parent.is_dir() or rejects.is_dir() or rejects.resolve() in map(Path.resolve, inputs)):
        raise Invalid("--rejects", f"{rejects} must be a file in an existing folder, and not one being loaded")


def _keep_settings(place: Place, file: Path) -> None:
    """In the data folder, where whichever process takes up the work finds them."""
    from onewell.backends.snowflake import SnowflakeShare

    if not isinstance(place, Local):
        raise Invalid(str(file), "a server has settings of its own", "run `onewell sync` without a file")
    if isinstance(settings := parse_json(read_file(file)), dict):
        settings.setdefault("partition", place.workspace.context.partition)
        if isinstance(key := settings.get("privateKeyFile"), str):
            settings["privateKeyFile"] = str((file.parent / Path(key).expanduser()).resolve())
    SnowflakeShare(text := orjson.dumps(settings))
    place.embedded.share_file.touch(mode=0o600)
    place.embedded.share_file.write_bytes(text)

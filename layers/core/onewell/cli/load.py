"""`onewell load` and `onewell sync`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import orjson
from rich.progress import Progress

from onewell.cli.client import WELLS, Client, LocalClient, open_client
from onewell.cli.summary import print_summary
from onewell.cli.terminal import print_json, progress_bars, read_file
from onewell.core.csv_files import write_report_csv
from onewell.core.errors import Invalid, OnewellError
from onewell.core.json import Json, parse_json
from onewell.ingest.options import MAX_FILES, Options
from onewell.sources.tally import REJECT_COLUMNS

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
    with open_client(partition) as client:
        return _conclude(load_files(client, files, options, rejects), as_json=as_json)


def run_sync(settings: Path | None, rejects: Path | None, partition: str | None, *, full: bool, as_json: bool) -> int:
    _check_rejects(rejects, [settings] if settings else [])
    with open_client(partition) as client:
        if settings:
            _keep_settings(client, settings)
        with progress_bars() as bars:
            load = _follow(client, client.call("POST", f"{WELLS}/sync", full=str(full))["id"], bars)
        return _conclude(_summary(client, load, rejects), as_json=as_json)


def load_files(client: Client, files: Sourced, options: Json, rejects: Path | None = None) -> Json:
    with progress_bars() as bars:
        size = (
            None if isinstance(client, LocalClient) else sum(path.stat().st_size for path, _ in files if path.is_file())
        )
        task = bars.add_task("Reading" if size is None else "Sending", total=size)
        id = client.send(files, options, partial(bars.advance, task))
        bars.update(task, total=1, completed=1)
        load = _follow(client, id, bars)
    return _summary(client, load, rejects)


def _follow(client: Client, id: str, bars: Progress) -> Json:
    task = bars.add_task("Mastering", total=None)

    def is_over() -> bool:
        load = client.load(id)
        bars.update(task, total=load["rows"] or None, completed=load["rowsDone"])
        return bool(load["state"] != "running")

    client.until(is_over)
    if (load := client.load(id))["state"] == "failed":
        raise OnewellError(f"the load {id} failed: {load['error']}")
    bars.update(task, total=1, completed=1)
    return load


def _summary(client: Client, load: Json, rejects: Path | None) -> Json:
    summary = {"correlationId": load["id"], "notes": [], **load}
    for what, to in (("rejects", rejects), ("vanished", None)):
        summary[f"{what}File"] = client.fetch(load, what, to) if summary.pop(f"{what}Url", None) else None
    if rejects and not summary["rejectsFile"]:
        write_report_csv(rejects, REJECT_COLUMNS, [])
    if isinstance(client, LocalClient):
        rules = client.services.rules.current().family("osdu:wks:master-data--Well:1").merging.default
        summary["mergeRules"], summary["sources"] = [rule.label for rule in rules], client.services.sources.loaded()
        summary["deadLetters"] = client.embedded.queues.dead_letters()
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


def _keep_settings(client: Client, file: Path) -> None:
    """In the data folder, where whichever process takes up the work finds them."""
    from onewell.backends.snowflake import SnowflakeShare

    if not isinstance(client, LocalClient):
        raise Invalid(str(file), "a server has settings of its own", "run `onewell sync` without a file")
    if isinstance(settings := parse_json(read_file(file)), dict):
        settings.setdefault("partition", client.services.context.partition)
        if isinstance(key := settings.get("privateKeyFile"), str):
            settings["privateKeyFile"] = str((file.parent / Path(key).expanduser()).resolve())
    SnowflakeShare(text := orjson.dumps(settings))
    client.embedded.share_file.touch(mode=0o600)
    client.embedded.share_file.write_bytes(text)

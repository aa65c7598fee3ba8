"""`onewell load` and `onewell sync`: read wells in, and wait until they are mastered."""

from collections.abc import Sequence
from datetime import UTC, datetime
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from onewell.cli.clients.base import WELLS, Client, SourcedFiles, path_segment
from onewell.cli.connection import open_client
from onewell.cli.files import read_file
from onewell.cli.options import AsJson, Partition
from onewell.cli.terminal import print_json, progress_bars
from onewell.core.errors import Invalid, OnewellError

if TYPE_CHECKING:
    from rich.progress import Progress

    from onewell.cli.printing.load import LoadSummary
    from onewell.core.json import Json
    from onewell.ingest.replies import LoadProgress

app = typer.Typer()

_FLAGS = {
    "columns": "--column",
    "dateOrder": "--date-order",
    "asOf": "--as-of",
    "header": "--header",
    "headerLine": "--header-line",
}

Rejects = Annotated[Path | None, typer.Option(help="Write the rejected rows to this CSV file.")]
Yes = Annotated[bool, typer.Option("--yes", help="Go ahead even if many wells would be deleted or lose values.")]
HeldLoad = Annotated[str, typer.Argument(help="The load's id, which its alert gives.")]


class Dialect(StrEnum):
    plain = "plain"
    snowflake = "snowflake"


@app.command()
def load(
    files: Annotated[
        list[Path], typer.Argument(help="Wells in CSV, Excel, a map layer, ZIP, Parquet or JSON, or OSDU records.")
    ],
    source: Annotated[
        list[str] | None, typer.Option(help="The source of a well list: once for all files, or once for each.")
    ] = None,
    column: Annotated[
        list[str] | None, typer.Option(metavar="TARGET=HEADER", help="Say which header a column has. Repeatable.")
    ] = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="HEADER", help="Carry your own column to the golden record. Repeatable."),
    ] = None,
    date_order: Annotated[str | None, typer.Option(metavar="MDY|DMY", help="How to read 3/4/2020.")] = None,
    as_of: Annotated[
        str | None, typer.Option(metavar="TIME", help="When a well list was true; by default its name's date, or now.")
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Delete the source's wells that the files lack.")] = False,
    sheet: Annotated[
        str | None, typer.Option(help="The sheet, layer or archived file; by default the one with wells.")
    ] = None,
    header_line: Annotated[
        int | None, typer.Option(metavar="N", help="The line of the header; by default it is looked for.")
    ] = None,
    header: Annotated[str | None, typer.Option(metavar="A,B,...", help="The columns of a file with no header.")] = None,
    dialect: Annotated[Dialect | None, typer.Option(case_sensitive=False, help="How a CSV file escapes.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would happen, and store nothing.")] = False,
    yes: Yes = False,
    rejects: Rejects = None,
    as_json: AsJson = False,
    partition: Partition = None,
) -> None:
    """Load files, and wait until they are mastered.

    Exits with 0 if every row was taken, 1 if some were rejected or all were stale, and 2 if a file was refused or
    the load was held.
    """
    from onewell.ingest.readers.neighbours import without_neighbours

    how = {"dateOrder": date_order, "asOf": as_of, "sheet": sheet, "dialect": dialect and dialect.value}
    options = _load_options(
        column or [],
        header,
        **how,
        headerLine=header_line,
        keep=keep or [],
        replace=replace,
        dryRun=dry_run,
        confirm=yes,
    )
    sourced = _with_sources(without_neighbours(files), source or [])
    _check_rejects_path(rejects, files)
    with open_client(partition) as client:
        summary = load_files(client, sourced, options, rejects)
        if summary["state"] == "held":  # The user has the files, and goes ahead by loading them again.
            client.call("POST", f"{WELLS}/loads/{summary['id']}/discard")
        raise typer.Exit(_report(summary, as_json=as_json))


@app.command()
def sync(
    settings: Annotated[Path | None, typer.Argument(help="The share's settings in JSON, kept for later runs.")] = None,
    full: Annotated[bool, typer.Option("--full", help="Read every row, and report keys that have vanished.")] = False,
    yes: Yes = False,
    rejects: Rejects = None,
    as_json: AsJson = False,
    partition: Partition = None,
) -> None:
    """Read what has changed in the Snowflake share, and wait until it is mastered. Exits as load does."""
    _check_rejects_path(rejects, [settings] if settings else [])
    with open_client(partition) as client:
        if settings:
            _save_share_settings(client, settings)
        with progress_bars() as bars:
            started = client.call("POST", f"{WELLS}/sync", full=str(full), confirm=str(yes))
            load = _wait_for_load(client, started["id"], bars)
        raise typer.Exit(_report(_summarise(client, load, rejects), as_json=as_json))


@app.command()
def approve(id: HeldLoad, rejects: Rejects = None, as_json: AsJson = False, partition: Partition = None) -> None:
    """Let a dropped file or a sync that is held go ahead, and wait until it is mastered. Exits as load does."""
    _check_rejects_path(rejects, [])
    with open_client(partition, must_exist=True) as client:
        client.call("POST", f"{WELLS}/loads/{path_segment(id)}/approve")
        with progress_bars() as bars:
            load = _wait_for_load(client, id, bars)
        raise typer.Exit(_report(_summarise(client, load, rejects), as_json=as_json))


@app.command()
def discard(id: HeldLoad, partition: Partition = None) -> None:
    """End a dropped file or a sync that is held, with nothing stored."""
    with open_client(partition, must_exist=True) as client:
        client.call("POST", f"{WELLS}/loads/{path_segment(id)}/discard")
        client.wait_until(lambda: True)
        print(f"The load {id} is discarded.")


def load_files(client: Client, files: SourcedFiles, options: Json, rejects: Path | None = None) -> LoadSummary:
    """Load files with progress bars, and wait until they are mastered."""
    from onewell.cli.clients.local import LocalClient
    from onewell.ingest.readers.neighbours import zipped_shapefiles

    with zipped_shapefiles([path for path, _ in files]) as paths, progress_bars() as bars:
        files = [(path, source) for path, (_, source) in zip(paths, files, strict=True)]
        size = (
            None if isinstance(client, LocalClient) else sum(path.stat().st_size for path, _ in files if path.is_file())
        )
        task = bars.add_task("Reading" if size is None else "Sending", total=size)
        id = client.start_load(files, options, partial(bars.advance, task))
        bars.update(task, total=1, completed=1)
        load = _wait_for_load(client, id, bars)
    return _summarise(client, load, rejects)


def _wait_for_load(client: Client, id: str, bars: Progress) -> LoadProgress:
    task = bars.add_task("Mastering", total=None)

    def is_over() -> bool:
        load = client.load_progress(id)
        bars.update(task, total=load["rows"] or None, completed=load["rowsDone"])
        return load["state"] != "running"

    client.wait_until(is_over)
    if (load := client.load_progress(id))["state"] == "failed":
        raise OnewellError(f"the load {id} failed: {load['error']}")
    bars.update(task, total=1, completed=1)
    return load


def _summarise(client: Client, load: LoadProgress, rejects: Path | None) -> LoadSummary:
    """Add to a load's report where its files are and, for a data folder, which source wins a disagreement."""
    from onewell.cli.clients.local import LocalClient
    from onewell.core.csv_files import write_report_csv
    from onewell.core.output import writing_to
    from onewell.sources.tally import REJECT_COLUMNS

    without_links = {name: value for name, value in load.items() if name not in ("rejectsUrl", "vanishedUrl")}
    summary = cast("LoadSummary", {"correlationId": load["id"], "notes": [], **without_links})
    summary["rejectsFile"] = client.fetch_report(load, "rejects", rejects) if load.get("rejectsUrl") else None
    summary["vanishedFile"] = client.fetch_report(load, "vanished", None) if load.get("vanishedUrl") else None
    if rejects and not summary["rejectsFile"]:
        with writing_to(rejects):
            write_report_csv(rejects, REJECT_COLUMNS, [])
    if isinstance(client, LocalClient):
        rules = client.services.rules.current().family("osdu:wks:master-data--Well:1").merging.default
        summary["mergeRules"] = [rule.label for rule in rules]
        summary["sources"] = list(client.services.source_registry.all())
        summary["deadLetters"] = client.embedded.queues.dead_letters()
    return summary


def _report(summary: LoadSummary, *, as_json: bool) -> int:
    """Print a load's summary, and return the exit status."""
    from onewell.cli.printing.load import print_summary

    (print_json if as_json else print_summary)(summary)
    if summary["state"] == "held" or any("refused" in file for file in summary["files"]):
        return 2
    failed = summary.get("deadLetters") or any(note["status"] == "FAILED" for note in summary["notes"])
    return 1 if failed or any(file.get("rejected") or "outdated" in file for file in summary["files"]) else 0


def _check_rejects_path(rejects: Path | None, inputs: Sequence[Path]) -> None:
    if rejects and (not rejects.parent.is_dir() or rejects.is_dir() or rejects.resolve() in map(Path.resolve, inputs)):
        raise Invalid("--rejects", f"{rejects} must be a file in an existing folder, and not one being loaded")


def _save_share_settings(client: Client, file: Path) -> None:
    """Check the share's settings, and save them in the data folder, where every worker process finds them."""
    import orjson

    from onewell.backends.snowflake import SnowflakeShare
    from onewell.cli.clients.local import LocalClient
    from onewell.core.json import parse_json

    if not isinstance(client, LocalClient):
        raise Invalid(str(file), "a server has settings of its own", "run `onewell sync` without a file")
    if isinstance(settings := parse_json(read_file(file)), dict):
        settings.setdefault("partition", client.services.context.partition)
        if isinstance(key := settings.get("privateKeyFile"), str):
            settings["privateKeyFile"] = str((file.parent / Path(key).expanduser()).resolve())
    SnowflakeShare(text := orjson.dumps(settings))
    client.embedded.share_file.touch(mode=0o600)
    client.embedded.share_file.write_bytes(text)


def _with_sources(files: Sequence[Path], sources: Sequence[str]) -> SourcedFiles:
    """Pair each file with its `--source`."""
    from onewell.ingest.options import MAX_FILES

    if len(sources) not in (0, 1, len(files)):
        raise Invalid("--source", f"is given {len(sources)} times for {len(files)} files", "give it once, or once each")
    if len(files) > MAX_FILES:
        raise Invalid("", f"one load takes at most {MAX_FILES} files")
    if not all(source.strip() for source in sources):
        raise Invalid("--source", "must not be blank")
    return [(file, sources[number % len(sources)] if sources else None) for number, file in enumerate(files)]


def _load_options(columns: Sequence[str], header: str | None, **others: object) -> Json:
    """Build and check the options of a load. An error names the flag that is wrong."""
    from onewell.ingest.options import Options

    if wrong := [text for text in columns if "=" not in text]:
        raise Invalid("--column", f"{wrong[0]!r} is not TARGET=HEADER", "for example WELL_NAME=Lease")
    chosen = dict(text.split("=", 1) for text in columns)
    options = {"columns": chosen, "header": header.split(",") if header else None, **others}
    try:
        Options.parse(options).checked(datetime.now(UTC))
    except Invalid as error:
        raise Invalid(_FLAGS.get(error.at, error.at), error.problem, error.hint) from error
    return options

"""The commands and their options. Each imports what it needs when it runs, which keeps `--help` quick."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from onewell.cli import monitoring, operating, stewarding
from onewell.cli.options import AsJson, Entity, Partition, Stack
from onewell.core.errors import OnewellError

app = typer.Typer(
    help="One golden record for every well. Data lives in $ONEWELL_DATA, by default ./.onewell.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
keys = typer.Typer(help="Create, list and revoke API keys.", no_args_is_help=True)
app.add_typer(keys, name="key")
app.add_typer(stewarding.app)
app.add_typer(monitoring.app)
app.add_typer(operating.app)

Rejects = Annotated[Path | None, typer.Option(help="Write the rejected rows to this CSV file.")]


class Format(StrEnum):
    csv = "csv"
    jsonl = "jsonl"
    geojson = "geojson"
    xlsx = "xlsx"


class Dialect(StrEnum):
    plain = "plain"
    snowflake = "snowflake"


class RoleName(StrEnum):
    viewer = "viewer"
    editor = "editor"
    steward = "steward"
    admin = "admin"


@app.command()
def demo() -> None:
    """Master generated wells from three disagreeing sources, and show the result."""
    from onewell.cli.demo import run_demo

    run_demo()


@app.command()
def load(
    files: Annotated[list[Path], typer.Argument(help="Wells in CSV, Excel, Parquet or JSON, or OSDU records.")],
    source: Annotated[
        list[str] | None, typer.Option(help="The source of a well list: once for all files, or once for each.")
    ] = None,
    column: Annotated[
        list[str] | None, typer.Option(metavar="TARGET=HEADER", help="Say which header a column has. Repeatable.")
    ] = None,
    date_order: Annotated[str | None, typer.Option(metavar="MDY|DMY", help="How to read 3/4/2020.")] = None,
    as_of: Annotated[
        str | None, typer.Option(metavar="TIME", help="When a well list was true; by default now.")
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Delete the source's wells that the files lack.")] = False,
    sheet: Annotated[str | None, typer.Option(help="The sheet of a workbook; by default the one with wells.")] = None,
    header: Annotated[str | None, typer.Option(metavar="A,B,...", help="The columns of a file with no header.")] = None,
    dialect: Annotated[Dialect | None, typer.Option(case_sensitive=False, help="How a CSV file escapes.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what is recognised, and store nothing.")] = False,
    rejects: Rejects = None,
    as_json: AsJson = False,
    partition: Partition = None,
) -> None:
    """Load files, and wait until they are mastered.

    Exits with 0 if every row was taken, 1 if some were rejected, and 2 if a file was refused.
    """
    from onewell.cli.load import load_options, run_load, with_sources

    how = {"dateOrder": date_order, "asOf": as_of, "sheet": sheet, "dialect": dialect and dialect.value}
    options = load_options(column or [], header, **how, replace=replace, dryRun=dry_run)
    raise typer.Exit(run_load(with_sources(files, source or []), options, rejects, partition, as_json=as_json))


@app.command()
def sync(
    settings: Annotated[Path | None, typer.Argument(help="The share's settings in JSON, kept for later runs.")] = None,
    full: Annotated[bool, typer.Option("--full", help="Read every row, and report keys that have vanished.")] = False,
    rejects: Rejects = None,
    as_json: AsJson = False,
    partition: Partition = None,
) -> None:
    """Read what has changed in the Snowflake share, and wait until it is mastered. Exits as load does."""
    from onewell.cli.load import run_sync

    raise typer.Exit(run_sync(settings, rejects, partition, full=full, as_json=as_json))


@app.command()
def apply(
    files: Annotated[list[Path], typer.Argument(help="JSON files, each holding one document or an array.")],
    catalogue: Annotated[
        bool, typer.Option("--catalogue", help="Add common and public feeds and datasets to the catalogue.")
    ] = False,
    partition: Partition = None,
) -> None:
    """Save sources, mappings, rules, feeds and datasets, and wait for their effect."""
    from onewell.cli.apply import run_apply

    run_apply(files, partition, catalogue=catalogue)


@app.command()
def export(
    entity: Entity = "Well",
    format: Annotated[Format, typer.Option(case_sensitive=False)] = Format.csv,
    crosswalk: Annotated[bool, typer.Option("--crosswalk", help="Each source's ids with their golden ids.")] = False,
    partition: Partition = None,
) -> None:
    """Write the golden records to standard output."""
    from onewell.cli.export import run_export

    run_export(entity, format.value, partition, crosswalk=crosswalk)


@app.command()
def explain(
    what: Annotated[list[str], typer.Argument(help="A record id, an API number or a name.")],
    other: Annotated[str | None, typer.Option(help="Say instead why this record is, or is not, with it.")] = None,
    as_json: AsJson = False,
    partition: Partition = None,
) -> None:
    """Show why records were matched, and where each value of their golden record came from."""
    from onewell.cli.explain import run_explain

    run_explain(" ".join(what), other, partition, as_json=as_json)


@app.command("map")
def map_record(
    definition: Annotated[Path, typer.Argument(help="A mapping definition in JSON.")],
    record: Annotated[Path, typer.Argument(help="A raw record in JSON; data is enough.")],
    schema: Annotated[Path | None, typer.Option(help="A JSON Schema to check the WKS record against.")] = None,
    schemas: Annotated[Path | None, typer.Option(help="A folder with the schemas that it refers to.")] = None,
    as_json: AsJson = False,
    partition: Partition = None,
) -> None:
    """Show the WKS record that a definition makes, with warnings and clipped attributes. Nothing is stored.

    Exits with 1 if the record breaks the schema.
    """
    from onewell.cli.map_trial import run_map

    raise typer.Exit(run_map(definition, record, schema, schemas, partition, as_json=as_json))


@app.command()
def status(
    id: Annotated[str, typer.Argument(help="A correlation id, or the id of a raw, WKS or golden record.")],
    as_json: AsJson = False,
    partition: Partition = None,
) -> None:
    """Show a record's journey from storage to its golden record."""
    from onewell.cli.status import run_status

    run_status(id, partition, as_json=as_json)


@app.command()
def serve(port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8080) -> None:
    """Run the API and the workers on 127.0.0.1."""
    from onewell.cli.serve import run_server

    run_server(port)


@keys.command("create")
def create_key(
    role: Annotated[RoleName, typer.Option(case_sensitive=False)],
    partition: Annotated[list[str] | None, typer.Option(help="Repeatable; by default main.")] = None,
    group: Annotated[list[str] | None, typer.Option(help="Repeatable; by default the two default groups.")] = None,
    email: Annotated[str | None, typer.Option(help="Recorded on what the key writes.")] = None,
    stack: Stack = None,
) -> None:
    """Print a new key. It cannot be shown again."""
    from onewell.auth.principal import Role
    from onewell.cli.client import key_store
    from onewell.osdu.acl import DEFAULT_PARTITION

    with key_store(stack) as store:
        print(store.create(Role[role.value], partition or [DEFAULT_PARTITION], group or [], email))


@keys.command("list")
def list_keys(stack: Stack = None) -> None:
    """List each key's id, role, partitions, email and time of creation."""
    from onewell.cli.client import key_store

    with key_store(stack) as store:
        for key in store.all():
            print(key["id"], key["role"], ",".join(key["partitions"]), key["email"], key["created"], sep="\t")


@keys.command("revoke")
def revoke_key(key: Annotated[str, typer.Argument(help="The key, or its id.")], stack: Stack = None) -> None:
    """Make a key useless."""
    from onewell.cli.client import key_store

    with key_store(stack) as store:
        store.revoke(key)


def run() -> None:
    try:
        app()
    except OnewellError as error:
        print(f"onewell: {error}", file=sys.stderr)
        sys.exit(2)

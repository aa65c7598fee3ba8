"""`onewell map`: tries a mapping definition on one record."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from onewell.cli.connection import data_folder, is_remote, open_client
from onewell.cli.files import read_documents
from onewell.cli.options import AsJson, Partition
from onewell.cli.terminal import print_json, say
from onewell.core.errors import Invalid

if TYPE_CHECKING:
    from onewell.transformation.trial import MappingTrialResult

app = typer.Typer()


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
    from tempfile import TemporaryDirectory

    from onewell.cli.clients.local import LocalClient

    trial = {"definition": _read_one_document(definition), "record": _read_one_document(record)}
    if schema:
        trial["jsonSchema"] = _read_one_document(schema)
        trial["referencedSchemas"] = (
            [_read_one_document(file) for file in sorted(schemas.rglob("*.json"))] if schemas else []
        )
    with TemporaryDirectory() as scratch:
        # Links and codes are looked up in the data if there is some, but a trial never makes a data folder.
        has_data = is_remote() or data_folder().is_dir()
        with open_client(partition) if has_data else closing(LocalClient(Path(scratch), partition)) as client:
            result: MappingTrialResult = client.call("POST", "/api/mapping/v1/try", trial)
    print_json(result if as_json else result["record"])
    notes = [
        *(f"warning: {each}" for each in result["warnings"]),
        *(f"clipped: {each}" for each in result["clipped"]),
        *(
            f"schema error at {each['path'] or 'the root'}: {each['message']}"
            for each in result.get("schemaErrors", ())
        ),
    ]
    for note in () if as_json else notes:
        say(note, stderr=True)
    raise typer.Exit(1 if result.get("schemaErrors") else 0)


def _read_one_document(file: Path) -> object:
    if len(documents := read_documents(file)) != 1:
        raise Invalid(str(file), f"holds {len(documents)} documents, where one is needed")
    return documents[0][1]

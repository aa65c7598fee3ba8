"""`onewell map`."""

import tempfile
from contextlib import closing
from pathlib import Path

from onewell.cli.apply import read_documents
from onewell.cli.client import LocalClient, data_folder, is_remote, open_client
from onewell.cli.terminal import console, plain, print_json
from onewell.core.errors import Invalid


def run_map(
    definition: Path, record: Path, schema: Path | None, schemas: Path | None, partition: str | None, *, as_json: bool
) -> int:
    """The WKS record goes to standard output, and what there is to say about it to standard error."""
    trial = {"definition": _only(definition), "record": _only(record)}
    if schema:
        trial["jsonSchema"] = _only(schema)
        trial["referencedSchemas"] = [_only(file) for file in sorted(schemas.rglob("*.json"))] if schemas else []
    with tempfile.TemporaryDirectory() as scratch:
        # Links and codes are looked up in the data if there is some, but a trial never makes a data folder.
        has_data = is_remote() or data_folder().is_dir()
        with open_client(partition) if has_data else closing(LocalClient(Path(scratch), partition)) as client:
            answer = client.call("POST", "/api/mapping/v1/try", trial)
    print_json(answer if as_json else answer["record"])
    notes = [
        *(f"warning: {each}" for each in answer["warnings"]),
        *(f"clipped: {each}" for each in answer["clipped"]),
        *(
            f"schema error at {each['path'] or 'the root'}: {each['message']}"
            for each in answer.get("schemaErrors", ())
        ),
    ]
    for note in () if as_json else notes:
        console(stderr=True).print(plain(note), soft_wrap=True)
    return 1 if answer.get("schemaErrors") else 0


def _only(file: Path) -> object:
    if len(documents := read_documents(file)) != 1:
        raise Invalid(str(file), f"holds {len(documents)} documents, where one is needed")
    return documents[0][1]

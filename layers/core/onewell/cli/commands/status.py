"""`onewell status`: shows what each stage did with a record."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from onewell.cli.clients.base import Client
from onewell.cli.connection import open_client
from onewell.cli.options import AsJson, Partition
from onewell.cli.terminal import print_json, say
from onewell.core.errors import NotFound

if TYPE_CHECKING:
    from onewell.api.paging import Page
    from onewell.core.json import Json
    from onewell.records.statuses import RecordStatus

app = typer.Typer()

_STYLES = {"FAILED": "red", "PARTIAL_SUCCESS": "yellow", "SKIPPED": "yellow", "IN_PROGRESS": "dim"}
_STAGES = ("STORAGE_SYNC", "WKS_SYNC", "WKE_SYNC")


@app.command()
def status(
    id: Annotated[str, typer.Argument(help="A correlation id, or the id of a raw, WKS or golden record.")],
    as_json: AsJson = False,
    partition: Partition = None,
) -> None:
    """Show a record's journey from storage to its golden record."""
    from onewell.osdu.records import is_id

    with open_client(partition, must_exist=True) as client:
        statuses = _related_statuses(client, id) if is_id(id) else []
        if not (statuses := statuses or list(_query_statuses(client, correlationId=id))):
            raise NotFound(f"there are no statuses for {id}")
    if as_json:
        print_json(statuses)
        return
    for each in statuses:
        time = datetime.fromtimestamp(each["timestamp"] / 1000, UTC).isoformat(" ", "milliseconds")[:-6]
        say(
            f"{time}  {each['stage']:12} {each['status']:15} {each['recordId']}  {each['message']}",
            _STYLES.get(each["status"], ""),
        )


def _related_statuses(client: Client, id: str) -> list[RecordStatus]:
    """List a record's statuses in order, with those of what it was made from and of what was made from it."""
    from onewell.core.json import canonical_json

    found: dict[bytes, RecordStatus] = {}
    for backward in (False, True):
        ids = [id]
        for current in ids:
            for status in _query_statuses(client, recordId=current):
                output_id = status["recordId"]
                input_id = status["additionalProperties"]["inputRecordId"] if "additionalProperties" in status else None
                start, onward = (output_id, input_id) if backward else (input_id, output_id)
                if start == current and onward and onward not in ids:
                    ids.append(onward)
                if input_id is None or {output_id, input_id} <= {*ids}:
                    found[canonical_json(status)] = status
    return sorted(
        found.values(),
        key=lambda each: (each["timestamp"], _STAGES.index(each["stage"]), each["status"] != "IN_PROGRESS"),
    )


def _query_statuses(client: Client, **query: str) -> Iterator[RecordStatus]:
    request: Json = {"statusQuery": query, "limit": 1000}
    while True:
        page: Page[RecordStatus] = client.call("POST", "/api/status-processor/v1/status/query", request)
        yield from page["results"]
        if not page["cursor"]:
            return
        request["cursor"] = page["cursor"]

"""`onewell status`."""

from collections.abc import Iterator
from datetime import UTC, datetime

from onewell.cli.client import Client, open_client
from onewell.cli.terminal import print_json, say
from onewell.core.errors import NotFound
from onewell.core.json import Json, canonical_json
from onewell.osdu.records import is_id

_STYLES = {"FAILED": "red", "PARTIAL_SUCCESS": "yellow", "SKIPPED": "yellow", "IN_PROGRESS": "dim"}
_STAGES = ("STORAGE_SYNC", "WKS_SYNC", "WKE_SYNC")


def run_status(id: str, partition: str | None, *, as_json: bool) -> None:
    with open_client(partition, must_exist=True) as client:
        statuses = _journey(client, id) if is_id(id) else []
        if not (statuses := statuses or list(_query(client, correlationId=id))):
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


def _journey(client: Client, id: str) -> list[Json]:
    """The record's statuses, with those of what it was made from and of what was made from it."""
    found: dict[bytes, Json] = {}
    for backward in (False, True):
        ids = [id]
        for current in ids:
            for status in _query(client, recordId=current):
                made, given = status["recordId"], status.get("additionalProperties", {}).get("inputRecordId")
                start, onward = (made, given) if backward else (given, made)
                if start == current and onward and onward not in ids:
                    ids.append(onward)
                if given is None or {made, given} <= {*ids}:
                    found[canonical_json(status)] = status
    return sorted(
        found.values(),
        key=lambda each: (each["timestamp"], _STAGES.index(each["stage"]), each["status"] != "IN_PROGRESS"),
    )


def _query(client: Client, **query: str) -> Iterator[Json]:
    request: Json = {"statusQuery": query, "limit": 1000}
    while True:
        page = client.call("POST", "/api/status-processor/v1/status/query", request)
        yield from page["results"]
        if not page["cursor"]:
            return
        request["cursor"] = page["cursor"]

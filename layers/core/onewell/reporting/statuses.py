"""Queries statuses, showing a caller only those of records that they may read."""

import re
from collections.abc import Iterator
from typing import Annotated

from pydantic import BeforeValidator, Field

from onewell.auth.principal import Principal
from onewell.core.errors import Invalid
from onewell.core.json import Json, batched
from onewell.core.validation import Model, as_list
from onewell.osdu.records import is_id, parent_ids
from onewell.records.repository import Head
from onewell.services import Services
from onewell.storage.context import IDS_PER_MESSAGE

_Choices = Annotated[list[str], BeforeValidator(as_list)]
_MASTER_ID = re.compile(r"[a-z0-9-]+:master-data--[\w.\-]+:wke-[0-9a-f]{32}")


class StatusQuery(Model):
    correlation_id: str | None = Field(None, pattern="^[!-~]{1,128}$")
    record_id: str | None = None
    stage: _Choices | None = None
    status: _Choices | None = None

    def admits(self, status: Json) -> bool:
        about = (status["recordId"], status.get("additionalProperties", {}).get("inputRecordId"))
        return (
            (self.record_id is None or self.record_id in about)
            and self.correlation_id in (None, status["correlationId"])
            and (not self.stage or status["stage"] in self.stage)
            and (not self.status or status["status"] in self.status)
        )


def find_statuses(services: Services, caller: Principal, query: StatusQuery, after: str) -> Iterator[tuple[str, Json]]:
    if query.record_id is not None:
        found = services.statuses.beside(_inputs(services, query.record_id), after)
    elif query.correlation_id:
        found = services.statuses.under(query.correlation_id, after)
    else:
        raise Invalid("statusQuery", "needs correlationId or recordId")
    storage = services.storage(caller)
    for some in batched((each for each in found if query.admits(each[1])), IDS_PER_MESSAGE):
        if not caller.reads_everything(services.context.partition):
            heads = services.records.heads(id for _, status in some for id in _subjects(status))
            readable = {record["id"] for record in storage.readable(head.record for head in heads.values())}
            some = [
                (place, status)
                for place, status in some
                if all(id in readable and not _is_of_purged(status, heads[id]) for id in _subjects(status))
            ]
        yield from some


def _subjects(status: Json) -> list[str]:
    """With the golden records that a record held for review would fit."""
    candidates = _MASTER_ID.findall(status["message"]) if status["stage"] == "WKE_SYNC" else []
    return [
        status["recordId"],
        *filter(None, [status.get("additionalProperties", {}).get("inputRecordId")]),
        *candidates,
    ]


def _is_of_purged(status: Json, head: Head) -> bool:
    """Anyone may store a new record under a purged one's id, and must not then see the warnings that quote it."""
    is_earlier = status["timestamp"] < head.record["version"] // 1000
    return bool(head.purged) and is_earlier and status["status"] in ("PARTIAL_SUCCESS", "FAILED")


def _inputs(services: Services, id: str) -> set[str]:
    """The record, and all that it has ever been made from."""
    found = latest = {id} if is_id(id) else set()
    for _ in ("WKS", "raw"):
        heads = services.records.heads(latest).values()
        latest = {parent for head in heads for each in services.records.versions(head) for parent in parent_ids(each)}
        found = found | latest
    return found

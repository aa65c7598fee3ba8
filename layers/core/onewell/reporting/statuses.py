"""Queries statuses, showing a caller only those of records that they may read."""

import re
from collections.abc import Iterator
from itertools import batched
from typing import Annotated

from pydantic import BeforeValidator, Field

from onewell.core.errors import Invalid
from onewell.core.validation import Model, as_list
from onewell.osdu.records import is_id, parent_ids
from onewell.records.head import Head
from onewell.records.repository import Repository
from onewell.records.service import RecordService
from onewell.records.statuses import RecordStatus, StatusLog
from onewell.storage.messages import IDS_PER_MESSAGE

_Choices = Annotated[list[str], BeforeValidator(as_list)]
_MASTER_ID = re.compile(r"[a-z0-9-]+:master-data--[\w.\-]+:wke-[0-9a-f]{32}")


class StatusQuery(Model):
    correlation_id: str | None = Field(None, pattern="^[!-~]{1,128}$")
    record_id: str | None = None
    stage: _Choices | None = None
    status: _Choices | None = None

    def matches(self, status: RecordStatus) -> bool:
        about = (status["recordId"], status.get("additionalProperties", {}).get("inputRecordId"))
        return (
            (self.record_id is None or self.record_id in about)
            and self.correlation_id in (None, status["correlationId"])
            and (not self.stage or status["stage"] in self.stage)
            and (not self.status or status["status"] in self.status)
        )


class StatusSearch:
    """Runs status queries for one caller."""

    def __init__(self, statuses: StatusLog, records: Repository, storage: RecordService) -> None:
        self._statuses, self._records, self._storage = statuses, records, storage

    def find(self, query: StatusQuery, after: str) -> Iterator[tuple[str, RecordStatus]]:
        """List the matching statuses that the caller may see, oldest first, each with its cursor."""
        if query.record_id is not None:
            found = self._statuses.by_input(self._inputs(query.record_id), after)
        elif query.correlation_id:
            found = self._statuses.by_correlation_id(query.correlation_id, after)
        else:
            raise Invalid("statusQuery", "needs correlationId or recordId")
        for some in batched((each for each in found if query.matches(each[1])), IDS_PER_MESSAGE):
            if self._storage.reads_everything:
                yield from some
                continue
            heads = self._records.heads(id for _, status in some for id in _revealed_ids(status))
            readable = {record["id"] for record in self._storage.readable(head.record for head in heads.values())}
            yield from (
                (cursor, status)
                for cursor, status in some
                if all(id in readable and not _is_about_purged(status, heads[id]) for id in _revealed_ids(status))
            )

    def _inputs(self, id: str) -> set[str]:
        """Return the record's id, and those of all that it has ever been made from."""
        found = latest = {id} if is_id(id) else set()
        for _ in ("WKS", "raw"):
            heads = self._records.heads(latest).values()
            latest = {parent for head in heads for each in self._records.versions(head) for parent in parent_ids(each)}
            found = found | latest
        return found


def _revealed_ids(status: RecordStatus) -> list[str]:
    """List the records that a status reveals: its own, its input, and the candidates of one held for review."""
    candidates = _MASTER_ID.findall(status["message"]) if status["stage"] == "WKE_SYNC" else []
    return [
        status["recordId"],
        *filter(None, [status.get("additionalProperties", {}).get("inputRecordId")]),
        *candidates,
    ]


def _is_about_purged(status: RecordStatus, head: Head) -> bool:
    """Tell whether a status is a warning or failure about a record that has since been purged.

    Anyone may store a new record under a purged one's id, and must not then see the warnings that quote it.
    """
    is_earlier = status["timestamp"] < head.record["version"] // 1000
    return bool(head.purged) and is_earlier and status["status"] in ("PARTIAL_SUCCESS", "FAILED")

"""Queries statuses, showing a caller only those of records that they may read."""

import re
from collections.abc import Iterator, Sequence
from itertools import batched
from typing import Annotated

from pydantic import BeforeValidator, Field

from onewell.core.errors import Invalid
from onewell.core.validation import Model, as_list
from onewell.osdu.records import is_id, parent_ids
from onewell.records.head import Head
from onewell.records.read_access import ReadAccess
from onewell.records.repository import Repository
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

    def __init__(self, statuses: StatusLog, records: Repository, reads: ReadAccess) -> None:
        self._statuses, self._records, self._reads = statuses, records, reads

    def find(self, query: StatusQuery, after: str) -> Iterator[tuple[str, RecordStatus]]:
        """List the matching statuses that the caller may see, oldest first, each with its cursor."""
        if query.record_id is not None:
            found = self._statuses.by_input(self._inputs(query.record_id), after)
        elif query.correlation_id:
            found = self._statuses.by_correlation_id(query.correlation_id, after)
        else:
            raise Invalid("statusQuery", "needs correlationId or recordId")
        for some in batched((each for each in found if query.matches(each[1])), IDS_PER_MESSAGE):
            yield from some if self._reads.reads_everything else self._readable(some)

    def _readable(self, statuses: Sequence[tuple[str, RecordStatus]]) -> Iterator[tuple[str, RecordStatus]]:
        heads = self._records.heads(id for _, status in statuses for id in (*_subjects(status), *_candidates(status)))
        readable = self._reads.readable_ids(heads.values())
        in_full = self._reads.readable_ids(heads.values(), in_full=True)
        for cursor, status in statuses:
            if in_full.issuperset(_candidates(status)) and all(
                id in readable and not _is_about_purged(status, heads[id]) for id in _subjects(status)
            ):
                if status["recordId"] not in in_full:
                    status.pop("recordIdVersion", None)  # it may be one that a hidden contributor made
                yield cursor, status

    def _inputs(self, id: str) -> set[str]:
        """Return the record's id, and those of all that it has ever been made from."""
        found = latest = {id} if is_id(id) else set()
        for _ in ("WKS", "raw"):
            heads = self._records.heads(latest).values()
            latest = {parent for head in heads for each in self._records.versions(head) for parent in parent_ids(each)}
            found = found | latest
        return found


def _subjects(status: RecordStatus) -> list[str]:
    """List the records that a status is about: its own, and its input."""
    return [status["recordId"], *filter(None, [status.get("additionalProperties", {}).get("inputRecordId")])]


def _candidates(status: RecordStatus) -> list[str]:
    """List the golden records that a record held for review fits, perhaps only by a hidden contributor's values."""
    return _MASTER_ID.findall(status["message"]) if status["stage"] == "WKE_SYNC" else []


def _is_about_purged(status: RecordStatus, head: Head) -> bool:
    """Tell whether a status is a warning or failure about a record that has since been purged.

    Anyone may store a new record under a purged one's id, and must not then see the warnings that quote it.
    """
    is_earlier = status["timestamp"] < head.record["version"] // 1000
    return bool(head.purged) and is_earlier and status["status"] in ("PARTIAL_SUCCESS", "FAILED")

"""The record storage that callers use: it validates writes, and enforces each record's ACL."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import batched
from typing import Any, NamedTuple, Protocol

from onewell.auth.principal import Principal, Role
from onewell.core.errors import Invalid, NotFound, OnewellError
from onewell.core.validation import errors_at
from onewell.osdu.kinds import Kind
from onewell.osdu.records import check_id, is_id, parse_record
from onewell.osdu.types import Record, RecordContent
from onewell.records.head import Head
from onewell.records.read_access import ReadAccess, is_golden
from onewell.records.repository import RecordDraft, Repository, Saved, soft_deleted
from onewell.records.statuses import StageReporter, Status
from onewell.records.write_access import WriteAccess
from onewell.storage.context import Context
from onewell.storage.messages import IDS_PER_MESSAGE

MAX_BATCH = 500


class Presenter(Protocol):
    """Turns golden records into the form in which they are shown."""

    def __call__[T: RecordContent](self, golden: Sequence[T]) -> list[T]: ...


class FetchedRecords(NamedTuple):
    records: list[Record]
    missing: list[str]
    forbidden: list[str]
    """The ids of those that the caller may not read."""


class RecordService:
    """Reads and writes records on behalf of one caller."""

    def __init__(
        self,
        context: Context,
        records: Repository,
        caller: Principal,
        reads: ReadAccess,
        writes: WriteAccess,
        present_golden: Presenter,
    ) -> None:
        self._partition = context.partition
        self._caller = caller
        self._reads = reads
        self._writes = writes
        self._present_golden = present_golden
        self._records = records
        self._context = context

    def owns(self, record: RecordContent) -> bool:
        return self._caller.owns(record["acl"], self._partition)

    def put(self, documents: Any, *, skip_unchanged: bool) -> dict[str, Saved]:
        """Validate and store all of the records or, if one is refused, none."""
        if not isinstance(documents, list) or not 1 <= len(documents) <= MAX_BATCH:
            raise Invalid("the body", f"must be an array of 1 to {MAX_BATCH} records")
        records: dict[str, RecordContent] = {}
        for index, document in enumerate(documents):
            with errors_at(f"[{index}]"):
                record = parse_record(document, self._partition)
                if records.setdefault(record["id"], record) is not record:
                    raise Invalid("id", f"{record['id']} appears twice in the request")
        for error in self.refusals(list(records.values())).values():
            raise error
        return self.store(list(records.values()), skip_unchanged=skip_unchanged)

    def refusals(self, records: Sequence[RecordContent]) -> dict[str, OnewellError]:
        """Check that records can be stored, and return the error for each that cannot, by id."""
        return self._writes.refusals(records)

    def store(self, records: Sequence[RecordContent], *, skip_unchanged: bool) -> dict[str, Saved]:
        """Store records that have been checked, and report a status for each."""
        by_id = {record["id"]: record for record in records}

        def decide(id: str, head: Head | None) -> RecordDraft:
            return self._writes.draft(by_id[id], head, skip_unchanged=skip_unchanged)

        reporter = StageReporter(self._context, "STORAGE_SYNC", list(by_id))
        saved = self._records.update(by_id, decide)
        reporter.finish(
            [
                Status(id, "SUCCESS", "Record stored", version=head.record["version"])
                if changed
                else Status(id, "SKIPPED", "Record unchanged", version=head.record["version"])
                for id, (head, changed) in saved.items()
            ]
        )
        return {id: saved[id] for id in by_id}

    def delete(self, id: str) -> None:
        """Soft-delete a record."""
        self._caller.require(Role.editor)

        def decide(id: str, head: Head | None) -> RecordDraft:
            if not head or head.deleted:
                raise _not_found(id)
            self._writes.check_removal(head)
            return soft_deleted(head)

        self._records.update([check_id(id, self._partition)], decide)

    def purge(self, id: str) -> None:
        """Remove every version of a record for good."""
        self._caller.require(Role.admin)
        self._writes.check_removal(self._head(id))
        self._records.purge(id)

    def get(self, id: str, version: int | None = None) -> Record:
        """Read a record's latest version, or the given one."""
        head = self._head(id)
        if head.deleted or not (record := self._reads.version(head, version or head.record["version"])):
            raise _not_found(id if version is None else f"{id}:{version}")
        return self._present([record])[0]

    def versions(self, id: str) -> list[int]:
        """List a record's version numbers, oldest first."""
        return self._reads.versions(self._head(id))

    def get_many(self, ids: Sequence[str]) -> FetchedRecords:
        """Read the latest versions of some records, in the order asked for."""
        live = self._records.live_heads(id for id in ids if is_id(id, self._partition))
        readable = {record["id"]: record for record in self.shown(live.values())}
        asked = list(dict.fromkeys(ids))
        return FetchedRecords(
            records=[readable[id] for id in asked if id in readable],
            missing=[id for id in asked if id not in live],
            forbidden=[id for id in asked if id in live and id not in readable],
        )

    def scan(self, pattern: Kind, after: str = "") -> Iterator[RecordContent]:
        """List the content of the live records that fit a kind pattern and that the caller may read, by id."""
        for heads in batched(self._records.scan(pattern, after), IDS_PER_MESSAGE):
            yield from self.contents(heads)

    def shown(self, heads: Iterable[Head]) -> list[Record]:
        """List the records that the caller may read, as the caller sees them."""
        return self._present(self._reads.views(heads))

    def contents(self, heads: Iterable[Head]) -> list[RecordContent]:
        """List what `shown` does, more quickly, for a use that needs no versions, times or users."""
        return self._present(self._reads.contents(heads))

    def _present[T: RecordContent](self, records: Sequence[T]) -> list[T]:
        golden = iter(self._present_golden([record for record in records if is_golden(record)]))
        return [next(golden) if is_golden(record) else record for record in records]

    def _head(self, id: str) -> Head:
        if (head := self._records.heads([check_id(id, self._partition)]).get(id)) and not head.is_purged:
            return head
        raise _not_found(id)


def _not_found(id: str) -> NotFound:
    return NotFound(f"there is no record {id}")

"""Decides which records one caller may store, delete or purge."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Protocol

from onewell.auth.principal import Principal, Role
from onewell.core.errors import Forbidden, Invalid, NotFound, OnewellError
from onewell.osdu.records import legal_block, parent_ids, split_version
from onewell.osdu.types import RecordContent
from onewell.records.head import Head
from onewell.records.metadata import RowMetadata
from onewell.records.read_access import ReadAccess
from onewell.records.repository import RecordDraft, Repository


class SourceChecks(Protocol):
    """Checks writes against the owners of sources."""

    def check_store(self, record: RecordContent, head: Head | None) -> None: ...

    def check_removal(self, head: Head) -> None: ...

    def draft(self, record: RecordContent, head: Head | None, *, skip_unchanged: bool) -> RecordDraft: ...


class WriteAccess:
    """Checks writes against the caller's role, each record's ACL, and the owners of the source that it speaks for."""

    def __init__(
        self,
        records: Repository,
        reads: ReadAccess,
        caller: Principal,
        partition: str,
        sources: Callable[[], SourceChecks],
    ) -> None:
        self._make_source_checks = sources
        self._records = records
        self._reads = reads
        self._caller = caller
        self._partition = partition

    def refusals(self, records: Sequence[RecordContent]) -> dict[str, OnewellError]:
        """Check that records can be stored, and return the error for each that cannot, by id.

        The others are changed to inherit their parents' legal tags.
        """
        self._caller.require(Role.editor)
        heads = self._records.heads(id for record in records for id in (record["id"], *parent_ids(record)))
        refused: dict[str, OnewellError] = {}
        for record in records:
            try:
                self._check_store(record, heads.get(record["id"]))
                self._inherit_legal(record, heads)
            except (Invalid, Forbidden, NotFound) as error:
                refused[record["id"]] = error
        return refused

    def draft(self, record: RecordContent, head: Head | None, *, skip_unchanged: bool) -> RecordDraft:
        """Draft a record's next version, or raise if the caller may not put it over this head."""
        self._check_store(record, head)
        return self._sources.draft(record, head, skip_unchanged=skip_unchanged)

    def check_removal(self, head: Head) -> None:
        """Raise unless the caller may delete or purge this record."""
        # A loaded row may be withdrawn by hand, though only a later row can change it.
        self._check_writable(head, allowed_writer=RowMetadata.writer)
        self._sources.check_removal(head)

    @cached_property
    def _sources(self) -> SourceChecks:
        return self._make_source_checks()

    def _check_store(self, record: RecordContent, head: Head | None) -> None:
        self._check_writable(head)
        self._sources.check_store(record, head)

    def _check_writable(self, head: Head | None, allowed_writer: str | None = None) -> None:
        if not head or (head.is_purged and not head.writer):
            return
        id = head.record["id"]
        if head.writer not in (None, allowed_writer):
            raise Invalid("id", f"{id} is made by the {head.writer}", "change what it is made from")
        if not self._caller.owns(head.record["acl"], self._partition):
            raise Forbidden(f"the caller is in no group that owns {id}")

    def _inherit_legal(self, record: RecordContent, heads: dict[str, Head]) -> None:
        blocks = [record["legal"]]
        for parent in record.get("ancestry", {}).get("parents", ()):
            id, version = split_version(parent)
            if not (id in heads and version > heads[id].purged and (found := self._reads.version(heads[id], version))):
                raise NotFound(f"the parent {parent} of {record['id']} does not exist")
            blocks.append(found["legal"])
        record["legal"] = legal_block(
            list(dict.fromkeys(tag for block in blocks for tag in block["legaltags"])),
            list(dict.fromkeys(code for block in blocks for code in block["otherRelevantDataCountries"])),
        )

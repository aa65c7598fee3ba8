"""Decides which records one caller may read."""

from collections.abc import Iterable

from onewell.auth.principal import Principal
from onewell.core.errors import Forbidden
from onewell.osdu.kinds import parse_kind
from onewell.osdu.records import parent_ids
from onewell.osdu.types import Record
from onewell.records.head import Head
from onewell.records.repository import Repository


class ReadAccess:
    """Checks reads against each record's ACL."""

    def __init__(self, records: Repository, caller: Principal, partition: str) -> None:
        self._records = records
        self._caller = caller
        self._partition = partition
        self.reads_everything = caller.reads_everything(partition)

    def readable(self, records: Iterable[Record]) -> list[Record]:
        """Keep the records that the caller may read. A golden record needs the right to read every contributor."""
        records = list(records)
        if self.reads_everything:
            return records
        heads = self._records.heads(id for record in records if is_golden(record) for id in parent_ids(record))
        readable_ids = {id for id, head in heads.items() if self._caller.may_read(head.record["acl"], self._partition)}
        return [
            record
            for record in records
            if (
                readable_ids.issuperset(parent_ids(record))
                if is_golden(record)
                else self._caller.may_read(record["acl"], self._partition)
            )
        ]

    def require_readable(self, record: Record) -> None:
        if not self.readable([record]):
            raise Forbidden(f"the caller is in no group that may read {record['id']}")

    def version(self, head: Head, version: int) -> Record | None:
        """Read a version, checking a golden one against its own contributors and any other against the current ACL."""
        record = self._records.version(head, version)
        self.require_readable(record if record and is_golden(record) else head.record)
        return record


def is_golden(record: Record) -> bool:
    return parse_kind(record["kind"]).is_golden

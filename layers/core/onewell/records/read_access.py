"""Gives one caller their view of each record. Every reader goes through here.

A caller who may read only some of a golden record's contributors gets it merged again from those. Nothing is stored.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence

from onewell.auth.principal import Principal
from onewell.core.errors import Forbidden
from onewell.osdu.kinds import parse_kind
from onewell.osdu.records import parent_ids, split_version
from onewell.osdu.types import Acl, Record, RecordContent
from onewell.records.head import Head
from onewell.records.metadata import EntityMetadata, Grant
from onewell.records.partial_master import Merger, PartialMaster
from onewell.records.repository import Repository
from onewell.records.visibility import (
    Visibility,
    visible_versions,
    with_grants,
    with_overrides,
    with_version,
    written_at,
)


class ReadAccess:
    """Applies ACLs to reads. A record that the caller may read in full is returned as it is stored."""

    def __init__(self, records: Repository, caller: Principal, partition: str, merger: Callable[[], Merger]) -> None:
        self._records, self._caller, self._partition, self._merger = records, caller, partition, merger
        self.reads_everything = caller.reads_everything(partition)

    def readable_ids(self, heads: Iterable[Head], *, in_full: bool = False) -> set[str]:
        """Return the ids of the records of which the caller may read some part or, with `in_full`, all."""
        return {each.stored["id"] for each in self._latest(list(heads), {}) if not (in_full and each.hidden)}

    def require_readable(self, head: Head) -> None:
        if not self.readable_ids([head]):
            raise _forbidden(head)

    def contents(self, heads: Iterable[Head]) -> list[RecordContent]:
        """List the caller's views of records, leaving out those with none. This is `views` without reading history."""
        contributors: dict[str, Head] = {}
        return self._contents(self._latest(list(heads), contributors), contributors)

    def views(self, heads: Iterable[Head]) -> list[Record]:
        """List the caller's views of records, each with the version, times and users that the caller may know of."""
        by_id = {head.record["id"]: head for head in heads}
        contributors: dict[str, Head] = {}
        latest = self._latest(list(by_id.values()), contributors)
        runs = self._runs([by_id[each.stored["id"]] for each in latest if each.hidden], contributors)
        return [
            with_version(content, runs[content["id"]]) if each.hidden else each.stored
            for each, content in zip(latest, self._contents(latest, contributors), strict=True)
        ]

    def versions(self, head: Head) -> list[int]:
        """List the numbers of the versions that the caller can tell apart, oldest first."""
        self.require_readable(head)
        return [run[0].stored["version"] for run in self._runs([head], {})[head.record["id"]]]

    def version(self, head: Head, version: int) -> Record | None:
        """Read the caller's view of one version. A golden one answers to its contributors, any other to its head."""
        contributors: dict[str, Head] = {}
        stored = self._records.version(head, version)
        [asked] = self._visibility([(head, stored or head.record)], contributors)
        if not asked.readable:
            raise _forbidden(head)
        if not stored or not asked.hidden:
            return stored
        runs = self._runs([head], contributors)[stored["id"]]
        if not (run := next((run for run in runs if any(each.stored["version"] == version for each in run)), None)):
            return None
        is_latest = run[-1].stored is head.record
        shown = run[-1] if is_latest else run[0]
        if not shown.hidden:
            return shown.stored
        [content] = self._contents([shown], contributors, None if is_latest else written_at(shown.stored))
        return with_version(content, [runs[0], run])

    def _latest(self, heads: Sequence[Head], contributors: dict[str, Head]) -> list[Visibility]:
        found = self._visibility([(head, head.record) for head in heads], contributors)
        return [each for each in found if each.readable]

    def _runs(self, heads: Sequence[Head], contributors: dict[str, Head]) -> dict[str, list[list[Visibility]]]:
        histories: dict[str, list[Visibility]] = {head.record["id"]: [] for head in heads}
        stored = [(head, record) for head in heads for record in self._records.versions(head)]
        versions = self._visibility(stored, contributors)
        ids = {id for each in versions if each.hidden for id in parent_ids(each.stored)}
        periods = self._merger().override_periods(ids) if ids else {}
        for each in versions:
            histories[each.stored["id"]].append(with_overrides(each, periods))
        return {id: visible_versions(history) for id, history in histories.items()}

    def _visibility(self, versions: Sequence[tuple[Head, Record]], contributors: dict[str, Head]) -> list[Visibility]:
        """Divide each version's inputs, adding to `contributors` the heads that this has to read."""
        if self.reads_everything:
            return [Visibility(record, _ITSELF) for _, record in versions]
        needed = {id for _, record in versions if is_golden(record) for id in parent_ids(record)}
        contributors |= self._records.heads(needed - contributors.keys())
        return [
            self._of_golden(record, contributors) if is_golden(record) else self._of_other(head, record)
            for head, record in versions
        ]

    def _of_golden(self, record: Record, contributors: Mapping[str, Head]) -> Visibility:
        readable, hidden = [], []
        for parent, id in zip(record["ancestry"]["parents"], parent_ids(record), strict=True):
            head = contributors.get(id)
            if not head or not self._may_read(head.record["acl"]):
                hidden.append(parent)
            elif self._readable_grants(head):
                readable.append(id)
                hidden.append(parent)
            else:
                readable.append(parent)
        return Visibility(record, readable, hidden)

    def _of_other(self, head: Head, record: Record) -> Visibility:
        if not self._may_read(head.record["acl"]):
            return Visibility(record, ())
        if not (grants := self._readable_grants(head)):
            return Visibility(record, _ITSELF)
        # Such a record gets a new version only when its ACL or legal tags change.
        return Visibility(record, _ITSELF if self._may_read(record["acl"]) else (), [str(record["version"])], grants)

    def _readable_grants(self, head: Head) -> list[Grant]:
        """List the grants of the readable sources that name a shared record. Empty unless a hidden one does too."""
        if not isinstance(head.metadata, EntityMetadata):
            return []
        grants = head.metadata.named_by.values()
        readable = [each for each in grants if self._may_read(each)]
        return readable if len(readable) < len(grants) else []

    def _contents(
        self, shown: Sequence[Visibility], contributors: Mapping[str, Head], as_of: str | None = None
    ) -> list[RecordContent]:
        partial = [
            PartialMaster(each.stored, self._readable_contributors(each.stored, contributors), as_of)
            for each in shown
            if each.hidden and not each.grants
        ]
        merged = iter(self._merger().merge(partial) if partial else ())
        return [
            each.stored if not each.hidden else with_grants(each.stored, each.grants) if each.grants else next(merged)
            for each in shown
        ]

    def _readable_contributors(self, golden: Record, contributors: Mapping[str, Head]) -> list[Record]:
        records: list[Record] = []
        for id, version in map(split_version, golden["ancestry"]["parents"]):
            if (head := contributors.get(id)) and self._may_read(head.record["acl"]):
                # A version that has just been purged is gone before the golden record that holds it.
                record = self._records.version(head, version) or head.record
                grants = self._readable_grants(head)
                records.append({**record, **with_grants(record, grants)} if grants else record)
        return records

    def _may_read(self, acl: Acl) -> bool:
        return self._caller.may_read(acl, self._partition)


_ITSELF = ("itself",)
"""The one input of a record that is not merged."""


def is_golden(record: RecordContent) -> bool:
    return parse_kind(record["kind"]).is_golden


def _forbidden(head: Head) -> Forbidden:
    return Forbidden(f"the caller is in no group that may read {head.record['id']}")

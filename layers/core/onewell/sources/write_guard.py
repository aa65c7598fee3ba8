"""Refuses a client's write that would speak for a source, or change its records, unless the caller owns it."""

from collections.abc import Callable
from functools import cached_property

from onewell.core.errors import Forbidden, Invalid
from onewell.merging.ranking import source_of
from onewell.osdu.kinds import parse_kind
from onewell.osdu.types import RecordContent
from onewell.records.head import Head
from onewell.records.metadata import SenderRights
from onewell.records.repository import RecordDraft
from onewell.sources.entities import SHARED_SOURCE, is_entity_id
from onewell.transformation.forecast import MappingForecast
from onewell.wells.row_ids import RAW_KIND

_ROW_KIND = parse_kind(RAW_KIND)


class SourceGuard:
    """Checks one caller's writes. `rights` is None for a caller who owns every source."""

    def __init__(self, rights: SenderRights | None, forecast: Callable[[], MappingForecast]) -> None:
        self._rights, self._make_forecast = rights, forecast

    def check_store(self, record: RecordContent, head: Head | None) -> None:
        """Raise unless the caller may store a record over this head."""
        id = record["id"]
        if parse_kind(record["kind"])[:3] == _ROW_KIND[:3] or id.split(":")[1] == _ROW_KIND.entity:
            raise Invalid("", f"{id} is a well row, and only a load makes those", "load the row from a file")
        if not self._rights:
            return
        if head and not head.is_purged:
            self.check_removal(head)
        elif is_entity_id(id):
            raise Forbidden(f"the id {id} is kept for a record that well rows name")
        self._check_owner(record, None)

    def check_removal(self, head: Head) -> None:
        """Raise unless the caller may delete or replace what a record says."""
        if not self._rights:
            return
        if is_entity_id(id := head.record["id"]) and source_of(head.record) in ("", SHARED_SOURCE):
            raise _shared(id)
        self._check_owner(head.record, head.metadata if isinstance(head.metadata, SenderRights) else None)

    def draft(self, record: RecordContent, head: Head | None, *, skip_unchanged: bool) -> RecordDraft:
        """Draft a record. A raw one keeps the caller's rights, for the mappings that are saved later."""
        rights = self._rights if parse_kind(record["kind"]).is_raw else None
        if skip_unchanged and head and isinstance(earlier := head.metadata, SenderRights) and earlier != rights:
            # If its last sender had no right to what it maps to, it needs a new version to be transformed again.
            skip_unchanged = all(map(earlier.owns, self._sources(record)))
        return RecordDraft(record, rights, versioning="if changed" if skip_unchanged else "always")

    def _check_owner(self, record: RecordContent, sender: SenderRights | None) -> None:
        """Raise unless the caller owns each source that a record speaks for, and that its sender owned."""
        assert self._rights
        for source in self._sources(record):
            if not self._rights.owns(source) and (not sender or sender.owns(source)):
                raise Forbidden(f"the caller is in no group that owns the source of {record['id']}")
        if self._forecast.is_looked_up(record["kind"]):
            raise _shared(record["id"])

    def _sources(self, record: RecordContent) -> list[str]:
        data = self._forecast.results(record) if parse_kind(record["kind"]).is_raw else [record["data"]]
        return [source for each in data if isinstance(source := each.get("Source"), str) and source.strip()]

    @cached_property
    def _forecast(self) -> MappingForecast:
        return self._make_forecast()


def _shared(id: str) -> Forbidden:
    return Forbidden(f"{id} serves every source, so only an admin or an owner of every source may change it")

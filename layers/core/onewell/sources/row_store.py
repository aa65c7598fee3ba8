"""Stores well rows as raw records, each only if it is the version that stands."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from onewell.core.json import Json
from onewell.core.retry import attempts
from onewell.merging.ranking import UPDATED_AT
from onewell.records.head import Head
from onewell.records.metadata import RowMetadata
from onewell.records.repository import RecordDraft, Repository
from onewell.sources.entities import RelatedEntities
from onewell.sources.raw_record import raw_record
from onewell.sources.store import SourceStore
from onewell.sources.tally import Tally
from onewell.wells.normalisation import no_warning
from onewell.wells.row_ids import raw_id
from onewell.wells.rows import WellRow
from onewell.wells.source_document import Sources
from onewell.wells.versions import Verdict, Version, compare_versions

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class IncomingRow(NamedTuple):
    row: WellRow
    tally: Tally
    headers: Mapping[str, str]
    """Each column's header in the file, for warnings."""


class Stored(NamedTuple):
    source: str
    is_new: bool
    changed: bool


class RowStore:
    def __init__(self, records: Repository, entities: RelatedEntities, sources: SourceStore, partition: str) -> None:
        self._records, self._named, self._source_store, self._partition = records, entities, sources, partition
        self.sources: Sources = self._source_store.current()

    def store(self, offers: Sequence[IncomingRow]) -> dict[str, Stored]:
        """By the raw record's id."""
        offered: dict[str, list[tuple[IncomingRow, RecordDraft]]] = {}
        for offer in offers:
            draft = self._draft(offer)
            offered.setdefault(draft.record["id"], []).append((offer, draft))
        self._named.save()
        verdicts: dict[str, list[Verdict]] = {}

        def decide(id: str, head: Head | None) -> RecordDraft | None:
            stored = RecordDraft(head.record, head.metadata, head.deleted) if head and _is_row(head) else None
            standing, verdicts[id] = stored, []
            for _, draft in offered[id]:
                verdict = _judge(draft, standing)
                verdicts[id].append(verdict)
                standing = draft if verdict.replaces else standing
            return None if standing is stored else standing

        saved = self._records.update(offered, decide)
        stored = {}
        for id, each in offered.items():
            for ((row, tally, _), _), verdict in zip(each, verdicts[id], strict=True):
                source = row.parsed["DATASOURCE"]
                tally.outcomes[verdict.outcome] += 1
                tally.changed[source] += verdict.outcome not in ("unchanged", "stale")
                if verdict.warning:
                    tally.warn(row.line, "__UPDATED_AT", verdict.warning, row.parsed["CHOSEN_ID"])
            stored[id] = Stored(source, saved[id].head.revision == 1 and saved[id].changed, saved[id].changed)
        if self._sources_changed():
            self.rework(list(offered))
            return {id: each._replace(changed=True) for id, each in stored.items()}
        return stored

    def rework(self, ids: Sequence[str], source: str | None = None) -> list[str]:
        """Apply the current source documents to stored rows and what they named. Returns the ids of `source`'s."""
        for _ in attempts("applying a source document"):
            heads = self._records.heads(ids).values()
            theirs = [head.record["id"] for head in _loaded(heads, source)]
            self._records.update(theirs, lambda _, head: self._reworked(head) if head and _is_row(head) else None)
            self._named.save()
            theirs += [] if source is None else self._named.regrant(heads, self.sources[source])
            if not self._sources_changed():
                break
        return theirs

    def live_rows(self, ids: Sequence[str]) -> Iterator[tuple[Json, datetime]]:
        """The parsed form, and the time, of those that are live."""
        for head in _loaded(self._records.heads(ids).values(), None):
            if not head.deleted and isinstance(head.metadata, RowMetadata):
                yield head.record["data"]["parsed"], _EPOCH + timedelta(microseconds=head.metadata.updated_at)

    def _sources_changed(self) -> bool:
        """A source document saved during a write may have been applied before these rows were there."""
        latest = self._source_store.current()
        changed = latest.documents != self.sources.documents
        if changed:
            self.sources = latest
        return changed

    def _draft(self, offer: IncomingRow) -> RecordDraft:
        row, tally, headers = offer
        tags = {}
        if row.dated_by_source:
            tags[UPDATED_AT] = row.updated_at.isoformat().replace("+00:00", "Z")
        if "PROJECT_NAME" in row.parsed:
            tags["scope"] = row.parsed["PROJECT_NAME"]
        record = raw_record(
            raw_id(self._partition, row.parsed),
            {"delivered": row.delivered, "parsed": row.parsed},
            tags,
            self.sources[row.parsed["DATASOURCE"]],
            self._named,
            lambda column, reason, value: tally.warn(row.line, headers.get(column, column), reason, value),
        )
        metadata = RowMetadata((row.updated_at - _EPOCH) // timedelta(microseconds=1), row.content())
        return RecordDraft(record, metadata, row.deleted)

    def _reworked(self, head: Head) -> RecordDraft:
        id, data, tags = head.record["id"], head.record["data"], head.record.get("tags", {})
        source = self.sources[data["parsed"]["DATASOURCE"]]
        return RecordDraft(raw_record(id, data, tags, source, self._named, no_warning), head.metadata, head.deleted)


def _is_row(head: Head) -> bool:
    return isinstance(head.metadata, RowMetadata) and not head.is_purged


def _loaded(heads: Iterable[Head], source: str | None) -> Iterator[Head]:
    for head in heads:
        if _is_row(head) and source in (None, head.record["data"]["parsed"]["DATASOURCE"]):
            yield head


def _judge(draft: RecordDraft, standing: RecordDraft | None) -> Verdict:
    incoming = _version(draft)
    if standing is None:
        return compare_versions(incoming, None)
    stored = _version(standing)
    same_text = draft.record["data"]["delivered"] == standing.record["data"]["delivered"]
    if same_text and incoming[:2] == stored[:2] and incoming.content != stored.content:
        # The very same row, read under corrected options such as --date-order, is no rival version.
        return Verdict(True, "updated")
    return compare_versions(incoming, stored)


def _version(draft: RecordDraft) -> Version:
    assert isinstance(draft.metadata, RowMetadata)
    return Version(draft.metadata.updated_at, draft.deleted, draft.metadata.content_hash)

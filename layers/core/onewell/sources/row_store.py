"""Stores well rows as raw records, each only if it is the version that stands."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from typing import NamedTuple

from onewell.core.json import Json
from onewell.core.retry import attempts
from onewell.merging.ranking import UPDATED_AT
from onewell.records.head import Head
from onewell.records.metadata import RowMetadata
from onewell.records.repository import RecordDraft, Repository
from onewell.sources.entities import RelatedEntities
from onewell.sources.raw_record import raw_record
from onewell.sources.registry import SourceRegistry, fold_name
from onewell.sources.store import SourceStore
from onewell.sources.stored_rows import is_row, version_of
from onewell.sources.tally import Tally
from onewell.storage.context import Context
from onewell.wells.normalisation import no_warning
from onewell.wells.rows import WellRow
from onewell.wells.source_document import Sources
from onewell.wells.versions import CLOCK_SKEW, Verdict, Version, compare_versions, from_microseconds, to_microseconds

_KEY = ("CHOSEN_ID", "DATASOURCE")


class IncomingRow(NamedTuple):
    row: WellRow
    tally: Tally
    headers: Mapping[str, str]
    """Each column's header in the file, for warnings."""
    record_id: str = ""
    loaded_at: int = 0
    """As in `Version`."""


class StoredRow(NamedTuple):
    source: str
    is_new: bool
    changed: bool


class RowStore:
    def __init__(
        self,
        context: Context,
        records: Repository,
        entities: RelatedEntities,
        sources: SourceStore,
        registry: SourceRegistry,
    ) -> None:
        self._records, self._entities, self._source_store, self._registry = records, entities, sources, registry
        self._horizon = to_microseconds(context.backend.clock() + CLOCK_SKEW)
        self.sources: Sources = self._source_store.current()

    def store(self, rows: Sequence[IncomingRow]) -> dict[str, StoredRow]:
        """Store the rows that stand and count them all in their tallies. Return the results by record id."""
        drafts, whole_lists = self._drafts(rows), self._registry.whole_lists()
        self._entities.save()
        verdicts: dict[str, list[Verdict]] = {}

        def decide(id: str, head: Head | None) -> RecordDraft | None:
            standing, verdicts[id] = self._judge(drafts[id], head, whole_lists)
            return standing

        saved, stored = self._records.update(drafts, decide), {}
        for id, versions in drafts.items():
            _count(versions, verdicts[id])
            head, changed = saved.get(id, (None, False))
            source = versions[0][0].row.parsed["DATASOURCE"]
            stored[id] = StoredRow(source, bool(head and changed and head.revision == 1), changed)
        if self._sources_changed():
            self.rework(list(drafts))
            return {id: each._replace(changed=True) for id, each in stored.items()}
        return stored

    def foresee(self, rows: Sequence[IncomingRow], heads: Mapping[str, Head]) -> dict[str, RecordDraft]:
        """Count the rows as `store` would, given these heads. Return the latest of each record's rows."""
        whole_lists, latest = self._registry.whole_lists(), {}
        for id, versions in self._drafts(rows).items():
            standing, verdicts = self._judge(versions, heads.get(id), whole_lists)
            _count(versions, verdicts)
            latest[id] = standing or versions[-1][1]
        return latest

    def withdraw(self, ids: Sequence[str], whole_list: Version) -> tuple[list[str], Counter[str]]:
        """Delete the company's rows that a whole list lacks. Return those deleted, and a count of each outcome."""
        tally, at = Tally(), from_microseconds(whole_list.at)
        deletes = [
            IncomingRow(_delete_row(row, at, whole_list.dated), tally, {}, id, whole_list.loaded_at)
            for id, row, _ in self.live_rows(ids)
            if "PROJECT_NAME" not in row
        ]
        stored = self.store(deletes) if deletes else {}
        return [id for id, each in stored.items() if each.changed], tally.outcomes

    def withdraw_superseded(self, rows: Sequence[IncomingRow]) -> list[str]:
        """Delete any of these rows that was stored while a later whole list, which lacks it, was being finished."""
        deleted = []
        for source, whole_list in self._registry.whole_lists().items():
            older = [
                each.record_id
                for each in rows
                if each.row.parsed["DATASOURCE"] == source and _version(each).is_older_than(whole_list)
            ]
            heads = self._records.heads(older)
            lacking = [id for id, head in heads.items() if is_row(head) and version_of(head).is_older_than(whole_list)]
            deleted += self.withdraw(lacking, whole_list)[0]
        return deleted

    def rework(self, ids: Sequence[str], source: str | None = None) -> list[str]:
        """Apply the current source documents to stored rows and what they named. Return the ids of `source`'s."""
        for _ in attempts("applying a source document"):
            heads = self._records.heads(ids).values()
            theirs = [head.record["id"] for head in _rows_of(heads, source)]
            self._records.update(theirs, lambda _, head: self._reworked(head) if head and is_row(head) else None)
            self._entities.save()
            theirs += [] if source is None else self._entities.regrant(heads, self.sources[source])
            if not self._sources_changed():
                break
        return theirs

    def live_rows(self, ids: Sequence[str]) -> Iterator[tuple[str, Json, datetime]]:
        """Yield the record id, parsed form and time of those rows that are live."""
        for head in _rows_of(self._records.heads(ids).values(), None):
            if not head.deleted:
                yield head.record["id"], head.record["data"]["parsed"], from_microseconds(version_of(head).at)

    def _judge(
        self, versions: Sequence[tuple[IncomingRow, RecordDraft]], head: Head | None, whole_lists: Mapping[str, Version]
    ) -> tuple[RecordDraft | None, list[Verdict]]:
        """Return the draft that should replace the head, if any, and the verdict on each."""
        stored = RecordDraft(head.record, head.metadata, head.deleted) if head and is_row(head) else None
        standing, verdicts = stored, []
        for incoming, draft in versions:
            parsed, version = incoming.row.parsed, version_of(draft)
            whole_list = None if "PROJECT_NAME" in parsed else whole_lists.get(parsed["DATASOURCE"])
            if whole_list and version.is_older_than(whole_list):
                verdict = Verdict(False, "stale")
            elif standing is None:
                verdict = compare_versions(version, None)
            else:
                verdict = self._compare(draft, standing, is_stored=standing is stored)
            verdicts.append(verdict)
            standing = draft if verdict.replaces else standing
        return None if standing is stored else standing, verdicts

    def _compare(self, draft: RecordDraft, standing: RecordDraft, *, is_stored: bool) -> Verdict:
        incoming, earlier = version_of(draft), version_of(standing)
        if is_stored and earlier.at > self._horizon >= incoming.at:
            earlier = earlier._replace(at=incoming.at - 1)  # A time in the future must not freeze a well.
        is_same_row = (incoming.at, incoming.deleted) == (earlier.at, earlier.deleted)
        if is_same_row and incoming.content != earlier.content:
            # The very same text, read under corrected options such as --date-order, is no rival version.
            is_same_text = draft.record["data"]["delivered"] == standing.record["data"]["delivered"]
            if is_same_text:
                return Verdict(True, "updated")
        return compare_versions(incoming, earlier)

    def _sources_changed(self) -> bool:
        """Read the source documents again. One saved during a write may have missed these rows."""
        latest = self._source_store.current()
        changed = (latest.documents, latest.status_aliases) != (self.sources.documents, self.sources.status_aliases)
        if changed:
            self.sources = latest
        return changed

    def _drafts(self, rows: Iterable[IncomingRow]) -> dict[str, list[tuple[IncomingRow, RecordDraft]]]:
        drafts: dict[str, list[tuple[IncomingRow, RecordDraft]]] = {}
        for incoming in rows:
            drafts.setdefault(incoming.record_id, []).append((incoming, self._draft(incoming)))
        return drafts

    def _draft(self, incoming: IncomingRow) -> RecordDraft:
        row, tally, headers, id, loaded_at = incoming
        tags = {}
        if row.dated_by_source:
            tags[UPDATED_AT] = row.updated_at.isoformat().replace("+00:00", "Z")
        if "PROJECT_NAME" in row.parsed:
            tags["scope"] = row.parsed["PROJECT_NAME"]
        record = raw_record(
            id,
            {"delivered": row.delivered, "parsed": row.parsed},
            tags,
            self.sources[row.parsed["DATASOURCE"]],
            self._entities,
            lambda column, reason, value: tally.warn(row.line, headers.get(column, column), reason, value),
            _last_day(to_microseconds(row.updated_at), loaded_at),
        )
        return RecordDraft(record, RowMetadata(to_microseconds(row.updated_at), row.content(), loaded_at), row.deleted)

    def _reworked(self, head: Head) -> RecordDraft:
        id, data, tags = head.record["id"], head.record["data"], head.record.get("tags", {})
        source = self.sources[data["parsed"]["DATASOURCE"]]
        version = version_of(head)
        record = raw_record(
            id, data, tags, source, self._entities, no_warning, _last_day(version.at, version.loaded_at)
        )
        return RecordDraft(record, head.metadata, head.deleted)


def _last_day(updated_at: int, loaded_at: int) -> date:
    """Return the last day of which a row can know."""
    return from_microseconds(max(updated_at, loaded_at)).date()


def _count(versions: Sequence[tuple[IncomingRow, RecordDraft]], verdicts: Sequence[Verdict]) -> None:
    for (incoming, _), verdict in zip(versions, verdicts, strict=True):
        row, tally = incoming.row, incoming.tally
        tally.outcomes[verdict.outcome] += 1
        tally.changed[row.parsed["DATASOURCE"]] += verdict.outcome not in ("unchanged", "stale")
        if verdict.warning:
            tally.warn(row.line, "__UPDATED_AT", verdict.warning, row.parsed["CHOSEN_ID"])


def _version(incoming: IncomingRow) -> Version:
    return Version(to_microseconds(incoming.row.updated_at), incoming.row.dated_by_source, incoming.loaded_at)


def _delete_row(parsed: Json, at: datetime, dated: bool) -> WellRow:
    key = {**{column: parsed[column] for column in _KEY}, "__RECORD_SOURCE": parsed["DATASOURCE"]}
    return WellRow(0, key, [], [], at, deleted=True, dated_by_source=dated)


def _rows_of(heads: Iterable[Head], source: str | None) -> Iterator[Head]:
    for head in heads:
        if is_row(head) and (
            source is None or fold_name(head.record["data"]["parsed"]["DATASOURCE"]) == fold_name(source)
        ):
            yield head

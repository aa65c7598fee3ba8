"""Brings the WKS records of some raw records into line with them. Running it again changes nothing."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import batched

from onewell.core.errors import Forbidden, Invalid, OnewellError
from onewell.core.retry import attempts
from onewell.mapping.definition import wks_id
from onewell.mapping.engine import Mapped
from onewell.mapping.mapping_set import MappingSet
from onewell.merging.ranking import source_of
from onewell.osdu.kinds import Kind, is_transformed, parse_kind
from onewell.osdu.records import check_size
from onewell.osdu.types import Acl, Record, RecordContent, VersionedContent
from onewell.records.head import Head
from onewell.records.metadata import MAPPED, SenderRights
from onewell.records.repository import RecordDraft, Repository, Saved
from onewell.records.statuses import StageReporter, Status
from onewell.storage import keys
from onewell.storage.context import Context
from onewell.storage.messages import IDS_PER_MESSAGE, TransformRecords
from onewell.transformation.forecast import MappingForecast
from onewell.transformation.library import MappingLibrary
from onewell.transformation.resolver import StoredResolver

_HAS_LINKS = "*"
"""A marker in the referrers index, once the partition has had a link. Most never do, and save a look-up a record."""

_log = logging.getLogger(__name__)


@dataclass
class _Batch:
    """What one attempt at transforming some raw records has worked out, before it is stored."""

    wanted: dict[str, RecordContent | None] = field(default_factory=dict)
    """Each WKS record as it should be, or None where there should be none."""
    made_from: dict[str, tuple[Record, list[str]]] = field(default_factory=dict)
    """The raw record and the warnings behind each."""
    statuses: list[Status] = field(default_factory=list)
    families: set[str] | None = None
    acls: dict[str, Acl] = field(default_factory=dict)
    """The ACL of each WKS record, even a deleted one, as it still guards the golden versions that it was in."""


class Transformer:
    """Applies a partition's mappings to raw records, and stores the WKS records that they give."""

    def __init__(self, context: Context, records: Repository, library: MappingLibrary) -> None:
        self._context = context
        self._library = library
        self._records = records

    def run(self, raw_ids: Sequence[str]) -> list[str]:
        """Transform raw records, and return the ids of the WKS records that they have, or have had."""
        reporter = StageReporter(self._context, "WKS_SYNC", raw_ids).start("WKS transformation started")
        heads, mappings = self._records.heads(raw_ids), self._library.compiled()
        for _ in attempts("transforming records"):
            resolver = StoredResolver(self._records, mappings, self._context.partition)
            related_ids = self._register_links(heads.values(), mappings, resolver)
            related = resolver.fetch(related_ids)
            batch = _Batch()
            for id in raw_ids:
                self._transform(id, heads.get(id), mappings, resolver, batch)
            self._purge_derived(heads, batch)
            saved = self._store(batch)
            unmapped = self._update_unmapped(heads, batch)
            # Another worker may have finished with newer inputs before this one wrote, so the last to write checks.
            used = (_revisions(heads), mappings.documents, related)
            heads, mappings = self._records.heads(raw_ids), self._library.compiled()
            if used == (_revisions(heads), mappings.documents, resolver.fetch(related_ids)):
                break
        reporter.finish([*batch.statuses, *_outcomes(saved, batch)])
        return [*saved, *unmapped]

    def forecast(self) -> MappingForecast:
        """Make a forecast under the mappings as they are now."""
        mappings = self._library.compiled()
        return MappingForecast(mappings, StoredResolver(self._records, mappings, self._context.partition))

    def notify_referrers(self, ids: Sequence[str]) -> None:
        """Queue the raw records that link to these, which gained or lost a WKS record, to be transformed again."""
        if not self._context.documents.lookup(keys.REFERRERS, [_HAS_LINKS], 1):
            return
        referrers = sorted(self._context.documents.members(keys.REFERRERS, ids))
        self._context.send(map(TransformRecords, batched(referrers, IDS_PER_MESSAGE)))

    def _register_links(self, heads: Iterable[Head], mappings: MappingSet, resolver: StoredResolver) -> set[str]:
        """Index the records' links, and return the ids that they lead to.

        This comes before they are resolved, so that a record arriving meanwhile finds its referrers.
        """
        links = {
            (id, record["id"])
            for record in (head.record for head in heads if not head.deleted)
            for _, mapping in mappings.for_kind(record["kind"])
            for id in resolver.possible_ids(each for each in mapping.references(record) if each != record["id"])
            if id != record["id"]
        }
        self._context.documents.index([(keys.REFERRERS + _HAS_LINKS, _HAS_LINKS)] if links else [])
        self._context.documents.index((keys.REFERRERS + id, referrer) for id, referrer in sorted(links))
        return {id for id, _ in links}

    def _transform(
        self, id: str, head: Head | None, mappings: MappingSet, resolver: StoredResolver, batch: _Batch
    ) -> None:
        partition = self._context.partition
        if not head or head.deleted or head.kind_changed:
            earlier = [wks_id(partition, id, family) for family in self._families(batch)]
            batch.wanted.update(dict.fromkeys(earlier))
            batch.acls.update((each, head.record["acl"]) for each in earlier if head)
        if not head:
            batch.statuses.append(Status(id, "FAILED", "Raw record not present", 400))
        if not head or head.deleted or not is_transformed(parse_kind(head.record["kind"])):
            return
        raw = resolver.subject = head.record
        if not mappings.for_kind(raw["kind"]):
            batch.statuses.append(Status(id, "SKIPPED", f"No mapping found for kind {raw['kind']}", 404))
        for target, mapping in mappings.for_kind(raw["kind"]):
            # If this fails, whatever an earlier version gave is no longer what the source says.
            batch.wanted[made := wks_id(partition, id, target.family)] = None
            batch.acls[made] = raw["acl"]
            try:
                mapped = mapping.apply(raw, resolver)
                if not mapped.data:
                    raise Invalid("", f"The mapping to {target} gives no data")
                batch.wanted[made] = _check_sender(head, check_size(wks_record(raw, target, mapped, partition)))
                batch.made_from[made] = (raw, mapped.warnings)
            except (Invalid, Forbidden) as error:
                batch.statuses.append(Status(id, "FAILED", str(error), error.status))
            except OnewellError:
                raise
            except Exception as error:  # A fault that one record meets must not hold up the others.
                _log.exception("the mapping to %s failed on %s", target, id)
                del batch.wanted[made]
                batch.statuses.append(
                    Status(id, "FAILED", f"The mapping to {target} failed ({type(error).__name__})", 500)
                )

    def _purge_derived(self, heads: dict[str, Head], batch: _Batch) -> None:
        for id, head in heads.items():
            for family in self._families(batch) if head.purged else ():
                self._records.forget(wks_id(self._context.partition, id, family), made_from=(id, head.purged))

    def _update_unmapped(self, heads: dict[str, Head], batch: _Batch) -> list[str]:
        """Give each raw record's ACL to the WKS records that a deleted mapping made of it, and return their ids."""
        acls = {
            made: head.record["acl"]
            for id, head in heads.items()
            if head.revision > 1
            for family in self._families(batch)
            if (made := wks_id(self._context.partition, id, family)) not in batch.wanted
        }

        def decide(id: str, head: Head | None) -> RecordDraft | None:
            if not head or head.metadata != MAPPED or head.is_purged:
                return None
            regranted: Record = {**head.record, "acl": acls[id]}
            return RecordDraft(regranted, MAPPED, head.deleted)

        return list(self._records.update(acls, decide)) if acls else []

    def _families(self, batch: _Batch) -> set[str]:
        if batch.families is None:
            batch.families = self._library.target_families()
        return batch.families

    def _store(self, batch: _Batch) -> dict[str, Saved]:
        def decide(id: str, head: Head | None) -> RecordDraft | None:
            record = batch.wanted[id]
            if record is None:
                if not head or head.metadata != MAPPED or head.is_purged:
                    return None
                withdrawn: Record = {**head.record, "acl": batch.acls.get(id, head.record["acl"])}
                return RecordDraft(withdrawn, MAPPED, deleted=True)
            if head and head.metadata == MAPPED and _raw_version(head.record) > _raw_version(record):
                return None
            return RecordDraft(record, MAPPED)

        return self._records.update(batch.wanted, decide)


def wks_record(raw: VersionedContent, target: Kind, mapped: Mapped, partition: str) -> RecordContent:
    """Build the WKS record for a mapping's result, with the raw record's ACL, legal tags and tags."""
    record: RecordContent = {
        "id": wks_id(partition, raw["id"], target.family),
        "kind": str(target),
        "acl": raw["acl"],
        "legal": raw["legal"],
        "ancestry": {"parents": [f"{raw['id']}:{raw['version']}"]},
        "data": mapped.data,
    }
    if "tags" in raw:
        record["tags"] = raw["tags"]
    if mapped.meta:
        record["meta"] = mapped.meta
    return record


def _check_sender(raw: Head, wks: RecordContent) -> RecordContent:
    """Return a WKS record, unless it speaks for a source that its raw record's sender did not own."""
    if isinstance(raw.metadata, SenderRights) and (source := source_of(wks)) and not raw.metadata.owns(source):
        raise Forbidden("The record's sender was in no group that owns the source that its mapping names")
    return wks


def _outcomes(saved: dict[str, Saved], batch: _Batch) -> Iterator[Status]:
    for id, (head, changed) in saved.items():
        if id in batch.made_from:
            raw, warnings = batch.made_from[id]
            made = (head.record["version"], raw["id"], raw["version"])
            if warnings:
                yield Status(id, "PARTIAL_SUCCESS", "; ".join(warnings), 0, *made)
            else:
                yield Status(id, "SUCCESS", "WKS record stored", 0, *made)
        elif changed or head.deleted:  # The attempt that deleted it may have failed before reporting that.
            yield Status(id, "SUCCESS", "Record deleted")


def _revisions(heads: dict[str, Head]) -> dict[str, int]:
    return {id: head.revision for id, head in heads.items()}


def _raw_version(wks: RecordContent) -> int:
    return int(wks["ancestry"]["parents"][0].rpartition(":")[2])

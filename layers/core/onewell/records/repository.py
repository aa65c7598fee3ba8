"""Reads and writes stored records and their versions. No access checks happen here.

The latest version lives in the record's head, and moves to an item of its own when another replaces it.
A change's event is part of the write that makes the change.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from itertools import batched
from typing import Any, Literal, NamedTuple

from onewell.core.json import canonical_json
from onewell.core.retry import attempts
from onewell.osdu.kinds import Kind, parse_kind
from onewell.osdu.records import parent_ids, split_version
from onewell.osdu.types import Record, RecordContent
from onewell.records.head import Head, decode_head, encode_head
from onewell.records.kind_index import KindIndex, kind_keys
from onewell.records.metadata import Metadata
from onewell.records.word_index import Posting, WordIndex, word_keys, words_of
from onewell.storage import keys
from onewell.storage.context import Context
from onewell.storage.documents import MAIN, Change, Put
from onewell.storage.events import Effects, Event, RecordChange
from onewell.storage.messages import IDS_PER_MESSAGE
from onewell.storage.ports import MAX_TRANSACTION_ITEMS, Key

RECORD = keys.RECORD

_METADATA_BLOCKS = ("acl", "legal", "tags", "ancestry", "meta")
_CONTENT = ("id", "kind", "data", *_METADATA_BLOCKS)


class RecordDraft(NamedTuple):
    """What a record's head should become."""

    record: RecordContent
    metadata: Metadata
    deleted: bool = False
    versioning: Literal["if changed", "always", "in place"] = "if changed"


class Saved(NamedTuple):
    """A record's head after an update."""

    head: Head
    changed: bool
    """Whether a client could see a difference."""


class WritePlan(NamedTuple):
    """The puts that would store a draft, with the head after them and the head before."""

    puts: list[Put]
    saved: Saved
    earlier: Head | None


class Repository:
    """Stores one partition's records, with their versions, indexes and change events."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._documents = context.documents
        self.kind_index = KindIndex(context.documents)
        self.word_index = WordIndex(context.documents)

    def heads(self, ids: Iterable[str]) -> dict[str, Head]:
        """Read the heads of those records that exist, even deleted ones, by id."""
        stored = self._documents.get_many(keys.RECORD, ids)
        return {id: decode_head(revision, value) for id, (revision, value) in stored.items()}

    def live_heads(self, ids: Iterable[str]) -> dict[str, Head]:
        """Read the heads of those records that exist and are not deleted, by id."""
        return {id: head for id, head in self.heads(ids).items() if not head.deleted}

    def live(self, ids: Iterable[str]) -> dict[str, Record]:
        """Read the latest versions of those records that exist and are not deleted, by id."""
        return {id: head.record for id, head in self.live_heads(ids).items()}

    def version(self, head: Head, version: int) -> Record | None:
        if head.record["version"] == version:
            return head.record
        stored = self._documents.get(keys.RECORD + head.record["id"], _version_part(version))
        return stored.value if stored else None

    def versions(self, head: Head) -> list[Record]:
        """List a record's versions, oldest first."""
        if "modifyTime" not in head.record:
            return [head.record]
        earlier = self._documents.parts(keys.RECORD + head.record["id"], after=MAIN)
        return [*(record for _, (_, record) in earlier if record["version"] < head.record["version"]), head.record]

    def scan(self, pattern: Kind, after: str = "") -> Iterator[Head]:
        """List the heads of the live records that fit a kind pattern, by id."""
        for ids in batched(self.kind_index.ids(self.kind_index.kinds(pattern), after), IDS_PER_MESSAGE):
            heads = self.heads(ids)
            for id in ids:
                head = heads.get(id)
                if head and not head.deleted and pattern.fits(parse_kind(head.record["kind"])):
                    yield head

    def update(self, ids: Iterable[str], decide: Callable[[str, Head | None], RecordDraft | None]) -> dict[str, Saved]:
        """Store the draft that `decide` returns for each record, asking again if another writer gets in between."""
        results: dict[str, Saved] = {}
        waiting = list(dict.fromkeys(ids))
        for _ in attempts("storing records"):
            heads = self.heads(waiting)
            plans = []
            for id in waiting:
                head = heads.get(id)
                if (draft := decide(id, head)) and (plan := self.plan(head, draft)):
                    plans.append(plan)
                    results[id] = plan.saved
                elif head:
                    results[id] = Saved(head, changed=False)
            self.index(plans)
            written = self._documents.commit([Change(plan.puts) for plan in plans])
            waiting = [plan.saved.head.record["id"] for plan, ok in zip(plans, written, strict=True) if not ok]
            if not waiting:
                break
        return results

    def purge(self, id: str, *, only_if: Callable[[Head], bool] = lambda head: True) -> None:
        """Remove every version for good. An empty head stays, so that derived records can learn of the purge."""
        for _ in attempts("purging a record"):
            head = self.heads([id]).get(id)
            if not head or head.is_purged or not only_if(head):
                return
            self._remove_versions(id, self.versions(head)[:-1])
            emptied = head._replace(record=_without_content(head.record), deleted=True, purged=head.record["version"])
            change: RecordChange = {"id": id, "kind": head.record["kind"], "op": "delete", "deletionType": "hard"}
            event = self._change_event(change, head.record)
            put = Put(keys.RECORD + id, MAIN, encode_head(emptied), head.revision, event)
            unindex = self.word_index.keys_to_remove(head.record, MAX_TRANSACTION_ITEMS - 1)
            if self._documents.commit([Change([put], unindex)])[0]:
                self._documents.discard_files(keys.RECORD + id)
                return

    def forget(self, id: str, made_from: tuple[str, int]) -> None:
        """Remove the versions of a derived record that were made from a parent, up to some version of it."""

        def is_derived(record: Record) -> bool:
            parents = map(split_version, record.get("ancestry", {}).get("parents", ()))
            return any(parent == made_from[0] and version <= made_from[1] for parent, version in parents)

        self.purge(id, only_if=lambda head: is_derived(head.record))
        for head in self.heads([id]).values():
            self._remove_versions(id, list(filter(is_derived, self.versions(head)[:-1])))

    def _remove_versions(self, id: str, versions: list[Record]) -> None:
        self._documents.commit(
            [Change([Put(keys.RECORD + id, _version_part(each["version"]), None)]) for each in versions]
        )
        self._documents.discard_files(keys.RECORD + id)

    def index(self, plans: Sequence[WritePlan]) -> None:
        """Enter planned records in the indexes. This must come before their puts."""
        kinds: list[Key] = []
        postings: list[Posting] = []
        for _, (head, changed), earlier in plans:
            record = head.record
            if not earlier or earlier.record["kind"] != record["kind"]:
                kinds += kind_keys(record)
            has_own_words = earlier and earlier.has_own_words
            if head.has_own_words and (changed or not has_own_words):
                known = words_of(earlier.record) if earlier and has_own_words else ()
                postings += [(word, record["id"]) for word in words_of(record).difference(known)]
        self._documents.index([*kinds, *word_keys(postings)])

    def plan(self, head: Head | None, draft: RecordDraft) -> WritePlan | None:
        """Plan the puts that turn the head into the draft. None if they are the same."""
        name = keys.RECORD + draft.record["id"]
        puts = []
        record: Record
        if head and draft.versioning == "in place":
            record = {**head.record, **draft.record}
        elif head and not _needs_version(head, draft):
            record = head.record
        else:
            record = self._new_version(draft.record, head.record if head else None)
            if head and head.record["version"] > head.purged:
                puts.append(Put(name, _version_part(head.record["version"]), head.record))
        event = self._event(head, record, draft.deleted)
        if head and not event and head.metadata == draft.metadata and head.record == record:
            return None
        revision = head.revision if head else 0
        kind_changed = bool(head and (head.kind_changed or head.record["kind"] != record["kind"]))
        after = Head(revision + 1, record, draft.deleted, draft.metadata, kind_changed, head.purged if head else 0)
        puts.append(Put(name, MAIN, encode_head(after), revision, event or self._silent_write_event(record)))
        return WritePlan(puts, Saved(after, event is not None or head is None), head)

    def _new_version(self, content: RecordContent, earlier: Record | None) -> Record:
        now = time.time_ns() // 1000
        given: Mapping[str, object] = content
        copied: Any = {field: given[field] for field in _CONTENT if field in given}
        record: Record = copied
        record["version"] = max(now, earlier["version"] if earlier else 0) + 1
        if earlier:
            record["createUser"], record["createTime"] = earlier["createUser"], earlier["createTime"]
            record["modifyUser"], record["modifyTime"] = self._context.user, _format_time(now // 1000)
        else:
            record["createUser"], record["createTime"] = self._context.user, _format_time(now // 1000)
        return record

    def _event(self, head: Head | None, record: Record, deleted: bool) -> Event | None:
        """Build the change event of a write, or None if no client could see a difference."""
        change: RecordChange = {"id": record["id"], "kind": record["kind"], "op": "create"}
        if not head or head.deleted:
            if deleted:
                return None
        elif deleted:
            change |= {"op": "delete", "deletionType": "soft"}
        elif record["version"] == head.record["version"]:
            return None
        else:
            change |= {"op": "update", "recordBlocks": _changed_blocks(head.record, record)}
        if head and head.record["kind"] != record["kind"]:
            change["previousVersionKind"] = head.record["kind"]
        return self._change_event(change, record)

    def _silent_write_event(self, record: Record) -> Event | None:
        """Build the event of a write that no client can see, as a match entry still follows its record's revision."""
        return self._context.event({"master": [record["id"]]}) if parse_kind(record["kind"]).is_mastered else None

    def _change_event(self, change: RecordChange, record: Record) -> Event:
        event: Effects = {"change": change}
        if change["op"] != "update" and parse_kind(record["kind"]).source == "wks":
            event["parents"] = parent_ids(record)[:1]
        return self._context.event(event)


def soft_deleted(head: Head, metadata: Metadata = None) -> RecordDraft:
    """Draft the deletion of a record, keeping its metadata unless other metadata is given."""
    return RecordDraft(head.record, metadata or head.metadata, deleted=True)


def _without_content(record: Record) -> Record:
    remains: Record = {**record, "data": {}}
    remains.pop("tags", None)
    remains.pop("meta", None)
    return remains


def _needs_version(head: Head, draft: RecordDraft) -> bool:
    if draft.versioning == "always" or (head.deleted and not draft.deleted):
        return True
    return head.record is not draft.record and differs(head.record, draft.record, _CONTENT)


def differs(first: RecordContent, second: RecordContent, fields: Sequence[str]) -> bool:
    """Tell whether two records differ in any of these fields."""
    return canonical_json([first.get(field) for field in fields]) != canonical_json(
        [second.get(field) for field in fields]
    )


def _changed_blocks(earlier: Record, record: Record) -> str:
    """Describe an update as OSDU's `recordBlocks` does, such as `data metadata+`."""
    blocks = ["data"] if differs(earlier, record, ["data"]) else []
    if not blocks or differs(earlier, record, _METADATA_BLOCKS):
        added = any(field in record and field not in earlier for field in _METADATA_BLOCKS)
        removed = any(field in earlier and field not in record for field in _METADATA_BLOCKS)
        blocks.append("metadata" + "+" * added + "-" * removed)
    return " ".join(blocks)


def _version_part(version: int) -> str:
    return f"{version:020}"


@lru_cache(maxsize=1)
def _format_time(milliseconds: int) -> str:
    seconds, fraction = divmod(milliseconds, 1000)
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%S}.{fraction:03}Z"

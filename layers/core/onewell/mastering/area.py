"""Reads everything that a change can reach: whole components, and whole stored masters."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from onewell.context import Context
from onewell.mastering.entries import BUCKET, Entries, Entry
from onewell.mastering.profile import TOO_COMMON, Profile
from onewell.mastering.rulebook import RuleBook
from onewell.mastering.todo import Leads
from onewell.records.repository import Head, Repository
from onewell.values import batched

CROWDS = "too-common"
"""A marker for each too-common bucket whose records have been separated, so they need not be read again."""


@dataclass
class Area:
    entries: dict[str, Entry] = field(default_factory=dict)
    masters: dict[str, Head] = field(default_factory=dict)
    common: set[str] = field(default_factory=set)
    newly_common: dict[str, list[str]] = field(default_factory=dict)
    no_longer_common: set[str] = field(default_factory=set)
    stale: set[str] = field(default_factory=set)
    """Records whose entry was made under other rules, or before a master that it follows changed."""

    def profiles(self, book: RuleBook) -> list[Profile]:
        return [entry.profile(id, book) for id, entry in self.entries.items() if entry.takes_part]


class AreaReader:
    def __init__(self, context: Context, book: RuleBook) -> None:
        self._documents = context.documents
        self._entries = Entries(context.documents, context.partition)
        self._records = Repository(context)
        self._book = book
        self._area = Area()
        self._known: dict[str, Entry | None] = {}
        self._marked = {bucket for bucket, _ in context.documents.parts(CROWDS)}

    def read(self, leads: Leads) -> Area:
        area = self._area
        ids, masters, buckets = set(leads.records), set(leads.masters), set(leads.buckets)
        seen = Leads()
        while ids or masters or buckets:
            seen.add(records=ids)
            for id, entry in self._load(ids):
                area.entries[id] = entry
                buckets.update(entry.buckets)
                if master := entry.master or (entry.takes_part and entry.former_master):
                    masters.add(master)
            masters -= seen.masters
            buckets -= seen.buckets
            seen.add(masters=masters, buckets=buckets)
            heads = self._records.heads(masters)
            area.masters.update(heads)
            ids = {id for head in heads.values() if not head.deleted for id in head.note["members"]}
            ids.update(self._linked(buckets, leads.buckets))
            ids, masters, buckets = ids - seen.records, set(), set()
        self._find_stale()
        return area

    def _load(self, ids: Iterable[str]) -> list[tuple[str, Entry]]:
        ids = list(ids)
        if unknown := [id for id in ids if id not in self._known]:
            self._known.update(dict.fromkeys(unknown))
            self._known.update(self._entries.get(unknown))
        return [(id, entry) for id in ids if (entry := self._known[id])]

    def _linked(self, buckets: set[str], left: set[str]) -> Iterator[str]:
        """`left`: buckets that a record has left, which may have been the only one to seek there."""
        listed = self._documents.lookup(BUCKET, buckets, TOO_COMMON + 1)
        self._load(id for ids in listed.values() for id in ids)
        for bucket in buckets:
            members = self._members(bucket, listed.get(bucket, []))
            if len(members) > TOO_COMMON:
                self._area.common.add(bucket)
                if bucket not in self._marked:
                    self._area.newly_common[bucket] = list(members)
                    yield from members
                continue
            if bucket in self._marked:
                self._area.no_longer_common.add(bucket)
            if bucket in left or any(bucket in entry.seeks for entry in members.values()):
                yield from members

    def _members(self, bucket: str, listed: list[str]) -> dict[str, Entry]:
        """The records that really are in the bucket. Of a marked one, only enough to show that it is still full."""
        members = {id: entry for id in listed if (entry := self._known[id]) and bucket in entry.buckets}
        if len(listed) > TOO_COMMON:
            pages = batched(self._documents.browse(BUCKET + bucket, after=listed[-1]), TOO_COMMON)
            while not (len(members) > TOO_COMMON and bucket in self._marked) and (page := next(pages, None)):
                members.update((id, entry) for id, entry in self._load(page) if bucket in entry.buckets)
        return members

    def _find_stale(self) -> None:
        entries = self._area.entries
        masters = self._entries.masters_of({reference for entry in entries.values() for reference in entry.follows})
        self._area.stale = {
            id
            for id, entry in entries.items()
            if entry.realm
            and (
                entry.stamp != self._book.family(entry.family).match_stamp
                or any(masters.get(reference) != master for reference, master in entry.follows.items())
            )
        }

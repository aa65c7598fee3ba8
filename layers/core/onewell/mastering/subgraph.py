"""Reads everything that a change can reach: whole components, and whole stored masters.

It follows links and never mere nearness, which would chain whole oil fields together.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import batched

from onewell.mastering.cases import read_too_common_markers
from onewell.mastering.checkpoint import DirtySet
from onewell.mastering.match_entry import MatchEntry
from onewell.mastering.stores import MasteringStores
from onewell.matching.fallbacks import (
    Candidates,
    Pair,
    add_candidate,
    candidates_for,
    index_id_of,
    may_pair,
    measure_fit,
)
from onewell.matching.grouping import Grouping, group
from onewell.matching.profile import TOO_COMMON, Profile
from onewell.matching.rulebook import RuleBook
from onewell.records.head import Head
from onewell.storage import keys

TOO_COMMON_BUCKETS = keys.TOO_COMMON_BUCKETS


@dataclass
class Subgraph:
    """The match entries and masters that a change can reach, as they were read under one rule book."""

    book: RuleBook
    entries: dict[str, MatchEntry] = field(default_factory=dict)
    profiles: dict[str, Profile] = field(default_factory=dict)
    masters: dict[str, Head] = field(default_factory=dict)
    common: set[str] = field(default_factory=set)
    """The too-common buckets."""
    newly_common: dict[str, list[str]] = field(default_factory=dict)
    """The records of each too-common bucket that has no marker yet."""
    no_longer_common: set[str] = field(default_factory=set)
    """The buckets that have a marker, and should not."""
    stale: set[str] = field(default_factory=set)
    """Records whose entry was made under other rules, or before a master that it follows changed."""
    hidden: set[str] = field(default_factory=set)
    """Records whose profiles were dropped, since the caller of an explanation may not read them."""

    def group(self) -> Grouping:
        return group(list(self.profiles.values()), self.common, self.book.rank)


class SubgraphReader:
    """Reads one subgraph. `substitutes` gives entries to use in place of the stored ones."""

    def __init__(
        self, stores: MasteringStores, book: RuleBook, substitutes: Mapping[str, MatchEntry] | None = None
    ) -> None:
        self._documents, self._entries, self._records = stores.context.documents, stores.match_index, stores.records
        self._book = book
        self._subgraph = Subgraph(book)
        self._known: dict[str, MatchEntry | None] = dict(substitutes or {})
        self._profiles: dict[str, Profile | None] = {}
        self._candidates: dict[str, Candidates] = {}
        self._marked = {bucket for bucket, _ in read_too_common_markers(self._documents)}

    def read(self, dirty: DirtySet) -> Subgraph:
        """Follow memberships, decisions, buckets and fallback links from the dirty set until nothing new is found."""
        subgraph = self._subgraph
        ids, masters, dirty_buckets = set(dirty.records), set(dirty.masters), set(dirty.buckets)
        seen = DirtySet()
        while ids or masters or dirty_buckets:
            seen.records |= ids
            entries = dict(self._load(ids))
            subgraph.entries.update(entries)
            profiles = [profile for id in entries if (profile := self._profile(id))]
            subgraph.profiles.update((profile.id, profile) for profile in profiles)

            masters.update(
                filter(
                    None,
                    (each.master or (each.former_master if each.is_matchable else None) for each in entries.values()),
                )
            )
            heads = self._records.heads(masters - seen.masters)
            seen.masters |= masters
            subgraph.masters.update(heads)

            buckets = {
                bucket for each in profiles for bucket in (*each.buckets, *each.candidate_buckets)
            } - seen.buckets
            seen.buckets |= buckets | dirty_buckets
            ids = {id for head in heads.values() if not head.deleted for id in head.master.members}
            ids.update(id for each in entries.values() for id in each.declared_same)
            ids.update(
                self._linked_by_buckets(
                    buckets | dirty_buckets,
                    dirty_buckets,
                    {bucket for each in profiles for bucket in _lookup_buckets(each)},
                )
            )
            ids.update(id for profile in profiles for id in self._linked_by_fallbacks(profile, seen.records))
            # The records of a bucket that has just become too common lose their links, near and far.
            unlinked = (
                self._known[id]
                for bucket in subgraph.newly_common.keys() & (buckets | dirty_buckets)
                for id in subgraph.newly_common[bucket]
            )
            dirty_buckets = {bucket for each in unlinked if each for bucket in each.candidate_buckets} - subgraph.common
            ids, masters = ids - seen.records, set()
        self._find_stale()
        return subgraph

    def _load(self, ids: Iterable[str]) -> list[tuple[str, MatchEntry]]:
        ids = list(ids)
        if unknown := [id for id in ids if id not in self._known]:
            self._known.update(dict.fromkeys(unknown))
            self._known.update(self._entries.get(unknown))
        return [(id, entry) for id in ids if (entry := self._known[id])]

    def _profile(self, id: str) -> Profile | None:
        """Return a record's profile, or None if it was indexed under other rules: their job will come to it."""
        if id not in self._profiles:
            entry = self._known[id]
            self._profiles[id] = entry.profile(id, self._book) if entry else None
        return self._profiles[id]

    def _linked_by_buckets(self, buckets: set[str], dirty_buckets: set[str], looked_up: set[str]) -> Iterator[str]:
        """Yield the records that these buckets link. A record has left each dirty one, or lost its links into it."""
        listed = self._documents.lookup(keys.BUCKET, buckets, TOO_COMMON + 1)
        self._load(id for ids in listed.values() for id in ids)
        for bucket in buckets & (listed.keys() | self._marked):
            members = self._bucket_members(bucket, listed.get(bucket, []))
            is_common, is_marked = len(members) > TOO_COMMON, bucket in self._marked
            if is_common:
                self._subgraph.common.add(bucket)
                if not is_marked:
                    self._subgraph.newly_common[bucket] = members
                    yield from members
                continue
            if is_marked:
                self._subgraph.no_longer_common.add(bucket)
            profiles = [profile for id in members if (profile := self._profile(id))]
            if index_id_of(bucket):
                self._candidates[bucket] = {}
                for profile in profiles:
                    add_candidate(self._candidates[bucket], profile)
                if is_marked or bucket in dirty_buckets:
                    yield from (profile.id for profile in profiles)
            elif (
                is_marked
                or bucket in dirty_buckets
                or bucket in looked_up
                or any(bucket in _lookup_buckets(each) for each in profiles)
            ):
                yield from members

    def _bucket_members(self, bucket: str, listed: list[str]) -> list[str]:
        """List the records that really are in a bucket. Of a marked one, only enough to show that it is still full."""
        members = [id for id in listed if (entry := self._known[id]) and bucket in entry.buckets]
        if len(listed) > TOO_COMMON:
            pages = batched(self._documents.browse(keys.BUCKET + bucket, after=listed[-1]), TOO_COMMON)
            while not (len(members) > TOO_COMMON and bucket in self._marked) and (page := next(pages, None)):
                members += [id for id, entry in self._load(page) if bucket in entry.buckets]
        return members

    def _linked_by_fallbacks(self, record: Profile, already_read: set[str]) -> Iterator[str]:
        """Yield the records that a fallback could join with this one, by the rules of either."""
        family = self._book.family_of(record)
        for bucket in record.candidate_buckets:
            if not (candidates := self._candidates.get(bucket)):
                continue
            index = index_id_of(bucket)
            for other in candidates_for(candidates, record, family.within_source):
                if other.id in already_read or not may_pair(record, other):
                    continue
                if record.same or other.same:
                    # What a steward has joined goes by its best-ranked record's rules, which could be any source's.
                    fallbacks = (each for rules in family.by_source.values() for each in rules.fallbacks)
                    linked = any(measure_fit(each, record.values, other.values) for each in fallbacks)
                else:
                    back = record.rules is not other.rules and Pair(other, record, index).is_linked()
                    linked = back or Pair(record, other, index).is_linked()
                if linked:
                    yield other.id

    def _find_stale(self) -> None:
        entries = self._subgraph.entries
        masters = self._entries.masters_of({reference for entry in entries.values() for reference in entry.follows})
        self._subgraph.stale = {
            id
            for id, entry in entries.items()
            if not entry.is_current(self._book)
            or any(masters.get(reference) != master for reference, master in entry.follows.items())
        }


def _lookup_buckets(record: Profile) -> Iterable[str]:
    return record.buckets if record.same else record.lookup_buckets

"""Reads whole components from the match index: all that decisions, priorities and fallbacks link with some records.

It follows links and never mere nearness, which would chain whole oil fields together.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import batched

from onewell.mastering.cases import read_too_common_markers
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
from onewell.matching.profile import TOO_COMMON, Profile
from onewell.matching.rulebook import RuleBook
from onewell.storage import keys


class ComponentReader:
    """Reads each entry and bucket at most once. `substitutes` gives entries to use in place of the stored ones."""

    def __init__(self, stores: MasteringStores, book: RuleBook, substitutes: Mapping[str, MatchEntry]) -> None:
        self._documents, self._entries, self._book = stores.context.documents, stores.match_index, book
        self._known: dict[str, MatchEntry | None] = dict(substitutes)
        self._profiles: dict[str, Profile | None] = {}
        self._marked = {bucket for bucket, _ in read_too_common_markers(self._documents)}
        self._seen_buckets: set[str] = set()
        self._is_first = True
        self.reached: set[str] = set()
        """The records of the components that have been read."""
        self.candidates: dict[str, Candidates] = {}
        self.common: set[str] = set()
        self.newly_common: dict[str, list[str]] = {}
        self.no_longer_common: set[str] = set()

    def read(
        self,
        records: Iterable[str],
        buckets: Iterable[str] = (),
        related: Callable[[Mapping[str, MatchEntry]], Iterable[str]] = lambda entries: (),
    ) -> dict[str, MatchEntry]:
        """Return the entries of the components that these records and dirty buckets reach, and no earlier call did.

        `related` names more records to go on from. Only the first call, which reads what has changed, notes the buckets
        that have become or ceased to be too common.
        """
        found, ids, dirty_buckets = {}, set(records) - self.reached, set(buckets)
        while ids or dirty_buckets:
            self.reached |= ids
            found.update(entries := dict(self.load(ids)))
            profiles = [profile for id in entries if (profile := self.profile(id))]
            new = {bucket for each in profiles for bucket in (*each.buckets, *each.candidate_buckets)}
            new = (new - self._seen_buckets) | dirty_buckets
            self._seen_buckets |= new
            ids = {*related(entries), *(id for each in entries.values() for id in each.declared_same)}
            looked_up = {bucket for each in profiles for bucket in _lookup_buckets(each)}
            ids.update(self._linked_by_buckets(new, dirty_buckets, looked_up))
            ids.update(id for profile in profiles for id in self._linked_by_fallbacks(profile))
            ids -= self.reached
            # The records of a bucket that has just become too common lose their links, near and far.
            unlinked = (self._known[id] for bucket in new for id in self.newly_common.get(bucket, ()))
            dirty_buckets = {bucket for each in unlinked if each for bucket in each.candidate_buckets} - self.common
        self._is_first = False
        return found

    def load(self, ids: Iterable[str]) -> list[tuple[str, MatchEntry]]:
        ids = list(ids)
        if unknown := [id for id in ids if id not in self._known]:
            self._known.update(dict.fromkeys(unknown))
            self._known.update(self._entries.get(unknown))
        return [(id, entry) for id in ids if (entry := self._known[id])]

    def profile(self, id: str) -> Profile | None:
        """Return a record's profile, or None if it was indexed under other rules: their job will come to it."""
        if id not in self._profiles:
            entry = self._known[id]
            self._profiles[id] = entry.profile(id, self._book) if entry else None
        return self._profiles[id]

    def _linked_by_buckets(self, buckets: set[str], dirty_buckets: set[str], looked_up: set[str]) -> Iterator[str]:
        """Yield the records that these buckets link. A record has left each dirty one, or lost its links into it."""
        listed = self._documents.lookup(keys.BUCKET, buckets, TOO_COMMON + 1)
        self.load(id for ids in listed.values() for id in ids)
        for bucket in buckets & (listed.keys() | self._marked):
            members = self._bucket_members(bucket, listed.get(bucket, []))
            is_common, is_marked = len(members) > TOO_COMMON, bucket in self._marked
            if is_common:
                self.common.add(bucket)
                if not is_marked and self._is_first:
                    self.newly_common[bucket] = members
                    yield from members
                continue
            if is_marked := is_marked and self._is_first:
                self.no_longer_common.add(bucket)
            profiles = [profile for id in members if (profile := self.profile(id))]
            if index_id_of(bucket):
                self.candidates[bucket] = {}
                for profile in profiles:
                    add_candidate(self.candidates[bucket], profile)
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
                members += [id for id, entry in self.load(page) if bucket in entry.buckets]
        return members

    def _linked_by_fallbacks(self, record: Profile) -> Iterator[str]:
        """Yield the records that a fallback could join with this one, by the rules of either."""
        family = self._book.family_of(record)
        for bucket in record.candidate_buckets:
            candidates = self.candidates.get(bucket)
            if not candidates or (index := index_id_of(bucket)) not in family.fallback_indexes:
                continue
            for other in candidates_for(candidates, record, index in family.within_source):
                if other.id in self.reached or not may_pair(record, other):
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


def _lookup_buckets(record: Profile) -> Iterable[str]:
    return record.buckets if record.same else record.lookup_buckets

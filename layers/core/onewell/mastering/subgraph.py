"""Reads and groups everything that a change can reach: whole components and masters, and their weak neighbours."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from onewell.mastering.checkpoint import DirtySet
from onewell.mastering.component_reader import ComponentReader
from onewell.mastering.match_entry import MatchEntry
from onewell.mastering.stores import MasteringStores
from onewell.matching.firm_groups import firm_groups
from onewell.matching.grouping import Grouping, finish
from onewell.matching.groups import Group
from onewell.matching.profile import Profile
from onewell.matching.rulebook import RuleBook
from onewell.matching.weak_candidates import WeakCandidates
from onewell.matching.weak_links import REACH, WeakLinks
from onewell.records.head import Head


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

    surroundings: dict[str, MatchEntry] = field(default_factory=dict)
    """Entries that were read only as rivals and candidates. Their masters and cases stay as they are."""
    grouping: Grouping = field(default_factory=Grouping)

    def master_of(self, id: str) -> str | None:
        return (self.entries.get(id) or self.surroundings[id]).master


class Sight(NamedTuple):
    """What one caller may read."""

    records: Callable[[Iterable[str]], Collection[str]]
    """Keeps the readable ones of some records."""
    is_common: Callable[[str], object]
    """Says whether a too-common bucket is so with its readable records alone."""


class SubgraphReader:
    """Reads one subgraph. `substitutes` replace stored entries, and `sight` keeps some records out of the grouping."""

    def __init__(
        self,
        stores: MasteringStores,
        book: RuleBook,
        substitutes: Mapping[str, MatchEntry] | None = None,
        sight: Sight | None = None,
    ) -> None:
        self._entries, self._records, self._book, self._sight = stores.match_index, stores.records, book, sight
        self._components = components = ComponentReader(stores, book, substitutes or {})
        self._subgraph = Subgraph(
            book, newly_common=components.newly_common, no_longer_common=components.no_longer_common
        )
        self._candidates = WeakCandidates(components.candidates)
        self._weak = WeakLinks(self._candidates, self._subgraph.common)
        self._seen_masters: set[str] = set()
        self._seen_common: set[str] = set()
        self._introduced: set[Group] = set()

    def read(self, dirty: DirtySet) -> Subgraph:
        """Read what the dirty set has changed, then the groups that weak links make depend on that, and group them."""
        subgraph, weak = self._subgraph, self._weak
        members = self._members(dirty.masters)
        changed = self._components.read({*dirty.records, *members}, dirty.buckets, self._fellow_members)
        ids = {*changed, *(each.id for group in self._dependants(self._add(changed)) for each in group.records)}
        while ids:
            self._add(self._components.read(ids))
            entries = {id: subgraph.surroundings.pop(id) for id in ids if id in subgraph.surroundings}
            subgraph.entries |= entries
            groups = self._groups_of(entries)
            self._around(groups, REACH)
            whole = (*groups, *(partner for group in groups for partner in weak.partners(group)))
            ids = {*self._fellow_members(entries), *(each.id for group in whole for each in group.records)}
            ids -= subgraph.entries.keys()
        subgraph.grouping = finish(self._groups_of(subgraph.entries), weak)
        self._find_stale()
        return subgraph

    def _dependants(self, changed: list[Group]) -> set[Group]:
        """Return the other groups whose masters or cases can depend on these."""
        self._introduce(changed)
        known, entries = set(changed), self._subgraph.surroundings
        self._introduce(neighbours := {other for group in changed for other in self._weak.affected_by(group, known)})
        # A neighbour with no link left has nothing to gain, and only a case to lose.
        live = [each for each in neighbours if self._weak.of(each) or any(entries[one.id].case for one in each.records)]
        return self._around(live, REACH - 1)

    def _fellow_members(self, entries: Mapping[str, MatchEntry]) -> list[str]:
        masters = (each.master or (each.former_master if each.is_matchable else None) for each in entries.values())
        return self._members(filter(None, masters))

    def _members(self, masters: Iterable[str]) -> list[str]:
        """Read the masters that have not been read yet, and list their contributors."""
        if not (new := set(masters) - self._seen_masters):
            return []
        self._seen_masters |= new
        self._subgraph.masters.update(heads := self._records.heads(new))
        return [id for head in heads.values() if not head.deleted for id in head.master.members]

    def _add(self, entries: Mapping[str, MatchEntry]) -> list[Group]:
        """Group the records of some whole components."""
        subgraph, sight = self._subgraph, self._sight
        subgraph.surroundings.update(entries)
        profiles = {id: profile for id in entries if (profile := self._components.profile(id))}
        common = self._components.common - self._seen_common
        self._seen_common |= common
        if sight:
            subgraph.hidden |= profiles.keys() - set(sight.records(profiles))
            profiles = {id: profile for id, profile in profiles.items() if id not in subgraph.hidden}
        subgraph.common.update(filter(sight.is_common, common) if sight else common)
        subgraph.profiles.update(profiles)
        for each in {profile.namespace: profile for profile in profiles.values()}.values():
            self._candidates.add_rules(self._book.family_of(each).by_source.values())
        self._weak.add(groups := list(firm_groups(list(profiles.values()), subgraph.common, self._book.rank)))
        return groups

    def _groups_of(self, ids: Iterable[str]) -> list[Group]:
        return list(dict.fromkeys(filter(None, map(self._weak.group_of.get, ids))))

    def _introduce(self, groups: Iterable[Group]) -> None:
        """Read the components of all the records that may have a weak link with these groups."""
        self._introduced.update(new := [group for group in groups if group not in self._introduced])
        if strangers := {id for group in new for id in self._weak.strangers(group)}:
            self._add(self._components.read(strangers))

    def _around(self, groups: Iterable[Group], steps: int) -> set[Group]:
        """Return these groups, and those within so many weak links of them."""
        found = set(edge := set(groups))
        for _ in range(steps):
            self._introduce(edge)
            found |= (edge := {other for group in edge for other in self._weak.of(group)} - found)
        return found

    def _find_stale(self) -> None:
        entries = self._subgraph.entries
        masters = self._entries.masters_of({reference for entry in entries.values() for reference in entry.follows})
        self._subgraph.stale = {
            id
            for id, entry in entries.items()
            if not entry.is_current(self._book)
            or any(masters.get(reference) != master for reference, master in entry.follows.items())
        }

"""Which records are one real thing. The answer depends on the records and rules alone, never on their order.

Within a component, a set of records is an integer with one bit a record, so that hundreds of records
sharing a key cost no pass over their pairs.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from onewell.mastering.profile import TOO_COMMON, Profile

Reason = Literal["held", "ambiguous"]


class Case(NamedTuple):
    """A record that could belong to several masters."""

    record_id: str
    reason: Reason
    candidates: list[str]
    """A record of each."""


@dataclass
class Grouping:
    groups: list[list[Profile]] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)


def group(profiles: Sequence[Profile], common: Collection[str] | None = None) -> Grouping:
    """Group whole components. `common` names the too-common buckets, when not all their records are given."""
    if common is None:
        sizes = Counter(bucket for profile in profiles for bucket in profile.buckets)
        common = {bucket for bucket, size in sizes.items() if size > TOO_COMMON}
    result = Grouping()
    for records in _components(profiles, common):
        first = records[0]
        if all(each.rules == first.rules and each.values == first.values for each in records[1:]):
            result.groups.append(records)
        else:
            _Component(records, common).settle(result)
    return result


def _components(profiles: Sequence[Profile], common: Collection[str]) -> Iterator[list[Profile]]:
    sought = {bucket for profile in profiles for bucket in profile.seeks if bucket not in common}
    members = defaultdict(list)
    for profile in profiles:
        for bucket in profile.buckets:
            if bucket in sought:
                members[bucket].append(profile)
    seen = set()
    for start in profiles:
        if start.id in seen:
            continue
        seen.add(start.id)
        component = [start]
        for profile in component:
            for bucket in profile.buckets:
                for other in members.pop(bucket, ()):
                    if other.id not in seen:
                        seen.add(other.id)
                        component.append(other)
        yield component


@dataclass(eq=False)
class _Master:
    members: int
    finds: int
    conflicts: int
    held: bool = False


class _Undecided(NamedTuple):
    record: int
    reason: Reason
    hits: list[_Master]


class _Component:
    def __init__(self, records: list[Profile], common: Collection[str]) -> None:
        self._records = records
        self._holders: dict[tuple[str, str], int] = defaultdict(int)
        having: dict[str, int] = defaultdict(int)
        insisting: dict[str, int] = defaultdict(int)
        inside: dict[str, int] = defaultdict(int)
        seeking: dict[str, int] = defaultdict(int)
        for index, record in enumerate(records):
            bit = 1 << index
            for key, values in record.values.items():
                having[key] |= bit
                for value in values:
                    self._holders[key, value] |= bit
            for sets, names in (
                (insisting, record.rules.must_agree),
                (inside, record.buckets),
                (seeking, record.seeks),
            ):
                for name in names:
                    sets[name] |= bit

        self._conflicts, self._finds, ranks = [], [], []
        for index, record in enumerate(records):
            conflicts = _union(
                having[key] & ~self._sharing(record, key) & (-1 if key in record.rules.must_agree else insisters)
                for key, insisters in insisting.items()
                if key in record.values
            )
            allowed = ~(conflicts | 1 << index)
            finds = _union(inside[bucket] for bucket in record.seeks if bucket not in common) & allowed
            found_by = _union(seeking[bucket] for bucket in record.buckets if bucket not in common)
            self._conflicts.append(conflicts)
            self._finds.append(finds)
            ranks.append(((finds & ~found_by).bit_count(), finds.bit_count(), record.source, record.id, index))
        self._order = [rank[-1] for rank in sorted(ranks)]
        self._master_of: dict[int, _Master] = {}

    def settle(self, result: Grouping) -> None:
        founders, undecided = self._place()
        undecided += self._look_again(founders)
        masters = dict.fromkeys(self._master_of.values())
        result.groups += [[self._records[index] for index in _bits(master.members)] for master in masters]
        for index, reason, hits in undecided:
            # Candidates may have become one master since the record looked.
            candidates = {self._master_of[next(_bits(hit.members))] for hit in hits}
            named = sorted(min(self._records[each].id for each in _bits(hit.members)) for hit in candidates)
            result.cases.append(Case(self._records[index].id, reason, named))

    def _place(self) -> tuple[list[int], list[_Undecided]]:
        """Each record, in order, joins the one master that it finds, or founds one, or is held."""
        founders, held = [], []
        placed = 0
        for index in self._order:
            own = _Master(1 << index, self._finds[index], self._conflicts[index])
            self._master_of[index] = own
            hits = self._narrow(index, self._reachable(self._finds[index] & placed, own))
            if len(hits) == 1:
                self._join(hits[0], own)
            elif hits:
                own.held = True
                held.append(_Undecided(index, "held", hits))
            else:
                founders.append(index)
            placed |= 1 << index
        return founders, held

    def _look_again(self, founders: list[int]) -> list[_Undecided]:
        """A founder may find a master that came after it, and that cannot find it back."""
        ambiguous = []
        for index in founders:
            own = self._master_of[index]
            others = self._reachable(self._finds[index] & ~own.members, own)
            hits = self._narrow(index, [other for other in others if not other.finds & own.members])
            if len(hits) == 1:
                self._join(hits[0], own)
            elif hits:
                ambiguous.append(_Undecided(index, "ambiguous", hits))
        return ambiguous

    def _reachable(self, found: int, own: _Master) -> list[_Master]:
        masters = []
        while found:
            master = self._master_of[found.bit_length() - 1]
            found &= ~master.members
            if not master.held and not master.members & own.conflicts:
                masters.append(master)
        return masters

    def _narrow(self, index: int, masters: list[_Master]) -> list[_Master]:
        record = self._records[index]
        for keys in record.rules.priorities[1:]:
            if len(masters) > 1 and all(key in record.values for key in keys):
                agreeing = -1
                for key in keys:
                    agreeing &= self._sharing(record, key)
                masters = [master for master in masters if master.members & agreeing]
        return masters

    def _join(self, kept: _Master, other: _Master) -> None:
        kept.members |= other.members
        kept.finds |= other.finds
        kept.conflicts |= other.conflicts
        for index in _bits(other.members):
            self._master_of[index] = kept

    def _sharing(self, record: Profile, key: str) -> int:
        return _union(self._holders[key, value] for value in record.values[key])


def _union(sets: Iterable[int]) -> int:
    result = 0
    for each in sets:
        result |= each
    return result


def _bits(records: int) -> Iterator[int]:
    while records:
        lowest = records & -records
        yield lowest.bit_length() - 1
        records ^= lowest

"""Places the records of one component by their priorities.

A set of records is an integer with one bit a record, so hundreds that share a key cost no pass over their pairs.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from onewell.matching.profile import Profile


@dataclass(eq=False)
class Cluster:
    members: int
    finds: int
    conflicts: int
    sources: set[str]
    held: bool = False


class Undecided(NamedTuple):
    record: int
    reason: Literal["held", "ambiguous", "contested"]
    candidates: list[int]
    """A record of each master that it fits."""


class Component:
    def __init__(self, records: Sequence[Profile], sources: Sequence[set[str]], common: Collection[str]) -> None:
        self._records = records
        self._holders: dict[tuple[str, str], int] = defaultdict(int)
        having: dict[str, int] = defaultdict(int)
        insisting: dict[str, int] = defaultdict(int)
        inside: dict[str, int] = defaultdict(int)
        seeking: dict[str, int] = defaultdict(int)
        apart: dict[str, int] = defaultdict(int)
        compared = {
            key
            for rules in {record.rules for record in records}
            for keys in (rules.must_agree, *rules.priorities[1:])
            for key in keys
        }
        for index, record in enumerate(records):
            bit = 1 << index
            for key in compared.intersection(record.values):
                having[key] |= bit
                for value in record.values[key]:
                    self._holders[key, value] |= bit
            named = (record.rules.must_agree, record.buckets, record.lookup_buckets, record.apart)
            for sets, names in zip((insisting, inside, seeking, apart), named, strict=True):
                for name in names:
                    sets[name] |= bit

        self.master_of: list[Cluster] = []
        self._finds, ranks = [], []
        for index, record in enumerate(records):
            bit = 1 << index
            disagreeing = (
                having[key] & ~self._sharing(record, key) & (-1 if key in record.rules.must_agree else insisters)
                for key, insisters in insisting.items()
                if key in record.values
            )
            conflicts = (_union(disagreeing) | _union(apart[decision] for decision in record.apart)) & ~bit
            finds = _union(inside[bucket] for bucket in record.lookup_buckets if bucket not in common) & ~(
                conflicts | bit
            )
            found_by = _union(seeking.get(bucket, 0) for bucket in record.buckets if bucket not in common)
            self._finds.append(finds)
            self.master_of.append(Cluster(bit, finds, conflicts, sources[index]))
            ranks.append(((finds & ~found_by).bit_count(), finds.bit_count(), record.source, record.id, index))
        # Records that could go several ways come after those that they must choose between.
        self._order = [rank[-1] for rank in sorted(ranks)]
        self.undecided: list[Undecided] = []

    def place(self) -> None:
        """Each record, in order, joins the one master that it finds, or founds one, or is held."""
        founders, placed = [], 0
        for index in self._order:
            own = self.master_of[index]
            hits = self._narrow(index, self._reachable(self._finds[index] & placed, own))
            self._follow(index, hits, "held")
            own.held = len(hits) > 1
            if not hits:
                founders.append(index)
            placed |= 1 << index
        # A founder may find a master that came after it, and that cannot find it back.
        for index in founders:
            own = self.master_of[index]
            others = self._reachable(self._finds[index] & ~own.members, own)
            self._follow(
                index, self._narrow(index, [each for each in others if not each.finds & own.members]), "ambiguous"
            )

    def join(self, kept: Cluster, other: Cluster) -> None:
        kept.members |= other.members
        kept.finds |= other.finds
        kept.conflicts |= other.conflicts
        kept.sources |= other.sources
        for index in bits(other.members):
            self.master_of[index] = kept

    def _follow(self, index: int, hits: list[Cluster], reason: Literal["held", "ambiguous"]) -> None:
        if len(hits) == 1:
            self.join(hits[0], self.master_of[index])
        elif hits:
            self.undecided.append(Undecided(index, reason, [next(bits(hit.members)) for hit in hits]))

    def _reachable(self, found: int, own: Cluster) -> list[Cluster]:
        masters = []
        while found:
            master = self.master_of[found.bit_length() - 1]
            found &= ~master.members
            if not master.held and not master.members & own.conflicts:
                masters.append(master)
        return masters

    def _narrow(self, index: int, masters: list[Cluster]) -> list[Cluster]:
        record = self._records[index]
        for keys in record.rules.priorities[1:]:
            if len(masters) > 1 and all(key in record.values for key in keys):
                agreeing = -1
                for key in keys:
                    agreeing &= self._sharing(record, key)
                masters = [master for master in masters if master.members & agreeing]
        return masters

    def _sharing(self, record: Profile, key: str) -> int:
        return _union(self._holders[key, value] for value in record.values[key])


def _union(sets: Iterable[int]) -> int:
    result = 0
    for each in sets:
        result |= each
    return result


def bits(records: int) -> Iterator[int]:
    while records:
        lowest = records & -records
        yield lowest.bit_length() - 1
        records ^= lowest

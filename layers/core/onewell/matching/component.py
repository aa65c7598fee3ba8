"""Sorts the records of one connected component into clusters, by their rules' priorities.

A set of records is an integer with one bit a record, so hundreds that share a key cost no pass over their pairs.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from onewell.matching.case_reason import CaseReason
from onewell.matching.profile import Profile


@dataclass(eq=False)
class Cluster:
    """Records that will have one master."""

    members: int
    finds: int
    """The records that a member finds under its first priority."""
    conflicts: int
    """The records that cannot be with some member."""
    sources: set[str]
    held: bool = False
    """Its one record fits several clusters, so nothing joins it."""
    contested: bool = False
    """It has a fallback link that a rival keeps from being used."""


class Undecided(NamedTuple):
    """A record that fits several clusters. Records are given by their index in the component."""

    record: int
    reason: CaseReason
    candidates: list[int]
    """A record of each cluster that it fits."""


class Component:
    """Connected records, and the cluster that each is in so far. `common` names the too-common buckets."""

    def __init__(self, records: Sequence[Profile], sources: Sequence[set[str]], common: Collection[str]) -> None:
        self._records = records
        self._with_value: dict[tuple[str, str], int] = defaultdict(int)
        having: dict[str, int] = defaultdict(int)
        requiring: dict[str, int] = defaultdict(int)
        inside: dict[str, int] = defaultdict(int)
        looking_up: dict[str, int] = defaultdict(int)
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
                    self._with_value[key, value] |= bit
            memberships = (record.rules.must_agree, record.buckets, record.lookup_buckets, record.apart)
            for sets, names in zip((requiring, inside, looking_up, apart), memberships, strict=True):
                for name in names:
                    sets[name] |= bit

        self.cluster_of: list[Cluster] = []
        self._finds, ranks = [], []
        for index, record in enumerate(records):
            bit = 1 << index
            disagreeing = (
                having[key] & ~self._sharing(record, key) & (-1 if key in record.rules.must_agree else requirers)
                for key, requirers in requiring.items()
                if key in record.values
            )
            conflicts = (_union(disagreeing) | _union(apart[decision] for decision in record.apart)) & ~bit
            finds = _union(inside[bucket] for bucket in record.lookup_buckets if bucket not in common) & ~(
                conflicts | bit
            )
            found_by = _union(looking_up.get(bucket, 0) for bucket in record.buckets if bucket not in common)
            self._finds.append(finds)
            self.cluster_of.append(Cluster(bit, finds, conflicts, sources[index]))
            ranks.append(((finds & ~found_by).bit_count(), finds.bit_count(), record.source, record.id, index))
        # Records that could go several ways come after those that they must choose between.
        self._order = [rank[-1] for rank in sorted(ranks)]
        self.undecided: list[Undecided] = []

    def assign(self) -> None:
        """Take each record in order: it joins the one cluster that it finds, or founds one, or is held."""
        founders, assigned = [], 0
        for index in self._order:
            own = self.cluster_of[index]
            hits = self._narrow(index, self._reachable(self._finds[index] & assigned, own))
            self._join_or_defer(index, hits, "held")
            own.held = len(hits) > 1
            if not hits:
                founders.append(index)
            assigned |= 1 << index
        # A founder may find a cluster that came after it, and that cannot find it back.
        for index in founders:
            own = self.cluster_of[index]
            others = self._reachable(self._finds[index] & ~own.members, own)
            self._join_or_defer(
                index, self._narrow(index, [each for each in others if not each.finds & own.members]), "ambiguous"
            )

    def join(self, kept: Cluster, other: Cluster) -> None:
        kept.members |= other.members
        kept.finds |= other.finds
        kept.conflicts |= other.conflicts
        kept.sources |= other.sources
        for index in bits(other.members):
            self.cluster_of[index] = kept

    def _join_or_defer(self, index: int, hits: list[Cluster], reason: Literal["held", "ambiguous"]) -> None:
        if len(hits) == 1:
            self.join(hits[0], self.cluster_of[index])
        elif hits:
            self.undecided.append(Undecided(index, reason, [next(bits(hit.members)) for hit in hits]))

    def _reachable(self, found: int, own: Cluster) -> list[Cluster]:
        """List the clusters of the found records that `own` could join."""
        clusters = []
        while found:
            cluster = self.cluster_of[found.bit_length() - 1]
            found &= ~cluster.members
            if not cluster.held and not cluster.members & own.conflicts:
                clusters.append(cluster)
        return clusters

    def _narrow(self, index: int, clusters: list[Cluster]) -> list[Cluster]:
        """Narrow several clusters down by the record's later priorities."""
        record = self._records[index]
        for keys in record.rules.priorities[1:]:
            if len(clusters) > 1 and all(key in record.values for key in keys):
                agreeing = -1
                for key in keys:
                    agreeing &= self._sharing(record, key)
                clusters = [cluster for cluster in clusters if cluster.members & agreeing]
        return clusters

    def _sharing(self, record: Profile, key: str) -> int:
        """Return the records that have one of this record's values for a key."""
        return _union(self._with_value[key, value] for value in record.values[key])


def _union(sets: Iterable[int]) -> int:
    result = 0
    for each in sets:
        result |= each
    return result


def bits(records: int) -> Iterator[int]:
    """Yield the index of each record in a set, lowest first."""
    while records:
        lowest = records & -records
        yield lowest.bit_length() - 1
        records ^= lowest

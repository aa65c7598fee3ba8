"""Links between records that share no identifier: finding the candidates, and judging how well they fit."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import product, starmap
from typing import NamedTuple

from onewell.mastering.likeness import cells, metres, similarity
from onewell.mastering.profile import Comparison, Fallback, Profile, Values, hashed, in_conflict

_CLEARLY_MORE_ALIKE = 0.05
_MUCH_MORE_ALIKE = 0.15
_CLEARLY_NEARER = 1.5
_POSITION_ERROR_METRES = 25


class Fit(NamedTuple):
    similarity: float
    """The mean over the fallback's `similarity` keys; 1 if it has none."""
    metres: float
    """The greatest of its distances; 0 if it has none."""

    @property
    def rank(self) -> tuple[float, float]:
        return -self.similarity, self.metres

    def is_clearly_better_than(self, other: "Fit") -> bool:
        """Sources survey one well tens of metres apart, so being a little nearer proves nothing."""
        ours, theirs = self.metres + _POSITION_ERROR_METRES, other.metres + _POSITION_ERROR_METRES
        lead = self.similarity - other.similarity
        if abs(lead) <= _MUCH_MORE_ALIKE and max(ours, theirs) > _CLEARLY_NEARER * min(ours, theirs):
            return ours < theirs
        return lead > _CLEARLY_MORE_ALIKE


class Link(NamedTuple):
    """`record` agrees with `other` on all keys of its source's fallback number `number`."""

    number: int
    record: Profile
    other: Profile
    fit: Fit

    @property
    def fallback(self) -> Fallback:
        return self.record.rules.fallbacks[self.number]


class FallbackIndex(NamedTuple):
    """Buckets by the exact keys of some fallbacks and, if they have a distance key, by grid cell."""

    id: str
    exact: tuple[str, ...]
    place: str | None
    radius: float

    @property
    def keys(self) -> tuple[str, ...]:
        return (*self.exact, self.place) if self.place else self.exact

    def buckets(self, realm: str, values: Values, *, around: bool = False) -> list[str]:
        if not all(map(values.__contains__, self.keys)):
            return []
        parts = [values[key] for key in self.exact]
        if self.place:
            near = [cell for each in values[self.place] for cell in cells(each, self.radius, around=around)]
            parts.append(near if len(values[self.place]) == 1 else sorted(set(near)))
        return hashed(f"{realm}|{self.radius}", self.keys, parts, self.id)


def measure(comparison: Comparison, ours: Sequence[str], theirs: Sequence[str]) -> tuple[bool, float]:
    """Whether two records' values pass, and their distance or similarity."""
    is_one_pair = len(ours) == 1 == len(theirs)
    if comparison.within_metres is not None:
        nearest = metres(ours[0], theirs[0]) if is_one_pair else min(starmap(metres, product(ours, theirs)))
        return nearest <= comparison.within_metres, nearest
    if comparison.similarity is None and comparison.max_similarity is None:
        shared = any(map(ours.__contains__, theirs))
        return shared, float(shared)
    best = similarity(ours[0], theirs[0]) if is_one_pair else max(starmap(similarity, product(ours, theirs)))
    highest = 1 if comparison.max_similarity is None else comparison.max_similarity
    return (comparison.similarity or 0) <= best <= highest, best


def fit(fallback: Fallback, ours: Values, theirs: Values) -> Fit | None:
    similarities, farthest = [], 0.0
    for comparison in fallback.comparisons:
        if comparison.key not in ours or comparison.key not in theirs:
            if comparison.optional:
                continue
            return None
        passes, measured = measure(comparison, ours[comparison.key], theirs[comparison.key])
        if not passes:
            return None
        if comparison.within_metres is not None:
            farthest = max(farthest, measured)
        elif comparison.similarity is not None:
            similarities.append(measured)
    return Fit(sum(similarities) / len(similarities) if similarities else 1.0, farthest)


def links_between(record: Profile, other: Profile, index: str) -> Iterator[Link]:
    """By those of the record's fallbacks that use one index."""
    for number, fallback in enumerate(record.rules.fallbacks):
        usable = fallback.index_id == index and (fallback.within_source or record.source != other.source)
        if usable and (found := fit(fallback, record.values, other.values)):
            yield Link(number, record, other, found)


def index_of(bucket: str) -> str:
    """The id of a fallback bucket's index. Empty for the bucket of a first priority."""
    return bucket[: bucket.find(":") + 1]


class Candidates:
    """The records of one bucket, by source, so that a source's own records cost nothing to pass over."""

    def __init__(self, records: Iterable[Profile]) -> None:
        self._by_source: dict[str, list[Profile]] = {}
        for record in records:
            # What a steward has joined may have any source's rules, so it is offered to every record.
            self._by_source.setdefault("" if record.same else record.source, []).append(record)

    def for_record(self, record: Profile, *, own_source: bool) -> Iterator[Profile]:
        for source, others in self._by_source.items():
            if own_source or record.same or source != record.source:
                yield from (
                    other
                    for other in others
                    if other.id != record.id and (record.same or other.same or not in_conflict(record, other))
                )


def find_pairs(profiles: Sequence[Profile], common: Collection[str]) -> Iterator[tuple[Profile, Profile, str]]:
    """The arguments for `links_between`. A record in a too-common bucket is in no pair under its fallbacks."""
    members = defaultdict(list)
    for profile in profiles:
        for bucket in profile.buckets:
            members[bucket].append(profile)
    filed = {bucket: Candidates(each) for bucket, each in members.items() if index_of(bucket) and bucket not in common}
    for record in profiles if filed else ():
        own_source = any(fallback.within_source for fallback in record.rules.fallbacks)
        open_to = {index_of(bucket) for bucket in record.buckets if bucket not in common}
        pairs = {
            (other.id, index): other
            for bucket in record.probes
            if bucket in filed and (index := index_of(bucket)) in open_to
            for other in filed[bucket].for_record(record, own_source=own_source)
        }
        yield from ((record, other, index) for (_, index), other in pairs.items())

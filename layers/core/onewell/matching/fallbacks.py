"""Links records that share no identifier: finds the candidates, and measures how well they fit."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import product, starmap
from typing import NamedTuple

from onewell.matching.distance import cells, metres
from onewell.matching.profile import Comparison, Fallback, Profile, Values, bucket_name, in_conflict
from onewell.matching.similarity import similarity

_CLEARLY_MORE_ALIKE = 0.05
_MUCH_MORE_ALIKE = 0.15
_CLEARLY_NEARER = 1.5
_POSITION_ERROR_METRES = 25


class Fit(NamedTuple):
    """How well two records agree under a fallback."""

    similarity: float
    """The mean over the fallback's `similarity` keys; 1 if it has none."""
    metres: float
    """The greatest of its distances; 0 if it has none."""

    @property
    def rank(self) -> tuple[float, float]:
        """A sort key that puts the best fit first."""
        return -self.similarity, self.metres

    def is_clearly_better_than(self, other: Fit) -> bool:
        """Compare two fits. Sources put one well tens of metres apart, so being a little nearer proves nothing."""
        ours, theirs = self.metres + _POSITION_ERROR_METRES, other.metres + _POSITION_ERROR_METRES
        margin = self.similarity - other.similarity
        if abs(margin) <= _MUCH_MORE_ALIKE and max(ours, theirs) > _CLEARLY_NEARER * min(ours, theirs):
            return ours < theirs
        return margin > _CLEARLY_MORE_ALIKE


class Link(NamedTuple):
    """Two records that agree on all the keys of a fallback. `number` is its place in the rules of `record`."""

    number: int
    record: Profile
    other: Profile
    fit: Fit
    fallback: Fallback


class FallbackIndex:
    """Puts records in buckets by the exact keys of some fallbacks and, if they have a distance key, by grid cell."""

    def __init__(self, id: str, exact: tuple[str, ...], position_key: str | None, radius: float) -> None:
        self.id, self.radius, self._exact, self._position_key = id, radius, exact, position_key
        self.keys = (*exact, position_key) if position_key else exact
        self._needed, self._scale = frozenset(self.keys), f"|{radius}"

    def buckets(self, namespace: str, values: Values) -> tuple[list[str], list[str]]:
        """Return the buckets that a record is in, and those that hold its candidates."""
        if not values.keys() >= self._needed:
            return [], []
        namespace += self._scale
        combinations = product(*map(values.__getitem__, self._exact))
        if not self._position_key:
            names = [self.id + bucket_name(namespace, self.keys, each) for each in combinations]
            return names, names
        inside, around = [], []
        for combination in combinations:
            for position in values[self._position_key]:
                own, near = cells(position, self.radius)
                names = [self.id + bucket_name(namespace, self.keys, (*combination, cell)) for cell in near]
                inside.append(names[own])
                around += names
        return (inside, around) if len(values[self._position_key]) == 1 else (sorted(set(inside)), sorted(set(around)))


def compare_values(comparison: Comparison, ours: Sequence[str], theirs: Sequence[str]) -> tuple[bool, float]:
    """Return whether two records' values for a key pass, and their distance or similarity."""
    is_one_pair = len(ours) == 1 == len(theirs)
    if (within := comparison.within_metres) is not None or comparison.beyond_metres is not None:
        nearest = metres(ours[0], theirs[0]) if is_one_pair else min(starmap(metres, product(ours, theirs)))
        return (nearest <= within if within else nearest > (comparison.beyond_metres or 0)), nearest
    if comparison.tolerance:
        least = min(starmap(_difference, product(ours, theirs)))
        return least <= comparison.tolerance, least
    if comparison.similarity is None and comparison.max_similarity is None:
        shared = ours[0] == theirs[0] if is_one_pair else any(map(ours.__contains__, theirs))
        return shared, float(shared)
    best = similarity(ours[0], theirs[0]) if is_one_pair else max(starmap(similarity, product(ours, theirs)))
    highest = 1 if comparison.max_similarity is None else comparison.max_similarity
    return (comparison.similarity or 0) <= best <= highest, best


def _difference(first: str, second: str) -> float:
    try:
        return abs(float(first) - float(second)) if first != second else 0
    except ValueError:
        return math.inf


def measure_fit(fallback: Fallback, ours: Values, theirs: Values) -> Fit | None:
    """Measure how well two records fit under a fallback. None if a comparison fails."""
    similarities, farthest = [], 0.0
    for comparison in fallback.comparisons:
        if comparison.key not in ours or comparison.key not in theirs:
            if comparison.optional:
                continue
            return None
        passes, measured = compare_values(comparison, ours[comparison.key], theirs[comparison.key])
        if not passes:
            return None
        if comparison.within_metres is not None:
            farthest = max(farthest, measured)
        elif comparison.similarity is not None:
            similarities.append(measured)
    return Fit(sum(similarities) / len(similarities) if similarities else 1.0, farthest)


class Pair(NamedTuple):
    """Two records that one index has brought together, to be compared under the fallbacks of `record`."""

    record: Profile
    other: Profile
    index_id: str

    def link(self, number: int) -> Link | None:
        """Compare the records under one of `fallback_numbers`, and return their link if they pass."""
        record, other, _ = self
        fallback = record.rules.fallbacks[number]
        usable = fallback.within_source or record.source != other.source
        found = usable and measure_fit(fallback, record.values, other.values)
        return Link(number, record, other, found, fallback) if found else None

    def fallback_numbers(self) -> Sequence[int]:
        """List the numbers of the fallbacks that use the index."""
        return self.record.rules.by_index.get(self.index_id, ())

    def is_linked(self) -> bool:
        return any(map(self.link, self.fallback_numbers()))


def strictest_link(pairs: Sequence[Pair]) -> Link:
    """Return the link of the first fallback that one of the pairs passes. One must pass."""
    tries = sorted((number, index) for index, pair in enumerate(pairs) for number in pair.fallback_numbers())
    return next(link for number, index in tries if (link := pairs[index].link(number)))


def index_id_of(bucket: str) -> str:
    """Return the id of a fallback bucket's index, or an empty string for the bucket of a first priority."""
    return bucket[: bucket.find(":") + 1]


type Candidates = dict[str, list[Profile]]
"""The records of one bucket, by source, so that a source's own records cost nothing to pass over."""


def add_candidate(candidates: Candidates, record: Profile) -> None:
    # What a steward has joined may have any source's rules, so it is a candidate for every record.
    candidates.setdefault("" if record.same else record.source, []).append(record)


def candidates_for(candidates: Candidates, record: Profile, own_source: bool) -> list[Profile]:
    """List the records of a bucket that a record is compared with. `own_source` includes those of its source."""
    found = []
    for source, others in candidates.items():
        if own_source or record.same or source != record.source:
            found += others
    return found


def may_pair(record: Profile, other: Profile) -> bool:
    """Say whether two records are worth comparing: they have no conflict, or a decision may outrank it."""
    return other.id != record.id and bool(record.same or other.same or not in_conflict(record, other))


def candidates_by_bucket(profiles: Iterable[Profile], common: Collection[str]) -> dict[str, Candidates]:
    """Put records in their buckets, leaving out the buckets that are too common."""
    by_bucket: dict[str, Candidates] = defaultdict(dict)
    for record in profiles:
        for bucket in record.buckets:
            if bucket not in common:
                add_candidate(by_bucket[bucket], record)
    return by_bucket


def find_pairs(profiles: Sequence[Profile], common: Collection[str]) -> Iterator[Pair]:
    """Yield the pairs that fallbacks must compare. A record in a too-common bucket is in none under that index."""
    eligible = [record for record in profiles if record.candidate_buckets]
    by_bucket = candidates_by_bucket(eligible, common)
    for record in eligible:
        rules = record.rules
        in_common_bucket = bool(common) and any(bucket in common for bucket in record.buckets)
        pairs = {}
        for bucket in record.candidate_buckets:
            if not (candidates := by_bucket.get(bucket)) or (index_id := index_id_of(bucket)) not in rules.by_index:
                continue
            if in_common_bucket and all(each in common for each in record.buckets if index_id_of(each) == index_id):
                continue
            for other in candidates_for(candidates, record, index_id in rules.within_source):
                # Under the same rules two records fit each other equally, so only the first need find the second.
                if (record.id < other.id or other.rules is not rules or in_common_bucket) and may_pair(record, other):
                    pairs[other.id, index_id] = Pair(record, other, index_id)
        yield from pairs.values()

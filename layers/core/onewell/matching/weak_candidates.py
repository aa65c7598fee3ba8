"""Finds the records that a weak rule could link with a record, and compares each pair once."""

import math
from collections.abc import Iterable, Mapping

from onewell.matching.distance import Point, metres, point
from onewell.matching.fallbacks import Candidates, Link, index_id_of, measure_fit
from onewell.matching.profile import Profile, SourceRules

type _Placed = list[tuple[Point, Profile]]


def link_order(link: Link) -> tuple[int, tuple[float, float], list[str], str]:
    """Return a sort key that puts the strictest rule first, and then the best fit."""
    return link.number, link.fit.rank, sorted((link.record.id, link.other.id)), link.record.id


class WeakCandidates:
    """Searches the buckets of the weak rules' indexes. A record's buckets must be complete before it is asked for."""

    def __init__(self, buckets: Mapping[str, Candidates]) -> None:
        self._buckets = buckets
        self._reach: dict[str, tuple[str, float]] = {}
        self._placed: dict[tuple[str, str], _Placed] = {}
        self._near: dict[str, list[tuple[Profile, str]]] = {}
        self._links: dict[tuple[str, str, str, SourceRules, SourceRules], Link | None] = {}

    def add_rules(self, rules: Iterable[SourceRules]) -> None:
        """Take note of the rules of every source of a family, before any of its records is asked for."""
        for rule in (rule for each in rules for rule in each.weak_rules):
            reach = rule.position_key, rule.radius
            self._reach[rule.index_id] = max(reach, self._reach.get(rule.index_id, reach))

    def near(self, record: Profile) -> list[tuple[Profile, str]]:
        """List the candidates within the widest distance of each index, with the id of that index."""
        if (found := self._near.get(record.id)) is None:
            found = self._near[record.id] = []
            for bucket in record.candidate_buckets:
                if (candidates := self._buckets.get(bucket)) and (index := index_id_of(bucket)) in self._reach:
                    own_source = record.same or index in record.rules.weak_within_source
                    for source in candidates:
                        if own_source or source != record.source:
                            found += [(other, index) for other in self._within_reach(record, bucket, index, source)]
        return found

    def _within_reach(self, record: Profile, bucket: str, index: str, source: str) -> list[Profile]:
        (key, radius), others = self._reach[index], self._buckets[bucket][source]
        if not key or len(others) == 1:
            return [other for other in others if other.id != record.id]
        if (placed := self._placed.get((bucket, source))) is None:
            placed = self._placed[bucket, source] = [(point(at), each) for each in others for at in each.values[key]]
        return [
            other
            for ours in map(point, record.values[key])
            for theirs, other in placed
            if math.dist(ours, theirs) <= radius and other.id != record.id
        ]

    def link(self, record: Profile, other: Profile, index: str) -> Link | None:
        """Return the link of the first weak rule that two records pass, among those of either that use an index."""
        if other.id < record.id:
            record, other = other, record
        if (key := (record.id, other.id, index, record.rules, other.rules)) not in self._links:
            if record.rules is other.rules:
                link = _first_link(record, other, index)
            elif record.source == other.source:
                link = None
            else:
                links = filter(None, (_first_link(record, other, index), _first_link(other, record, index)))
                link = min(links, key=link_order, default=None)
            self._links[key] = link
        return self._links[key]


def _first_link(record: Profile, other: Profile, index: str) -> Link | None:
    rules, is_one_source, distance = record.rules, record.source == other.source, None
    for number in rules.weak_by_index.get(index, ()):
        rule = rules.weak_rules[number]
        if distance is None:
            key = rule.position_key
            distance = min(metres(a, b) for a in record.values[key] for b in other.values[key]) if key else 0
        if (
            rule.within_source == is_one_source
            and distance <= rule.radius
            and (fit := measure_fit(rule, record.values, other.values))
        ):
            return Link(number, record, other, fit, rule)
    return None

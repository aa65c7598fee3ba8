"""Which records are one real thing. The answer depends on records, rules and decisions, never on their order."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from onewell.core.graphs import connected_components
from onewell.matching.component import Component, bits
from onewell.matching.fallbacks import Link, Pair, find_pairs, strictest
from onewell.matching.passes import Passes
from onewell.matching.profile import TOO_COMMON, Profile, buckets_of

Rank = Callable[[Profile], Any]


class Case(NamedTuple):
    """A record that could belong to several masters."""

    record_id: str
    reason: str
    candidates: list[str]
    """A record of each."""


@dataclass
class Grouping:
    groups: list[list[str]] = field(default_factory=list)
    cases: dict[str, Case] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)
    """The fallback links that joined masters."""


class _Unit(NamedTuple):
    """Records that a steward has declared the same, which go through grouping as one. Usually just one record."""

    profile: Profile
    members: list[Profile]


def group(
    profiles: Sequence[Profile], common: Collection[str] | None = None, rank: Rank = lambda each: (each.source, each.id)
) -> Grouping:
    """Group whole components. `common` names the too-common buckets, when not all their records are given."""
    if common is None:
        common = too_common(profiles)
    units = [_Unit(each, [each]) for each in profiles if not each.same]
    declared = [each for each in profiles if each.same]
    for members in _connected(declared, [[(each.namespace, id) for id in each.same] for each in declared]):
        units.append(_unit(sorted(members, key=rank)))
    sought = {bucket for unit in units for bucket in unit.profile.lookup_buckets if bucket not in common}
    ties: list[set[Any]] = [sought.intersection(unit.profile.buckets) for unit in units]
    unit_of = {
        member.id: number for number, unit in enumerate(units) for member in unit.members if member.candidate_buckets
    }
    pairs: dict[str, list[Pair]] = defaultdict(list)
    for pair in find_pairs([member for unit in units for member in unit.members], common):
        ours, theirs = ends = unit_of[pair.record.id], unit_of[pair.other.id]
        # Records that are tied already are compared only if nothing stricter turns out to join them.
        if ties[ours].isdisjoint(ties[theirs]):
            if not pair.is_linked():
                continue
            ties[ours].add(ends)
            ties[theirs].add(ends)
        pairs[pair.record.id].append(pair)

    result = Grouping()
    for component in _connected(units, ties):
        ids = sorted([member.id for unit in component for member in unit.members])
        if len(component) == 1 or _all_agree([unit.profile for unit in component], sought):
            result.groups.append(ids)
            continue
        within = [pair for id in ids for pair in pairs.get(id, ())]
        if _is_lone_pair(component, sought):
            result.groups.append(ids)
            result.links.append(strictest(within))
        else:
            _settle(component, within, common, result)
    return result


def too_common(profiles: Iterable[Profile]) -> set[str]:
    sizes = Counter([bucket for profile in profiles for bucket in profile.buckets])
    return {bucket for bucket, size in sizes.items() if size > TOO_COMMON}


def _unit(members: list[Profile]) -> _Unit:
    """The unit has all its records' values, under the rules of the best-ranked."""
    best = members[0]
    if len(members) == 1:
        return _Unit(best, members)
    values: dict[str, list[str]] = defaultdict(list)
    for member in members:
        for key, found in member.values.items():
            values[key] += found
    buckets = {bucket for member in members for bucket in member.buckets}
    lookup_buckets = {
        bucket for member in members for bucket in buckets_of(best.namespace, best.rules.priorities[0], member.values)
    }
    # A record that found another one way, and was declared the same as it, has had its look-up answered.
    answered = {
        bucket
        for member in members
        if member.rules.priorities[0] != best.rules.priorities[0]
        for bucket in member.buckets
    }
    lookup_buckets -= answered.intersection(best.lookup_buckets)
    apart = [decision for member in members for decision in member.apart]
    profile = best._replace(
        values=dict(values), buckets=sorted(buckets), lookup_buckets=sorted(lookup_buckets & buckets), apart=apart
    )
    return _Unit(profile, [member._replace(rules=best.rules) for member in members])


def _connected[T](items: Sequence[T], ties: Sequence[Collection[Any]]) -> Iterator[list[T]]:
    """The items in sets, such that any two with a tie in common are in one set."""
    holders = defaultdict(list)
    for index, own in enumerate(ties):
        for tie in own:
            holders[tie].append(index)

    def neighbours(index: int) -> list[int]:
        return [other for tie in ties[index] for other in holders.pop(tie, ())]

    return ([items[index] for index in found] for found in connected_components(range(len(items)), neighbours))


def _all_agree(records: list[Profile], sought: set[str]) -> bool:
    """The usual case: each seeks one and the same bucket, and nothing sets any two apart."""
    first = records[0]
    if len(first.lookup_buckets) != 1 or first.lookup_buckets[0] not in sought:
        return False
    keys: set[str] = set()
    for each in records:
        if each.lookup_buckets != first.lookup_buckets or each.apart:
            return False
        keys.update(each.rules.must_agree)
    return not keys or all(
        len({tuple(each.values[key]) for each in records if key in each.values}) <= 1 for key in keys
    )


def _is_lone_pair(units: list[_Unit], sought: set[str]) -> bool:
    """Two records that only fallbacks tie. Their link can have no rival."""
    if len(units) != 2 or units[0].profile.same or units[1].profile.same:
        return False
    return sought.intersection(units[0].profile.buckets).isdisjoint(units[1].profile.buckets)


def _settle(units: list[_Unit], pairs: list[Pair], common: Collection[str], result: Grouping) -> None:
    component = Component(
        [unit.profile for unit in units], [{each.source for each in unit.members} for unit in units], common
    )
    component.place()
    if pairs and len(set(component.master_of)) > 1:
        place: Mapping[str, int] = {member.id: index for index, unit in enumerate(units) for member in unit.members}
        result.links += Passes(component, place).run(pairs)
    ids = {
        master: sorted(member.id for index in bits(master.members) for member in units[index].members)
        for master in dict.fromkeys(component.master_of)
    }
    result.groups += ids.values()
    for index, reason, candidates in component.undecided:
        # A later step may have joined the record with a candidate, or the candidates with each other.
        own = component.master_of[index]
        others = {component.master_of[each] for each in candidates}
        if own not in others:
            id = units[index].profile.id
            earlier = result.cases.get(id, Case(id, reason, []))
            result.cases[id] = earlier._replace(
                candidates=sorted({*earlier.candidates, *(ids[each][0] for each in others)})
            )

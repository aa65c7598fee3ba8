"""Groups records by decisions, priorities and fallbacks, one connected component at a time."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence

from onewell.core.graphs import connected_components
from onewell.matching.component import Component, bits
from onewell.matching.fallbacks import Pair, find_pairs, strictest_link
from onewell.matching.groups import MOST_CANDIDATES, Case, Group, Unit
from onewell.matching.passes import FallbackPasses
from onewell.matching.profile import Profile, buckets_of

type Rank = Callable[[Profile], tuple[int | str, ...]]
"""Gives the sort key that puts first the record whose rules apply to all that a steward has declared the same."""


def firm_groups(profiles: Sequence[Profile], common: Collection[str], rank: Rank) -> Iterator[Group]:
    """Group whole components by decisions, priorities and fallbacks."""
    units = [Unit(each, [each]) for each in profiles if not each.same]
    declared = [each for each in profiles if each.same]
    for members in _connected(declared, [[(each.namespace, id) for id in each.same] for each in declared]):
        units.append(_build_unit(sorted(members, key=rank)))
    looked_up = {bucket for unit in units for bucket in unit.profile.lookup_buckets if bucket not in common}
    connections: list[set[Hashable]] = [{*looked_up.intersection(unit.profile.buckets)} for unit in units]
    unit_of = {
        member.id: number for number, unit in enumerate(units) for member in unit.members if member.candidate_buckets
    }
    pairs: dict[str, list[Pair]] = defaultdict(list)
    for pair in find_pairs([member for unit in units for member in unit.members], common):
        ours, theirs = ends = unit_of[pair.record.id], unit_of[pair.other.id]
        # Records that are connected already are compared only if nothing stricter turns out to join them.
        if connections[ours].isdisjoint(connections[theirs]):
            if not pair.is_linked():
                continue
            connections[ours].add(ends)
            connections[theirs].add(ends)
        pairs[pair.record.id].append(pair)

    for component in _connected(units, connections):
        if len(component) == 1 or _all_agree([unit.profile for unit in component], looked_up):
            yield Group(component)
            continue
        ids = sorted([member.id for unit in component for member in unit.members])
        within = [pair for id in ids for pair in pairs.get(id, ())]
        if _is_lone_pair(component, looked_up):
            (joined := Group(component)).links.append(strictest_link(within))
            yield joined
        else:
            yield from _group_component(component, within, common)


def _build_unit(members: list[Profile]) -> Unit:
    """Combine records into a unit that has all their values, under the rules of the first, which is best-ranked."""
    best = members[0]
    if len(members) == 1:
        return Unit(best, members)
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
    return Unit(profile, [member._replace(rules=best.rules) for member in members])


def _connected[T](items: Sequence[T], connections: Sequence[Collection[Hashable]]) -> Iterator[list[T]]:
    """Split the items into sets, such that any two with a connection in common are in one set."""
    items_with = defaultdict(list)
    for index, own in enumerate(connections):
        for connection in own:
            items_with[connection].append(index)

    def neighbours(index: int) -> list[int]:
        return [other for connection in connections[index] for other in items_with.pop(connection, ())]

    return ([items[index] for index in found] for found in connected_components(range(len(items)), neighbours))


def _all_agree(records: list[Profile], looked_up: set[str]) -> bool:
    """Detect the usual case: every record looks up one and the same bucket, and nothing sets any two apart."""
    first = records[0]
    if len(first.lookup_buckets) != 1 or first.lookup_buckets[0] not in looked_up:
        return False
    keys: set[str] = set()
    for each in records:
        if each.lookup_buckets != first.lookup_buckets or each.apart:
            return False
        keys.update(each.rules.must_agree)
    return not keys or all(
        len({tuple(each.values[key]) for each in records if key in each.values}) <= 1 for key in keys
    )


def _is_lone_pair(units: list[Unit], looked_up: set[str]) -> bool:
    """Detect two records that only fallbacks connect. Their link can have no rival."""
    if len(units) != 2 or units[0].profile.same or units[1].profile.same:
        return False
    return looked_up.intersection(units[0].profile.buckets).isdisjoint(units[1].profile.buckets)


def _group_component(units: list[Unit], pairs: list[Pair], common: Collection[str]) -> Iterable[Group]:
    """Cluster a component by priorities and then by fallbacks."""
    component = Component(
        [unit.profile for unit in units], [{each.source for each in unit.members} for unit in units], common
    )
    component.assign()
    cluster_of = component.cluster_of
    index_of = {member.id: index for index, unit in enumerate(units) for member in unit.members}
    links = FallbackPasses(component, index_of).run(pairs) if pairs and len(set(cluster_of)) > 1 else []
    groups = {each: Group([units[index] for index in bits(each.members)]) for each in dict.fromkeys(cluster_of)}
    for cluster, group in groups.items():
        group.is_waiting = cluster.held or cluster.contested
    for link in links:
        groups[cluster_of[index_of[link.record.id]]].links.append(link)
    for index, reason, candidates in component.undecided:
        # A later step may have joined the record with a candidate, or the candidates with each other.
        own, others = groups[cluster_of[index]], [groups[cluster_of[each]] for each in candidates]
        if own not in others:
            ids = [each.first_id for each in others]
            earlier = own.cases.get(id := units[index].profile.id, Case(id, reason, []))
            ids = [*earlier.candidates, *(ids if reason == "contested" else sorted(ids))]
            own.cases[id] = earlier._replace(candidates=sorted(list(dict.fromkeys(ids))[:MOST_CANDIDATES]))
    return groups.values()

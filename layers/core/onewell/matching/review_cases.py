"""Finds the near misses and the doubtful joins that a steward should look at."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import combinations

from onewell.matching.case_reason import CaseReason
from onewell.matching.fallbacks import measure_fit
from onewell.matching.groups import MOST_CANDIDATES, Case, Group
from onewell.matching.profile import Profile
from onewell.matching.weak_links import WeakLinks


def contradiction_case(group: Group) -> Case | None:
    """Return a case for the record that contradicts most of those that an identifier has joined it with."""
    if len(group.records) < 2 or not any(each.rules.contradictions for each in group.records):
        return None
    against: dict[str, list[str]] = defaultdict(list)
    for first, second in combinations([each for each in group.records if not each.same], 2):
        if _contradicts(first, second) or (first.rules is not second.rules and _contradicts(second, first)):
            against[first.id].append(second.id)
            against[second.id].append(first.id)
    if not against:
        return None
    doubted = max(group.records, key=lambda each: (len(against[each.id]), each.source, each.id))
    return Case(doubted.id, "suspect", sorted(against[doubted.id])[:MOST_CANDIDATES])


def _contradicts(record: Profile, other: Profile) -> bool:
    is_identified = any(each in other.buckets for each in record.lookup_buckets) or any(
        each in record.buckets for each in other.lookup_buckets
    )
    return is_identified and any(measure_fit(each, record.values, other.values) for each in record.rules.contradictions)


def near_miss_cases(group: Group, joined: Collection[Group], weak: WeakLinks) -> Iterator[Case]:
    """Yield the cases of a group's unused weak links, suspects first. `joined` holds the groups of its master."""
    if not (links := weak.of(group)):
        return
    found: dict[tuple[CaseReason, str], list[str]] = defaultdict(list)
    subject: dict[CaseReason, str] = {}
    precedence = _precedence(group)
    for other, link in links.items():
        if other in joined or precedence < _precedence(other):
            continue
        reason: CaseReason = "suspect" if link.fallback.within_source else "possible"
        if reason == "suspect":
            is_settled = _was_chosen(group) or _was_chosen(other)
        else:
            is_settled = weak.is_taken(group, other) or weak.is_taken(other, group)
        if not is_settled:
            ours, theirs = link.record.id, link.other.id
            if weak.group_of[ours] is not group:
                ours, theirs = theirs, ours
            found[reason, subject.setdefault(reason, ours)].append(theirs)
    for (reason, id), candidates in sorted(found.items(), reverse=True):
        yield Case(id, reason, candidates[:MOST_CANDIDATES])


def _was_chosen(group: Group) -> bool:
    """Say whether a steward has paired a record with another source's, and so chosen it over its namesakes."""
    return any(len({each.source for each in unit.members}) > 1 for unit in group.units)


def _precedence(group: Group) -> tuple[bool, str, str]:
    """Order the two ends of a link. The case is about the later, which lacks an identifier if only one does."""
    is_unidentified = not any(each.lookup_buckets for each in group.records)
    return is_unidentified, min(group.sources), group.first_id

"""Groups the records that describe one thing. The result depends on records, rules and decisions, never on order."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations, starmap

from onewell.core.graphs import connected_components
from onewell.matching.fallbacks import Link, candidates_by_bucket
from onewell.matching.firm_groups import Rank, firm_groups
from onewell.matching.groups import Case, Group
from onewell.matching.profile import TOO_COMMON, Profile
from onewell.matching.review_cases import contradiction_case, near_miss_cases
from onewell.matching.weak_candidates import WeakCandidates
from onewell.matching.weak_links import WeakLinks


@dataclass
class Grouping:
    """The result of grouping."""

    groups: list[list[str]] = field(default_factory=list)
    """The sorted ids of each master's records."""
    cases: dict[str, Case] = field(default_factory=dict)
    """By record id."""
    links: list[Link] = field(default_factory=list)
    """The fallback links that joined masters."""


def group(
    profiles: Sequence[Profile], common: Collection[str] | None = None, rank: Rank = lambda each: (each.source, each.id)
) -> Grouping:
    """Group records. `common` names the too-common buckets, when not all their records are given."""
    if common is None:
        common = _too_common_buckets(profiles)
    rules = {each.rules for each in profiles}
    candidates = WeakCandidates(
        candidates_by_bucket(profiles, common) if any(each.weak_rules for each in rules) else {}
    )
    candidates.add_rules(rules)
    weak = WeakLinks(candidates, common)
    weak.add(groups := list(firm_groups(profiles, common, rank)))
    return finish(groups, weak)


def finish(groups: Iterable[Group], weak: WeakLinks) -> Grouping:
    """Join groups with their partners under the last resorts, and gather their links and cases."""
    result = Grouping()
    for connected in connected_components(groups, weak.partners):
        is_spoilt = len(connected) > 2 and any(starmap(Group.excludes, combinations(connected, 2)))
        for joined in ([each] for each in connected) if is_spoilt else [connected]:
            result.groups.append(sorted([record.id for each in joined for record in each.records]))
            for each in joined:
                result.links += each.links
                for case in filter(None, (*each.cases.values(), contradiction_case(each))):
                    result.cases.setdefault(case.record_id, case)
                for case in near_miss_cases(each, joined, weak):
                    result.cases.setdefault(case.record_id, case)
            pairs = combinations(joined, 2)
            result.links += [weak.of(one)[other] for one, other in pairs if other in weak.partners(one)]
    return result


def _too_common_buckets(profiles: Iterable[Profile]) -> set[str]:
    sizes = Counter([bucket for profile in profiles for bucket in profile.buckets])
    return {bucket for bucket, size in sizes.items() if size > TOO_COMMON}

"""Says in words and figures why records are, or are not, in one master."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from onewell.mastering.decision import Decision
from onewell.mastering.subgraph import Subgraph
from onewell.matching.fallbacks import Link, compare_values, measure_fit
from onewell.matching.grouping import Grouping
from onewell.matching.profile import Comparison, Profile, in_conflict
from onewell.stewardship.replies import KeyComparison, MembershipReason, PairReason, RuleCheck, RuleCheckType

CASE_REASONS = {
    "held": "it agrees with several golden records, so it is held in one of its own",
    "ambiguous": "it also agrees with several other golden records",
    "contested": "a fallback links it to records that cannot all be one, and none fits clearly best",
    "possible": "it is much like records of other sources, but not enough to join them",
    "suspect": "its own source seems to list it twice",
    "contradicted": "an identifier joins it with records that seem to describe something else",
    "tooCommon": "too many records share these values, so they match nothing",
}


class Reasons:
    """Explains one grouping. `may_see` says whether the caller may read every record of a decision."""

    def __init__(self, subgraph: Subgraph, grouping: Grouping, may_see: Callable[[Decision], bool]) -> None:
        self._subgraph, self._grouping, self._may_see = subgraph, grouping, may_see
        self._group_of = {id: ids for ids in grouping.groups for id in ids}
        self._links = {each.id: link for link in reversed(grouping.links) for each in (link.record, link.other)}

    def explain_members(self, ids: Sequence[str]) -> Iterator[MembershipReason]:
        """Say why each of a master's contributors is in it."""
        profiles, members = self._subgraph.profiles, set(ids)
        records_with = defaultdict(list)
        for record in (profiles[id] for id in ids if id in profiles):
            for connection in (*record.buckets, *record.same):
                records_with[connection].append(record)
        for id in ids:
            if id in profiles:
                yield {
                    "rules": profiles[id].rules.name,
                    "keys": [],
                    **self._why_member(profiles[id], records_with, members),
                }
            else:
                yield {"reason": "it is waiting to be mastered again", "keys": []}

    def _why_member(
        self, record: Profile, records_with: dict[str, list[Profile]], members: set[str]
    ) -> MembershipReason:
        def first_other(connections: Sequence[str]) -> Profile | None:
            usable = (connection for connection in connections if connection not in self._subgraph.common)
            return next(
                (other for connection in usable for other in records_with[connection] if other.id != record.id), None
            )

        if other := first_other(record.same):
            decision = next(
                each for each in self._subgraph.entries[record.id].decisions_of_type("same") if each["id"] in other.same
            )
            return {
                "reason": self._describe_decision(decision),
                "matched": other.id,
                "decision": decision["id"],
                "keys": [],
            }
        if other := first_other(record.lookup_buckets):
            return self._by_priority(record, other, by=record)
        for other in (
            each for bucket in record.buckets for each in records_with[bucket] if bucket in each.lookup_buckets
        ):
            if other.id != record.id and not self._subgraph.common.issuperset(
                {*other.lookup_buckets} & {*record.buckets}
            ):
                return self._by_priority(record, other, by=other)
        # A record that is yet to join may be one that the caller cannot read.
        if (link := self._links.get(record.id)) and {link.record.id, link.other.id} <= members:
            other = link.other if link.record.id == record.id else link.record
            keys = self._compare_keys(self._telling(link), record, other)
            measured = "".join(f", {each['metres']:,.0f} m apart" for each in keys if "metres" in each)
            reason = f"the fallback {link.fallback.name!r} links it to {other.source}{measured}"
            return {"reason": reason, "rule": link.fallback.name, "matched": other.id, "keys": keys}
        if len(members) == 1:
            return {"reason": self._why_alone(record), "keys": []}
        if self._has_hidden_partner(record):
            return {"reason": "no rule links it directly to the other contributors", "keys": []}
        return {"reason": "it is waiting to be mastered again", "keys": []}

    def _telling(self, link: Link) -> list[Comparison]:
        """List a link's comparisons, less those for which neither record has more than the default."""
        keys, ends = self._subgraph.book.family_of(link.record).keys, (link.record, link.other)
        return [
            each
            for each in link.fallback.comparisons
            if any(end.values.get(each.key, []) != keys[each.key].default for end in ends)
        ]

    def _has_hidden_partner(self, record: Profile) -> bool:
        entries, master = self._subgraph.entries, self._subgraph.entries[record.id].master
        return any(entries[id].master == master for id in self._subgraph.hidden)

    def _by_priority(self, record: Profile, other: Profile, by: Profile) -> MembershipReason:
        """Explain a match under a first priority. `by` is the one of the two whose rules found the other."""
        keys = self._compare_keys([Comparison(key) for key in by.rules.priorities[0]], record, other)
        shared = (f"{each['key']} = {', '.join(sorted({*each['values']} & {*each['otherValues']}))}" for each in keys)
        reason = f"it agrees with {other.source} on {' and '.join(shared)}"
        return {"reason": reason, "rule": f"{by.rules.name}, priority 1", "matched": other.id, "keys": keys}

    def _why_alone(self, record: Profile) -> str:
        if case := self._grouping.cases.get(record.id):
            return CASE_REASONS[case.reason]
        if not self._subgraph.common.isdisjoint(record.buckets):
            return "too many records share its key values, so they match nothing"
        lacking = self._subgraph.book.family_of(record).labels(
            key for key in record.rules.priorities[0] if key not in record.values
        )
        return f"it has no value for {lacking}, and nothing else places it" if lacking else "no other record matches it"

    def explain_pair(self, first_id: str, second_id: str) -> PairReason:
        """Compare two records under the rules of each, and say why they are together or apart."""
        together = self._subgraph.entries[first_id].master == self._subgraph.entries[second_id].master
        first, second = self._subgraph.profiles.get(first_id), self._subgraph.profiles.get(second_id)

        def answer(reason: str, checks: list[RuleCheck]) -> PairReason:
            return {"recordIds": [first_id, second_id], "together": together, "checks": checks, "reason": reason}

        if not first or not second:
            return answer("one of them is waiting to be mastered again", [])
        if first.namespace != second.namespace:
            return answer("they are of different entities, major versions or projects", [])
        checks = [
            check
            for rules in dict.fromkeys([first.rules, second.rules])
            for check in self._check_rules(first._replace(rules=rules), second)
        ]
        reason = self._why_together(first, second, checks) if together else self._why_apart(first, second, checks)
        return answer(reason, checks)

    def _check_rules(self, record: Profile, other: Profile) -> Iterator[RuleCheck]:
        rules = record.rules
        steps: list[tuple[RuleCheckType, str, list[Comparison]]] = [
            *(
                ("priority", f"priority {number}", [Comparison(key) for key in keys])
                for number, keys in enumerate(rules.priorities, 1)
            ),
            *(("mustAgree", "mustAgree", [Comparison(key, optional=True)]) for key in rules.must_agree),
            *(("fallback", each.name, list(each.comparisons)) for each in (*rules.fallbacks, *rules.last_resorts)),
        ]
        for type, name, comparisons in steps:
            keys = self._compare_keys(comparisons, record, other)
            yield {
                "rules": rules.name,
                "type": type,
                "rule": name,
                "passes": all(each["passes"] for each in keys),
                "keys": keys,
            }

    def _why_together(self, first: Profile, second: Profile, checks: list[RuleCheck]) -> str:
        if shared := [
            each for each in self._subgraph.entries[first.id].decisions_of_type("same") if each["id"] in second.same
        ]:
            return self._describe_decision(shared[0])
        if not (passed := _passed_joining_rules(checks)):
            return "other contributors link them"
        doubts = (each for each in first.rules.contradictions if measure_fit(each, first.values, second.values))
        doubt = next(doubts, None) if passed[0]["type"] == "priority" else None
        return f"they agree under {passed[0]['rule']!r}" + (f", but also fit {doubt.name!r}" if doubt else "")

    def _why_apart(self, first: Profile, second: Profile, checks: list[RuleCheck]) -> str:
        if shared := [
            each
            for each in self._subgraph.entries[first.id].decisions_of_type("different")
            if each["id"] in second.apart
        ]:
            return self._describe_decision(shared[0])
        if broken := [each for each in checks if each["type"] == "mustAgree" and not each["passes"]]:
            return f"they must agree on {broken[0]['keys'][0]['key']}, and do not"
        if not (passed := _passed_joining_rules(checks)):
            if rule := self._near_miss(first, second):
                return f"they are only a near miss, under {rule!r}"
            return "no match rule or fallback links them"
        ours, theirs = ([self._subgraph.profiles[id] for id in self._group_of[each.id]] for each in (first, second))
        start = f"they agree under {passed[0]['rule']!r}, but"
        if any(in_conflict(one, other) for one in ours for other in theirs):
            return f"{start} other records in their golden records are in conflict"
        if not self._subgraph.common.isdisjoint([*first.buckets, *second.buckets]):
            return f"{start} too many records share those values"
        if passed[0]["type"] == "fallback" and {each.source for each in ours} & {each.source for each in theirs}:
            return f"{start} both golden records already have a record of one source"
        if any(each.id in self._grouping.cases for each in (*ours, *theirs)):
            return f"{start} another record fits as well, so there is a review case"
        return f"{start} another record fits better, or a later priority tells them apart"

    def _near_miss(self, first: Profile, second: Profile) -> str | None:
        rules = (*first.rules.near_misses, *second.rules.near_misses)
        usable = (each for each in rules if each.within_source == (first.source == second.source))
        return next((each.name for each in usable if measure_fit(each, first.values, second.values)), None)

    def _describe_decision(self, decision: Decision) -> str:
        verdict = "the same" if decision["type"] == "same" else "different"
        if not self._may_see(decision):
            return f"a steward declared them {verdict}"
        return f"{decision['createUser']} declared them {verdict}: {decision['reason']}"

    def _compare_keys(self, comparisons: Sequence[Comparison], record: Profile, other: Profile) -> list[KeyComparison]:
        keys = self._subgraph.book.family_of(record).keys
        results = []
        for each in comparisons:
            ours, theirs = record.values.get(each.key, []), other.values.get(each.key, [])
            result: KeyComparison = {
                "key": keys[each.key].label,
                "values": ours,
                "otherValues": theirs,
                "passes": each.optional,
            }
            if ours and theirs:
                result["passes"], measured = compare_values(each, ours, theirs)
                if each.is_distance:
                    result["metres"] = round(measured, 1)
                elif each.similarity is not None or each.max_similarity is not None:
                    result["similarity"] = round(measured, 3)
            results.append(result)
        return results


def _passed_joining_rules(checks: list[RuleCheck]) -> list[RuleCheck]:
    return [each for each in checks if each["passes"] and (each["type"] == "fallback" or each["rule"] == "priority 1")]

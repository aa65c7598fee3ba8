"""Tries a WKS record against the masters that the caller may read. Nothing is stored."""

from collections import Counter
from typing import Any

from onewell.core.errors import Invalid
from onewell.mastering.match_entry import MatchEntry
from onewell.mastering.stores import MasteringStores
from onewell.osdu.records import is_id, parse_trial_record, referenced_ids
from onewell.stewardship.finder import Finder
from onewell.stewardship.readable_subgraph import readable_subgraph
from onewell.stewardship.reasons import CASE_REASONS, Reasons
from onewell.stewardship.replies import MatchTrial


def try_match(stores: MasteringStores, finder: Finder, document: Any) -> MatchTrial:
    """Say which master a record would join, and why.

    The record needs only `kind` and `data`. With the id of a stored record, it stands in for that one.
    """
    partition = stores.context.partition
    record = parse_trial_record(document, partition)
    id = record["id"]
    if not (rules := stores.rules.current().for_record(record)):
        raise Invalid("kind", "must be a wks kind of a master-data-- entity")
    for head in stores.records.live_heads([id]).values():
        finder.reads.require_readable(head)
    known = stores.match_index.get([id]).get(id, MatchEntry())
    masters = stores.match_index.masters_of(
        each for each in rules.references(record) if finder.readable_masters(filter(is_id, referenced_ids(each)))
    )
    entry = known.reindexed(record, rules, masters, known.decisions)
    if entry.refusal:
        raise Invalid("", entry.refusal.message)

    subgraph = readable_subgraph(stores, finder, [id], substitutes={id: entry})
    grouping = subgraph.grouping
    members = next(ids for ids in grouping.groups if id in ids)
    # A suspect has a place, though a doubtful one.
    case = case if (case := grouping.cases.get(id)) and case.reason != "suspect" else None
    joined = Counter(master for each in members if each != id and (master := subgraph.entries[each].master))
    candidates = [master for each in (case.candidates if case else ()) if (master := subgraph.master_of(each))]
    why = next(
        Reasons(subgraph, grouping, finder.may_see_decision).explain_members(
            [id, *(each for each in members if each != id)]
        )
    )
    if case and not joined:
        why["reason"] = CASE_REASONS[case.reason]
    return {
        "outcome": "joins" if joined else "undecided" if case else "founds",
        "masterId": joined.most_common(1)[0][0] if joined else None,
        "candidates": candidates,
        **why,
    }

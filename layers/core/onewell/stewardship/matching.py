"""Which master a WKS record would join, among those that the caller may read. Nothing is stored."""

from collections import Counter
from typing import Any

from onewell.access.principal import Principal
from onewell.errors import Invalid
from onewell.mastering.entries import Entry
from onewell.records.model import parse_sketch
from onewell.stewardship.finding import Finder
from onewell.stewardship.reasons import CASE_REASONS, Reasons
from onewell.values import Json
from onewell.workspace import Workspace


def try_match(workspace: Workspace, caller: Principal, document: Any) -> Json:
    """The record needs only `kind` and `data`. With the id of a stored record, it stands in for that one."""
    partition, storage = workspace.context.partition, workspace.storage(caller)
    record = parse_sketch(document, partition)
    id = record["id"]
    if not (rules := workspace.rules.current().for_record(record)):
        raise Invalid("kind", "must be a wks kind of a master-data-- entity")
    for stored in workspace.records.live([id]).values():
        storage.require_readable(stored)
    known = workspace.entries.get([id]).get(id, Entry())
    masters = workspace.entries.masters_of(rules.references(record))
    entry = known.indexed(known.made_from, record, rules, masters, known.decisions)
    if entry.refusal:
        raise Invalid("", str(entry.refusal[1]))

    area = workspace.area([id], supposing={id: entry})
    finder = Finder(workspace, caller)
    if not caller.reads_everything(partition):
        # Even a refusal would tell the caller that a closed record has the name, number or place that they guessed.
        records = storage.readable(workspace.records.live(area.profiles).values())
        shown = finder.open_masters(each["id"] for each in records)
        area.profiles = {each: profile for each, profile in area.profiles.items() if each == id or each in shown}
        area.common = set(filter(finder.open_in_crowd, area.common))
    grouping = area.group()
    members = next(ids for ids in grouping.groups if id in ids)
    case = grouping.cases.get(id)
    joined = Counter(master for each in members if each != id and (master := area.entries[each].master))
    candidates = [master for each in (case.candidates if case else ()) if (master := area.entries[each].master)]
    why = next(Reasons(area, grouping, finder.may_see).memberships([id, *(each for each in members if each != id)]))
    if case and not joined:
        why["reason"] = CASE_REASONS[case.reason]
    return {
        "outcome": "joins" if joined else "undecided" if case else "founds",
        "masterId": joined.most_common(1)[0][0] if joined else None,
        "candidates": candidates,
        **why,
    }

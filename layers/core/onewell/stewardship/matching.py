"""Which master a WKS record would join. Nothing is stored."""

from collections import Counter
from typing import Any

from onewell.access.principal import Principal
from onewell.errors import Invalid
from onewell.mastering.entries import Entry
from onewell.records.model import parse_sketch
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
    grouping = area.group()
    members = next(ids for ids in grouping.groups if id in ids)
    case = grouping.cases.get(id)
    joined = Counter(master for each in members if each != id and (master := area.entries[each].master))
    candidates = [master for each in (case.candidates if case else ()) if (master := area.entries[each].master)]
    for master in (*joined, *candidates):
        storage.require_readable(area.masters[master].record, named=False)
    why = next(Reasons(area, grouping).memberships([id, *(each for each in members if each != id)]))
    if case and not joined:
        why["reason"] = CASE_REASONS[case.reason]
    return {
        "outcome": "joins" if joined else "undecided" if case else "founds",
        "masterId": joined.most_common(1)[0][0] if joined else None,
        "candidates": candidates,
        **why,
    }

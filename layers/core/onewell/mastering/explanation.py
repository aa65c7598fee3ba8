"""Why a master has its contributors, and why it has each value."""

from collections.abc import Mapping, Sequence

from onewell.mastering.entries import Entry
from onewell.mastering.merging import merge
from onewell.mastering.ranking import source_of
from onewell.mastering.rulebook import FamilyRules
from onewell.records.paths import format_path, value_at
from onewell.values import Json, canonical


def explain_values(contributors: Sequence[Json], rules: FamilyRules) -> list[Json]:
    data, choices = merge(contributors, rules.merging)
    attributes = []
    for path, (winner, _, rule, offers) in choices.items():
        won = next((canonical(offer.value) for offer in offers if offer.record is winner), b"")
        others = [(offer, canonical(offer.value) == won) for offer in offers if offer.record is not winner]
        attributes.append(
            {
                "path": format_path(path),
                "value": value_at(data, path[1:]),
                **_named(winner),
                "rule": rule.label,
                "agreed": [_named(offer.record) for offer, same in others if same],
                "lost": [{**_named(offer.record), "value": offer.value} for offer, same in others if not same],
            }
        )
    return attributes


def explain_membership(contributors: Sequence[Json], entries: Mapping[str, Entry], rules: FamilyRules) -> list[Json]:
    holders: dict[str, list[str]] = {}
    for record in contributors:
        for bucket in entries[record["id"]].buckets:
            holders.setdefault(bucket, []).append(record["id"])
    return [
        {
            "id": record["id"],
            "version": record["version"],
            "source": source_of(record),
            "sourceId": record["data"].get("FacilityID"),
            "rules": entries[record["id"]].rules,
            **_reason(record["id"], entries, holders, rules, alone=len(contributors) == 1),
        }
        for record in contributors
    ]


def _reason(
    id: str, entries: Mapping[str, Entry], holders: dict[str, list[str]], rules: FamilyRules, alone: bool
) -> Json:
    entry = entries[id]
    if not entry.takes_part or entry.stamp != rules.match_stamp:
        return {"reason": "it is waiting to be mastered again", "keys": []}
    keys = rules.by_source[entry.rules].priorities[0]
    other = next((other for bucket in entry.seeks for other in holders[bucket] if other != id), None)
    if other is None:
        if not alone:
            return {"reason": "another contributor's rules matched it", "keys": []}
        lacking = [rules.keys[key].label for key in keys if key not in entry.values]
        reason = f"it has no value for {', '.join(lacking)}" if lacking else "no other record is matched with it"
        return {"reason": reason, "keys": []}
    shared = [
        {"key": rules.keys[key].label, "values": sorted({*entry.values[key]} & {*entries[other].values[key]})}
        for key in keys
    ]
    worded = " and ".join(f"{each['key']} = {', '.join(each['values'])}" for each in shared)
    return {"reason": f"it agrees with {entries[other].source} on {worded}", "matched": other, "keys": shared}


def _named(record: Json) -> Json:
    return {"source": source_of(record), "contributorId": record["id"]}

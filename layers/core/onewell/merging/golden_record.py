"""Builds the golden record of a group of contributors."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal

from onewell.core.json import Json, canonical_json
from onewell.core.paths import Marker, Path, finder
from onewell.merging.override import Override
from onewell.merging.ranking import UPDATED_AT, SourceValue, default_order
from onewell.merging.rules import MergeRule, MergeRules, Node
from onewell.merging.survivorship import Choice, Merged, apply_rules, merge
from onewell.merging.wells.merger import WellMerger, stands_as_it_is, well_entity
from onewell.osdu.acl import admin_group
from onewell.osdu.kinds import parse_kind
from onewell.osdu.meta import named_paths, renamed
from onewell.osdu.records import legal_block
from onewell.osdu.types import Record, RecordContent
from onewell.wells.companies import is_named_by_rows
from onewell.wells.plausibility import FUTURE_DATES

_UNMERGED_TAGS = (UPDATED_AT, FUTURE_DATES)
_OPERATOR_RULES = MergeRules(None, "")
"""With no rules saved, an operator gets its fullest spelling, since lists cut names short."""
_OPERATOR_RULES.root.children["OrganisationName"] = Node([MergeRule("the fullest spelling", {}, strategy="longest")])


def merge_values(
    contributors: Sequence[Record], rules: MergeRules, overrides: Sequence[Override] = (), *, explain: bool = False
) -> Merged:
    """Merge contributors' `data`. Only with `explain` does each value of a well have its origin and its reason."""
    if (entity := well_entity(contributors)) and (explain or overrides or not stands_as_it_is(contributors)):
        return WellMerger(contributors, entity, rules, overrides).merge(explain=explain)
    if not rules.family and all(is_named_by_rows(each["id"]) for each in contributors):
        return merge(contributors, _OPERATOR_RULES, overrides)
    return merge(contributors, rules, overrides)


def build_master(
    id: str, contributors: Sequence[Record], rules: MergeRules, partition: str, overrides: Sequence[Override] = ()
) -> RecordContent:
    """Merge contributors into a golden record, which has only the ACL groups that all share, and every legal tag."""
    merged = merge_values(contributors, rules, overrides)
    kind = max(parse_kind(record["kind"]) for record in contributors)
    record: RecordContent = {
        "id": id,
        "kind": str(kind._replace(source="wke")),
        "acl": {
            "viewers": _shared_groups(contributors, "viewers") or [admin_group(partition)],
            "owners": _shared_groups(contributors, "owners") or [admin_group(partition)],
        },
        "legal": legal_block(
            _legal_union(contributors, "legaltags"), _legal_union(contributors, "otherRelevantDataCountries")
        ),
        "ancestry": {"parents": sorted(f"{each['id']}:{each['version']}" for each in contributors)},
        "data": merged.data,
    }
    if tags := _merge_tags(contributors, rules):
        record["tags"] = tags
    if meta := [*_merge_meta(contributors, merged), *merged.meta]:
        record["meta"] = meta
    return record


def _shared_groups(contributors: Sequence[Record], role: Literal["viewers", "owners"]) -> list[str]:
    first, *others = (record["acl"][role] for record in contributors)
    return sorted(set(first).intersection(*others))


def _legal_union(
    contributors: Sequence[Record], field: Literal["legaltags", "otherRelevantDataCountries"]
) -> list[str]:
    return sorted({value for record in contributors for value in record["legal"][field]})


def _merge_tags(contributors: Sequence[Record], rules: MergeRules) -> dict[str, str]:
    by_name: dict[str, list[SourceValue]] = {}
    for record in default_order([record for record in contributors if "tags" in record]):
        for name, value in record["tags"].items():
            if name not in _UNMERGED_TAGS and value.strip():
                by_name.setdefault(name, []).append(SourceValue(record, value))
    return {name: apply_rules(candidates, rules.default)[1][0].value for name, candidates in by_name.items()}


def _merge_meta(contributors: Sequence[Record], merged: Merged) -> list[Json]:
    """Combine the contributors' `meta` items that describe values which won, under those values' new paths."""
    if not (described := [record for record in contributors if record.get("meta")]):
        return []
    choices = merged.choices({name[1] for record in described for name in named_paths(record["meta"])})
    combined: dict[bytes, Json] = {}
    for record in default_order(described):
        won = {at: choice.origin for at, choice in choices.items() if choice.winner is record}
        for item in renamed(record["meta"], partial(_surviving_paths, record, won, choices)):
            names = item.get("propertyNames")
            kept = combined.setdefault(canonical_json({**item, "propertyNames": type(names) is list}), item)
            if kept is not item and type(names) is list:
                kept["propertyNames"] = list(dict.fromkeys([*kept["propertyNames"], *names]))
    return list(combined.values())


def _surviving_paths(record: Record, won: dict[Path, Path], choices: dict[Path, Choice], name: Path) -> Iterator[Path]:
    """Yield the paths in the master of the value that a contributor's `meta` item names, if it won."""
    if not finder(name)(record):
        return
    for at, origin in won.items():
        if name[1] != origin[1] or not all(map(_same_step, name, origin, strict=False)):
            continue
        path = at + name[len(origin) :]
        if not any(path[:length] in choices for length in range(len(at) + 1, len(path) + 1)):
            yield path


def _same_step(listed: object, actual: object) -> bool:
    return listed == actual or (isinstance(listed, Marker) and type(actual) is int)

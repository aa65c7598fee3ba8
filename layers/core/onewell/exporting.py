"""Reads out the golden records of an entity, or the crosswalk from each source's ids to them."""

import heapq
from collections.abc import Iterator

from onewell.access.principal import Principal
from onewell.context import MESSAGE_IDS
from onewell.errors import Invalid
from onewell.records.kinds import parse_kind
from onewell.records.model import parent_ids
from onewell.records.terms import ID_ATTRIBUTES
from onewell.validation import suggest
from onewell.values import Json, batched
from onewell.workspace import Workspace

_USUAL_ENTITIES = ("Well", "Wellbore", "Field", "Basin", "Organisation")
_PREFIX = "master-data--"


def golden_records(workspace: Workspace, caller: Principal, entity: str, after: str = "") -> Iterator[Json]:
    """By id, and only those that the caller may read."""
    kinds = {
        kind._replace(version=()) for kind in map(parse_kind, workspace.records.catalogue.kinds()) if kind.is_golden
    }
    known = sorted({*_USUAL_ENTITIES, *(kind.entity.removeprefix(_PREFIX) for kind in kinds)})
    wanted = entity.lower().removeprefix(_PREFIX)
    if wanted not in map(str.lower, known):
        raise Invalid("entity", f"there are no golden records of {entity[:100]!r}", suggest(entity, known))
    storage = workspace.storage(caller)
    scans = [storage.scan(kind, after) for kind in kinds if kind.entity.lower() == _PREFIX + wanted]
    return heapq.merge(*scans, key=lambda record: record["id"])


def crosswalk(workspace: Workspace, masters: Iterator[Json]) -> Iterator[Json]:
    """Each master's `id`, with its `rows`: one for each contributor."""
    for some in batched(masters, MESSAGE_IDS):
        heads = workspace.records.heads(id for master in some for id in parent_ids(master))
        for master in some:
            yield {"id": master["id"], "rows": [_row(heads[id].record, master["id"]) for id in parent_ids(master)]}


def _row(contributor: Json, master_id: str) -> Json:
    data = contributor["data"]
    return {
        "DATASOURCE": data.get("Source"),
        "CHOSEN_ID": next((data[name] for name in ID_ATTRIBUTES if name in data), contributor["id"]),
        "PROJECT_NAME": contributor.get("tags", {}).get("scope"),
        "MASTER_ID": master_id,
    }

"""Reads out the golden records of an entity, or the crosswalk from each source's ids to them."""

from collections.abc import Iterator

from onewell.auth.principal import Principal
from onewell.core.errors import Invalid
from onewell.core.json import Json, batched
from onewell.core.validation import suggest
from onewell.osdu.kinds import parse_kind
from onewell.osdu.names import ID_ATTRIBUTES
from onewell.osdu.records import parent_ids
from onewell.services import Services

_USUAL_ENTITIES = ("Well", "Wellbore", "Field", "Basin", "Organisation")
_BATCH = 501  # two of these fill a page of the API, and show whether there is another
_PREFIX = "master-data--"


def golden_records(services: Services, caller: Principal, entity: str) -> Iterator[Json]:
    """By id, and only those that the caller may read."""
    return (record for _, record in golden_by_id(services, caller, entity) if record)


def golden_by_id(
    services: Services, caller: Principal, entity: str, after: str = "", *, as_crosswalk: bool = False
) -> Iterator[tuple[str, Json | None]]:
    """Each id that a golden record has had, with the record if it is live and the caller may read it."""
    kinds, storage = _kinds(services, entity), services.storage(caller)

    def places() -> Iterator[tuple[str, Json | None]]:
        for ids in batched(services.records.catalogue.ids(kinds, after), _BATCH):
            shown = storage.shown(services.records.live(ids).values())
            by_id = {each["id"]: each for each in (_crosswalk(services, shown) if as_crosswalk else shown)}
            yield from ((id, by_id.get(id)) for id in ids)

    return places()


def _kinds(services: Services, entity: str) -> list[str]:
    kinds = [kind for kind in map(parse_kind, services.records.catalogue.kinds()) if kind.is_golden]
    known = sorted({*_USUAL_ENTITIES, *(kind.entity.removeprefix(_PREFIX) for kind in kinds)})
    wanted = entity.lower().removeprefix(_PREFIX)
    if wanted not in map(str.lower, known):
        raise Invalid("entity", f"there are no golden records of {entity[:100]!r}", suggest(entity, known))
    return [str(kind) for kind in kinds if kind.entity.lower() == _PREFIX + wanted]


def _crosswalk(services: Services, masters: list[Json]) -> Iterator[Json]:
    """Each master's `id`, with its `rows`: one for each contributor."""
    heads = services.records.heads(id for master in masters for id in parent_ids(master))
    for master in masters:
        yield {"id": master["id"], "rows": [_row(heads[id].record, master["id"]) for id in parent_ids(master)]}


def _row(contributor: Json, master_id: str) -> Json:
    data = contributor["data"]
    return {
        "DATASOURCE": data.get("Source"),
        "CHOSEN_ID": next((data[name] for name in ID_ATTRIBUTES if name in data), contributor["id"]),
        "PROJECT_NAME": contributor.get("tags", {}).get("scope"),
        "MASTER_ID": master_id,
    }

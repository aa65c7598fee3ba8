"""Reads out the golden records of an entity, or the crosswalk from each source's ids to them."""

from collections.abc import Iterator
from itertools import batched

from onewell.core.errors import Invalid
from onewell.core.json import Json
from onewell.core.validation import suggest
from onewell.osdu.kinds import parse_kind
from onewell.osdu.names import ID_ATTRIBUTES
from onewell.osdu.records import parent_ids
from onewell.osdu.types import Record
from onewell.records.repository import Repository
from onewell.records.service import RecordService

_USUAL_ENTITIES = ("Well", "Wellbore", "Field", "Basin", "Organisation")
_BATCH = 501  # two of these fill a page of the API, and show whether there is another
_PREFIX = "master-data--"


class Exporter:
    def __init__(self, records: Repository, storage: RecordService) -> None:
        self._records, self._storage = records, storage

    def golden_records(self, entity: str, *, as_crosswalk: bool = False) -> Iterator[Json]:
        """List the golden records that the caller may read, by id."""
        return (record for _, record in self.by_id(entity, as_crosswalk=as_crosswalk) if record)

    def by_id(self, entity: str, after: str = "", *, as_crosswalk: bool = False) -> Iterator[tuple[str, Json | None]]:
        """List each id that a golden record has had, with the record if it is live and the caller may read it."""
        kinds = self._kinds(entity)

        def items() -> Iterator[tuple[str, Json | None]]:
            for ids in batched(self._records.kind_index.ids(kinds, after), _BATCH):
                shown = self._storage.shown(self._records.live(ids).values())
                by_id = {each["id"]: each for each in (self._crosswalk(shown) if as_crosswalk else shown)}
                yield from ((id, by_id.get(id)) for id in ids)

        return items()

    def _kinds(self, entity: str) -> list[str]:
        kinds = [kind for kind in map(parse_kind, self._records.kind_index.kinds()) if kind.is_golden]
        known = sorted({*_USUAL_ENTITIES, *(kind.entity.removeprefix(_PREFIX) for kind in kinds)})
        wanted = entity.lower().removeprefix(_PREFIX)
        if wanted not in map(str.lower, known):
            raise Invalid("entity", f"there are no golden records of {entity[:100]!r}", suggest(entity, known))
        return [str(kind) for kind in kinds if kind.entity.lower() == _PREFIX + wanted]

    def _crosswalk(self, masters: list[Record]) -> Iterator[Json]:
        """Yield each master's `id`, with its `rows`: one for each contributor."""
        heads = self._records.heads(id for master in masters for id in parent_ids(master))
        for master in masters:
            yield {"id": master["id"], "rows": [_row(heads[id].record, master["id"]) for id in parent_ids(master)]}


def _row(contributor: Record, master_id: str) -> Json:
    data = contributor["data"]
    return {
        "DATASOURCE": data.get("Source"),
        "CHOSEN_ID": next((data[name] for name in ID_ATTRIBUTES if name in data), contributor["id"]),
        "PROJECT_NAME": contributor.get("tags", {}).get("scope"),
        "MASTER_ID": master_id,
    }

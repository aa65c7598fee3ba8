"""Lists the golden records of an entity, or the crosswalk from each source's ids to them."""

from collections.abc import Callable, Iterable, Iterator
from itertools import batched
from typing import Any, TypedDict

from onewell.osdu.kinds import parse_kind
from onewell.osdu.names import ID_ATTRIBUTES
from onewell.osdu.records import parent_ids
from onewell.osdu.types import Record
from onewell.records.head import Head
from onewell.records.repository import Repository
from onewell.records.service import RecordService
from onewell.reporting.partitions import entity_named, golden_entities

_BATCH = 501  # two of these fill a page of the API, and show whether there is another
_PREFIX = "master-data--"


class CrosswalkRow(TypedDict):
    """A contributor's id in its source, with the id of its golden record."""

    DATASOURCE: Any
    """This and the id come from the contributor's `data`: text, unless a client stored something else."""
    CHOSEN_ID: Any
    PROJECT_NAME: str | None
    MASTER_ID: str


class CrosswalkEntry(TypedDict):
    """A golden record's id, with a row for each of its contributors."""

    id: str
    rows: list[CrosswalkRow]


class Exporter:
    """Lists what one caller may export, in order of golden id. An unknown entity is refused before the first item."""

    def __init__(self, records: Repository, storage: RecordService) -> None:
        self._records, self._storage = records, storage

    def golden_records(self, entity: str) -> Iterator[Record]:
        """List the live golden records that the caller may read."""
        return (record for _, record in self.golden_records_by_id(entity) if record)

    def crosswalk(self, entity: str) -> Iterator[CrosswalkEntry]:
        """List the crosswalk entries of the live golden records that the caller may read."""
        return (entry for _, entry in self.crosswalk_by_id(entity) if entry)

    def golden_records_by_id(self, entity: str, after: str = "") -> Iterator[tuple[str, Record | None]]:
        """List each id that a golden record has had, with the record if it is live and the caller may read it."""
        return self._by_id(self._kinds(entity), after, self._storage.shown)

    def crosswalk_by_id(self, entity: str, after: str = "") -> Iterator[tuple[str, CrosswalkEntry | None]]:
        """List each id that a golden record has had, with its entry if it is live and the caller may read it."""
        return self._by_id(self._kinds(entity), after, self._crosswalk_entries)

    def _by_id[T: (Record, CrosswalkEntry)](
        self, kinds: list[str], after: str, convert: Callable[[Iterable[Head]], Iterable[T]]
    ) -> Iterator[tuple[str, T | None]]:
        for ids in batched(self._records.kind_index.ids(kinds, after), _BATCH):
            by_id = {each["id"]: each for each in convert(self._records.live_heads(ids).values())}
            yield from ((id, by_id.get(id)) for id in ids)

    def _kinds(self, entity: str) -> list[str]:
        kind_index = self._records.kind_index
        wanted = (_PREFIX + entity_named(entity, golden_entities(kind_index))).lower()
        kinds = map(parse_kind, kind_index.kinds())
        return [str(kind) for kind in kinds if kind.is_golden and kind.entity.lower() == wanted]

    def _crosswalk_entries(self, golden: Iterable[Head]) -> Iterator[CrosswalkEntry]:
        masters = self._storage.contents(golden)
        heads = self._records.heads(id for master in masters for id in parent_ids(master))
        for master in masters:
            rows = [_crosswalk_row(heads[id].record, master["id"]) for id in parent_ids(master)]
            yield {"id": master["id"], "rows": rows}


def _crosswalk_row(contributor: Record, master_id: str) -> CrosswalkRow:
    data = contributor["data"]
    return {
        "DATASOURCE": data.get("Source"),
        "CHOSEN_ID": next((data[name] for name in ID_ATTRIBUTES if name in data), contributor["id"]),
        "PROJECT_NAME": contributor.get("tags", {}).get("scope"),
        "MASTER_ID": master_id,
    }

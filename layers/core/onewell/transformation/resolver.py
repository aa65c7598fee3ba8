"""Answers what mappings ask about other records, for one batch of raw records."""

from collections.abc import Iterable, Sequence

from onewell.core.errors import Invalid
from onewell.core.paths import Path, finder
from onewell.mapping.definition import wks_id
from onewell.mapping.mapping_set import MappingSet
from onewell.mapping.runtime import as_text
from onewell.osdu.kinds import Kind, parse_kind
from onewell.osdu.records import is_id, referenced_ids
from onewell.osdu.types import Record, RecordContent
from onewell.records.repository import Repository


class StoredResolver:
    """Resolves links and reference lookups against the stored records."""

    subject: RecordContent
    """The raw record being transformed, set before it is mapped. Its links to itself resolve to what it will give."""

    def __init__(self, records: Repository, mappings: MappingSet, partition: str) -> None:
        self._records, self._mappings, self._partition = records, mappings, partition
        self._choices: dict[str, list[tuple[Kind, str]]] = {}
        self._tables: dict[tuple[Kind, Path], dict[str, list[str]]] = {}
        self._references: dict[Kind, list[Record]] = {}

    def possible_ids(self, references: Iterable[str]) -> list[str]:
        """List the ids in this partition that the references may mean."""
        return [id for each in references for id in referenced_ids(each) if is_id(id, self._partition)]

    def fetch(self, ids: Iterable[str]) -> dict[str, list[tuple[Kind, str]]]:
        """Find the WKS records of related records, best first, ahead of `related`."""
        live = self._records.live(ids)
        wanted = {id: self._targets(record) for id, record in live.items()}
        stored = self._records.live(wks for id, each in wanted.items() for _, wks in each if wks != id)
        self._choices = {
            id: [(kind, wks) for kind, wks in each if wks == id or wks in stored] for id, each in wanted.items()
        }
        return self._choices

    def related(self, reference: str, entity: str | None) -> str | None:
        if reference == self.subject["id"]:
            return _first_of_entity(self._targets(self.subject), entity)
        if not (ids := self.possible_ids([reference])):
            raise Invalid("", "not a record id")
        for id in ids:
            if id == self.subject["id"]:
                return self.related(id, entity)
            if choices := self._choices.get(id):
                return id if choices[0][1] == id else _first_of_entity(choices, entity)
        return None

    def look_up(self, kind: Kind, properties: tuple[Path, ...], text: str) -> Sequence[str]:
        for path in properties:
            if ids := self._lookup_table(kind, path).get(text.strip().casefold()):
                return ids
        return ()

    def _targets(self, record: RecordContent) -> list[tuple[Kind, str]]:
        """List the kind and id of each WKS record that a record gives, best first. Unless raw, it gives itself."""
        kind = parse_kind(record["kind"])
        if not kind.is_raw:
            return [(kind, record["id"])]
        targets = sorted(
            (target for target, _ in self._mappings.for_kind(record["kind"])),
            key=lambda target: (target.authority != kind.authority, -target.version[0], target),
        )
        return [(target, wks_id(self._partition, record["id"], target.family)) for target in targets]

    def _lookup_table(self, kind: Kind, path: Path) -> dict[str, list[str]]:
        """Index a kind's record ids by their text at a path, ignoring case and padding."""
        if (kind, path) not in self._tables:
            if kind not in self._references:
                self._references[kind] = [head.record for head in self._records.scan(kind)]
            table = self._tables[kind, path] = {}
            find = finder(path)
            for record in self._references[kind]:
                for text in {as_text(hit.value).strip().casefold() for hit in find(record)}:
                    table.setdefault(text, []).append(record["id"])
        return self._tables[kind, path]


def _first_of_entity(choices: Sequence[tuple[Kind, str]], entity: str | None) -> str | None:
    return next((id for kind, id in choices if entity in (None, kind.entity)), None)

"""Answers what mappings ask about other records, for one batch of raw records."""

from collections.abc import Iterable, Sequence

from onewell.core.errors import Invalid
from onewell.core.json import Json
from onewell.core.paths import Path, finder
from onewell.mapping.definition import wks_id
from onewell.mapping.mapping_set import MappingSet
from onewell.mapping.runtime import as_text
from onewell.osdu.kinds import Kind, parse_kind
from onewell.osdu.records import is_id, referenced_ids
from onewell.osdu.types import RecordContent
from onewell.records.repository import Repository


class StoredResolver:
    def __init__(self, records: Repository, mappings: MappingSet, partition: str) -> None:
        self._records, self._mappings, self._partition = records, mappings, partition
        self._choices: dict[str, list[tuple[Kind, str]]] = {}
        self._tables: dict[tuple[Kind, Path], dict[str, list[str]]] = {}
        self._references: dict[Kind, list[Json]] = {}
        self.subject: RecordContent = {}
        """The raw record being transformed. Its links to itself resolve to the records it is about to give."""

    def possible_ids(self, references: Iterable[str]) -> list[str]:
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
            return _first(self._targets(self.subject), entity)
        if not (ids := self.possible_ids([reference])):
            raise Invalid("", "not a record id")
        for id in ids:
            if id == self.subject["id"]:
                return self.related(id, entity)
            if choices := self._choices.get(id):
                return id if choices[0][1] == id else _first(choices, entity)
        return None

    def look_up(self, kind: Kind, properties: tuple[Path, ...], text: str) -> Sequence[str]:
        for path in properties:
            if ids := self._table(kind, path).get(text.strip().casefold()):
                return ids
        return ()

    def _targets(self, record: RecordContent) -> list[tuple[Kind, str]]:
        kind = parse_kind(record["kind"])
        if not kind.is_raw:
            return [(kind, record["id"])]
        targets = sorted(
            (target for target, _ in self._mappings.for_kind(record["kind"])),
            key=lambda target: (target.authority != kind.authority, -target.version[0], target),
        )
        return [(target, wks_id(self._partition, record["id"], target.family)) for target in targets]

    def _table(self, kind: Kind, path: Path) -> dict[str, list[str]]:
        if (kind, path) not in self._tables:
            if kind not in self._references:
                self._references[kind] = [head.record for head in self._records.scan(kind)]
            table = self._tables[kind, path] = {}
            find = finder(path)
            for record in self._references[kind]:
                for text in {as_text(hit.value).strip().casefold() for hit in find(record)}:
                    table.setdefault(text, []).append(record["id"])
        return self._tables[kind, path]


def _first(choices: Sequence[tuple[Kind, str]], entity: str | None) -> str | None:
    return next((id for kind, id in choices if entity in (None, kind.entity)), None)

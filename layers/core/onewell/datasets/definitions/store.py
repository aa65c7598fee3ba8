"""Stores the definitions of feeds and datasets, with calendars, quality groups and the audit log."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, cast

from onewell.core.json import Json
from onewell.datasets.calendars.types import CalendarDefinition
from onewell.datasets.checks.types import QualityGroup
from onewell.datasets.definitions.catalogue import SAMPLES
from onewell.datasets.definitions.models import defaults
from onewell.datasets.definitions.types import (
    AuditEntry,
    DatasetDefinition,
    DefinitionKind,
    FeedDefinition,
    SettingKind,
)
from onewell.datasets.ids import is_dataset
from onewell.storage import keys
from onewell.storage.context import Context
from onewell.storage.documents import MAIN, Change, Put
from onewell.storage.settings import Settings

DEFAULT_GROUP: QualityGroup = {
    "_id": "default",
    "type": "quality",
    "category": "dataset",
    "name": "default",
    "checks": [],
}


class StoredDefinition(NamedTuple):
    """All that is stored about one feed or dataset."""

    id: str
    revision: int = 0
    own: Json | None = None
    """The customer's fields, while it is managed."""
    since: str | None = None
    """When it became managed."""
    catalogued: Json | None = None

    @property
    def managed(self) -> bool:
        return self.own is not None

    @property
    def catalogue_entry(self) -> Json | None:
        """Return the catalogue's definition: one that was saved there, or else a shipped sample."""
        return self.catalogued or SAMPLES.get(self.id)

    @property
    def known(self) -> bool:
        return bool(self.revision or self.catalogue_entry)

    @property
    def record(self) -> Json:
        """Overlay the defaults with the catalogue's fields and then the customer's. A draft's may be invalid."""
        private = self.own is not None and self.own.get("source", "private") == "private"
        return {**defaults(self.id), **({} if private else self.catalogue_entry or {}), **(self.own or {})}

    def as_feed(self) -> FeedDefinition:
        return cast("FeedDefinition", self.record)

    def as_dataset(self) -> DatasetDefinition:
        return cast("DatasetDefinition", self.record)


def encode_definition(entry: StoredDefinition) -> Json:
    return {"own": entry.own, "since": entry.since, "catalogued": entry.catalogued}


def decode_definition(id: str, revision: int, stored: Json) -> StoredDefinition:
    return StoredDefinition(
        id, revision, own=stored.get("own"), since=stored.get("since"), catalogued=stored.get("catalogued")
    )


def kind_of(id: str) -> DefinitionKind:
    return "dataset" if is_dataset(id) else "feed"


def audit_put(kind: DefinitionKind | SettingKind, name: str, token: str, entry: AuditEntry) -> Put:
    """Make the write that adds to an audit log. The token tells apart changes of the same instant."""
    return Put(f"{keys.AUDIT}{kind}|{name}", f"{entry['timestamp']}|{token}", entry)


class DefinitionStore:
    def __init__(self, context: Context, calendars: Settings, groups: Settings) -> None:
        self._documents = context.documents
        self.settings: dict[SettingKind, Settings] = {"calendar": calendars, "group": groups}

    def get_many(self, ids: list[str]) -> dict[str, StoredDefinition]:
        """Read definitions by id. One that is not stored comes back empty, at revision 0."""
        stored = self._documents.get_many(keys.DEFINITION, ids)
        return {id: decode_definition(id, *stored.get(id, (0, {}))) for id in ids}

    def ids(self, kind: DefinitionKind, prefix: str) -> Iterator[str]:
        return self._documents.browse(keys.DEFINITION_IDS[kind], prefix)

    def save(self, entries: list[tuple[StoredDefinition, Iterable[Put]]]) -> bool:
        """Write each definition in one transaction with its other puts. False if any was changed meanwhile."""
        self._documents.index((keys.DEFINITION_IDS[kind_of(entry.id)], entry.id) for entry, _ in entries)
        changes = [
            Change([Put(keys.DEFINITION + entry.id, MAIN, encode_definition(entry), entry.revision), *puts])
            for entry, puts in entries
        ]
        return all(self._documents.commit(changes))

    def add_unmanaged(self, dsid: str) -> None:
        """Record that a dataset exists, without monitoring it."""
        self._documents.index([(keys.DEFINITION_IDS["dataset"], dsid)])
        self._documents.put(Put(keys.DEFINITION + dsid, MAIN, {}, 0))

    def calendars(self) -> list[CalendarDefinition]:
        """List the users' own calendars."""
        return cast("list[CalendarDefinition]", list(self.settings["calendar"].all().values()))

    def groups(self) -> list[QualityGroup]:
        """List the quality groups, among which there is always `default`."""
        return cast("list[QualityGroup]", list({"default": DEFAULT_GROUP, **self.settings["group"].all()}.values()))

    def audit_log(self, id: str) -> list[AuditEntry]:
        """List the changes to a feed or dataset, oldest first."""
        return [document.value for _, document in self._documents.parts(f"{keys.AUDIT}{kind_of(id)}|{id}")]

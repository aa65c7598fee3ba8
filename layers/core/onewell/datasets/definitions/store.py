"""Stores the definitions of feeds and datasets, calendars and quality groups, and reads their audit trail."""

from collections.abc import Iterable, Iterator

from onewell.core.json import Json
from onewell.storage import keys
from onewell.storage.context import Context
from onewell.storage.documents import MAIN, Document, Put
from onewell.storage.settings import Settings


class DefinitionStore:
    def __init__(self, context: Context, calendars: Settings, groups: Settings) -> None:
        self._documents = context.documents
        self.settings = {"calendar": calendars, "group": groups}

    def get_many(self, ids: Iterable[str]) -> dict[str, Document]:
        return self._documents.get_many(keys.DEFINITION, ids)

    def ids(self, kind: str, prefix: str) -> Iterator[str]:
        return self._documents.browse(keys.DEFINITION_IDS[kind], prefix)

    def add_unmanaged(self, dsid: str) -> None:
        self._documents.index([(keys.DEFINITION_IDS["dataset"], dsid)])
        self._documents.put(Put(keys.DEFINITION + dsid, MAIN, {}, 0))

    def audit_trail(self, kind: str, id: str) -> list[Json]:
        return [document.value for _, document in self._documents.parts(f"{keys.AUDIT}{kind}|{id}")]

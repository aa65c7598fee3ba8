"""Stores a partition's mapping definitions. One that is saved there replaces a shipped one of the same kinds."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import orjson

from onewell.core.errors import Invalid, NotFound
from onewell.core.json import Json
from onewell.mapping.definition import SavedMapping
from onewell.mapping.engine import compile_mapping
from onewell.mapping.mapping_set import MappingSet
from onewell.osdu.kinds import parse_kind
from onewell.storage import keys
from onewell.storage.context import Context
from onewell.storage.documents import Put
from onewell.storage.settings import Settings


class MappingLibrary:
    """Saves, lists and compiles one partition's mapping definitions."""

    def __init__(self, context: Context, shipped: Sequence[Json]) -> None:
        self._context = context
        self._settings = Settings(context, "mappings")
        self._shipped = orjson.dumps(shipped)

    def check(self, document: Any) -> SavedMapping:
        """Validate a definition, and return it as it would be saved."""
        return _as_saved(document, self._context.partition)

    def save(self, document: Any, *along: Put) -> tuple[SavedMapping, bool]:
        """Save a definition, with `along` in the same write. Return it, and whether it differs from the one before."""
        saved = self.check(document)
        self._context.documents.index([(keys.MAPPED_FAMILIES, parse_kind(saved["resolvedTargetKind"]).family)])
        return saved, self._settings.save(saved["id"], dict(saved), *along)

    def all(self) -> dict[str, SavedMapping]:
        """Return the shipped and the saved definitions, by id."""
        saved: dict[str, Any] = self._settings.all()
        return {**self._shipped_definitions(), **saved}

    def get(self, id: str) -> SavedMapping:
        if definition := self.all().get(id):
            return definition
        raise NotFound(f"there is no mapping {id[:100]}")

    def delete(self, id: str) -> None:
        if not self._settings.delete(self.get(id)["id"]):
            raise Invalid("id", "a shipped mapping cannot be deleted", "save one with the same kinds to replace it")

    def compiled(self) -> MappingSet:
        """Return the compiled definitions, which are cached for as long as they stay the same."""
        return _compile_set(orjson.dumps(self._settings.all()), self._shipped, self._context.partition)

    def target_families(self) -> set[str]:
        """Return every family that a definition has made records of, even one deleted since."""
        shipped = self._shipped_definitions().values()
        return {
            *(parse_kind(each["resolvedTargetKind"]).family for each in shipped),
            *self._context.documents.browse(keys.MAPPED_FAMILIES),
        }

    def _shipped_definitions(self) -> dict[str, SavedMapping]:
        return _compile_set(b"{}", self._shipped, self._context.partition).documents


def _as_saved(document: Any, partition: str) -> SavedMapping:
    identity = compile_mapping(document, partition).identity
    validated: SavedMapping = document
    return {**validated, "id": identity.id, "resolvedTargetKind": str(identity.target)}


@lru_cache(maxsize=32)
def _compile_set(saved: bytes, shipped: bytes, partition: str) -> MappingSet:
    given = (_as_saved(each, partition) for each in orjson.loads(shipped))
    return MappingSet({**{each["id"]: each for each in given}, **orjson.loads(saved)}, partition)

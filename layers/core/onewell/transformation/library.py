"""A partition's mapping definitions: those saved there, over those that the product ships."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import orjson

from onewell.core.errors import Invalid, NotFound
from onewell.core.json import Json
from onewell.mapping.engine import compile_mapping
from onewell.mapping.mapping_set import MappingSet
from onewell.osdu.kinds import parse_kind
from onewell.storage.context import Context
from onewell.storage.documents import Put
from onewell.storage.settings import Settings

_TARGETS = "mapped-families"


class MappingLibrary:
    def __init__(self, context: Context, shipped: Sequence[Json]) -> None:
        self._context = context
        self._settings = Settings(context, "mappings")
        self._shipped = orjson.dumps(shipped)

    def check(self, document: Any) -> Json:
        """The definition as it would be saved."""
        return _as_saved(document, self._context.partition)

    def save(self, document: Any, *along: Put) -> tuple[Json, bool]:
        """The saved definition, and whether it differs from the one before."""
        saved = self.check(document)
        self._context.documents.index([(_TARGETS, parse_kind(saved["resolvedTargetKind"]).family)])
        return saved, self._settings.save(saved["id"], saved, *along)

    def all(self) -> dict[str, Json]:
        return {**self._given(), **self._settings.all()}

    def get(self, id: str) -> Json:
        if definition := self.all().get(id):
            return definition
        raise NotFound(f"there is no mapping {id[:100]}")

    def delete(self, id: str) -> None:
        if not self._settings.delete(self.get(id)["id"]):
            raise Invalid("id", "a shipped mapping cannot be deleted", "save one with the same kinds to replace it")

    def compiled(self) -> MappingSet:
        """Compiled once for as long as the definitions stay the same."""
        return _compiled(orjson.dumps(self._settings.all()), self._shipped, self._context.partition)

    def target_families(self) -> set[str]:
        """Every family that a definition has made records of, even one deleted since."""
        shipped = self._given().values()
        return {
            *(parse_kind(each["resolvedTargetKind"]).family for each in shipped),
            *self._context.documents.browse(_TARGETS),
        }

    def _given(self) -> dict[str, Json]:
        return _compiled(b"{}", self._shipped, self._context.partition).documents


def _as_saved(document: Any, partition: str) -> Json:
    identity = compile_mapping(document, partition).identity
    return {**document, "id": identity.id, "resolvedTargetKind": str(identity.target)}


@lru_cache(maxsize=32)
def _compiled(saved: bytes, shipped: bytes, partition: str) -> MappingSet:
    given = (_as_saved(each, partition) for each in orjson.loads(shipped))
    return MappingSet({**{each["id"]: each for each in given}, **orjson.loads(saved)}, partition)

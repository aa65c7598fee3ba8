"""Stores source documents, and the names of the sources that have been loaded."""

from typing import Any

from onewell.core.errors import Invalid, NotFound
from onewell.core.json import Json
from onewell.core.validation import errors_at
from onewell.storage.context import Context
from onewell.storage.documents import Put
from onewell.storage.settings import Settings
from onewell.wells.layout import check_target
from onewell.wells.positions import find_crs
from onewell.wells.source_document import Source, Sources, source_key

_LOADED = "loaded-sources"


class SourceStore:
    def __init__(self, context: Context) -> None:
        self._settings = Settings(context, "sources")
        self._documents = context.documents
        self._partition = context.partition

    def current(self) -> Sources:
        return Sources(self._settings.all(), self._partition)

    def check(self, document: Any) -> Source:
        source = Source(document, self._partition)
        _ = source.zone
        with errors_at("crs"):
            find_crs(source.declared.crs)
        with errors_at("columns"):
            for target in source.declared.columns:
                check_target(target)
        if not source.legal["legaltags"]:
            raise Invalid("legal.legaltags", "must not be empty")
        return source

    def save(self, document: Json, job: Put) -> bool:
        """The job that applies it to the source's stored rows starts in the same write."""
        return self._settings.save(source_key(self.check(document).name), document, job)

    def claim(self, name: str, fingerprint: str, *, made: bool, only_ask: bool = False) -> None:
        """Note that the source is being loaded. Two unrelated files called wells.csv must not overwrite each other."""
        claim = Put(_LOADED, source_key(name), {"source": name, "fingerprint": fingerprint}, expect=0 if made else None)
        taken = not only_ask and self._documents.put(claim)
        if made and not taken and (held := self._documents.get(claim.name, claim.part)) and held.value != claim.value:
            hint = f"to update it add --source {name}, or else give this file another --source"
            raise Invalid("", f"the source {name!r}, named after the file, already holds other content", hint)

    def loaded(self) -> list[str]:
        return sorted(claim["source"] for _, (_, claim) in self._documents.parts(_LOADED))

    def get(self, name: str) -> Json:
        if document := self._settings.get(source_key(name)):
            return document
        raise NotFound(f"the source {name[:100]!r} has no source document")

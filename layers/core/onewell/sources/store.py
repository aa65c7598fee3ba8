"""Stores source documents."""

from typing import Any, cast

from onewell.core.errors import Invalid, NotFound
from onewell.core.json import Json
from onewell.core.validation import errors_at
from onewell.sources.aliases import AliasStore
from onewell.storage.context import Context
from onewell.storage.documents import Put
from onewell.storage.settings import Settings
from onewell.wells.layout import check_target
from onewell.wells.positions import find_crs
from onewell.wells.source_document import SavedSource, Source, Sources, merge_document, source_key


class SourceStore:
    def __init__(self, context: Context, aliases: AliasStore) -> None:
        self._settings = Settings(context, "sources")
        self._aliases, self._partition = aliases, context.partition

    def current(self) -> Sources:
        return Sources(self._settings.all(), self._partition, self._aliases.statuses())

    def check(self, document: Any) -> Source:
        """Validate the fields that a document sets, and those that it resets with null."""
        if isinstance(document, dict):
            fields = SavedSource.__optional_keys__
            document = {name: value for name, value in document.items() if value is not None or name not in fields}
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

    def merge(self, document: Json, job: Put) -> tuple[Json, Json] | None:
        """Merge a document into the stored one, starting `job` in the same write.

        Return the stored document before and after, or None if nothing changed.
        """
        read: list[Json] = []

        def change(stored: Json) -> Json:
            read.append(stored)
            merged = merge_document(stored, document)
            return stored if merged == merge_document(stored, {}) else merged

        changed = self._settings.update(source_key(self.check(document).name), change, job)
        return (read[-1], merge_document(read[-1], document)) if changed else None

    def get(self, name: str) -> SavedSource:
        if document := self._settings.get(source_key(name)):
            return cast("SavedSource", document)
        raise NotFound(f"the source {name[:100]!r} has no source document")

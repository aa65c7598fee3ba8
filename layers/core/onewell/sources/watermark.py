"""Stores how far a share has been read and safely stored."""

from datetime import datetime

from onewell.core.retry import attempts
from onewell.storage import keys
from onewell.storage.context import Context
from onewell.storage.documents import Put
from onewell.wells.source_document import source_key


class Watermark:
    def __init__(self, context: Context, share: str) -> None:
        self._documents, self._key = context.documents, (keys.WATERMARKS, source_key(share))

    def read(self) -> datetime | None:
        stored = self._documents.get(*self._key)
        return datetime.fromisoformat(stored.value["at"]) if stored and stored.value["at"] else None

    def advance(self, to: str, sources: set[str]) -> set[str]:
        """Raise the watermark to `to`, which is ISO text or empty. Return every source that the share has had."""
        for _ in attempts("moving the watermark"):
            revision, stored = self._documents.get(*self._key) or (0, {"at": "", "sources": []})
            moved = {"at": max(stored["at"], to), "sources": sorted(sources | set(stored["sources"]))}
            if self._documents.put(Put(*self._key, moved, revision)):
                break
        return set(moved["sources"])

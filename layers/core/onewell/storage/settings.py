"""Configuration documents of one type, such as mappings, with their earlier versions."""

from collections.abc import Callable

from onewell.core.json import Json, canonical_json
from onewell.storage import keys
from onewell.storage.context import Context
from onewell.storage.documents import Put


class Settings:
    def __init__(self, context: Context, subject: str) -> None:
        self._documents = context.documents
        self._subject = subject
        self._name = keys.SETTINGS + subject

    def all(self) -> dict[str, Json]:
        return {key: value for key, (_, value) in self._documents.parts(self._name) if value}

    def get(self, key: str) -> Json | None:
        stored = self._documents.get(self._name, key)
        return (stored and stored.value) or None

    def save(self, key: str, document: Json, *other_puts: Put) -> bool:
        """Store the document, with `other_puts` in the same write. False if it was there already."""
        return self.update(key, lambda _: document, *other_puts)

    def update(self, key: str, change: Callable[[Json], Json], *other_puts: Put) -> bool:
        """Store what `change` makes of the document, calling it again if another writer gets in between."""

        def plan() -> list[Put]:
            revision, earlier = self._documents.get(self._name, key) or (0, {})
            if canonical_json(earlier) == canonical_json(document := change(earlier)):
                return []
            puts = [Put(self._name, key, document, revision), *other_puts]
            if earlier:
                puts.append(Put(self._name + keys.EARLIER_SETTINGS, f"{key}|{revision:08}", earlier))
            return puts

        return self._documents.transact(f"saving {self._subject}", plan)

    def delete(self, key: str) -> bool:
        """Delete a document, keeping it as an earlier version. False if there was none."""
        # An empty document keeps the revision counting, so that no earlier version is overwritten.
        return self.save(key, {})

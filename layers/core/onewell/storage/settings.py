"""Configuration documents of one type, such as mappings, with their earlier versions."""

from onewell.core.json import Json, canonical_json
from onewell.core.retry import attempts
from onewell.storage.context import Context
from onewell.storage.documents import Put


class Settings:
    def __init__(self, context: Context, subject: str) -> None:
        self._documents = context.documents
        self._subject = subject
        self._name = f"settings|{subject}"

    def all(self) -> dict[str, Json]:
        return {key: value for key, (_, value) in self._documents.parts(self._name) if value}

    def get(self, key: str) -> Json | None:
        stored = self._documents.get(self._name, key)
        return (stored and stored.value) or None

    def save(self, key: str, document: Json, *along: Put) -> bool:
        """Store the document, with `along` in the same write. False if it was there already."""
        for _ in attempts(f"saving {self._subject}"):
            revision, earlier = self._documents.get(self._name, key) or (0, {})
            if canonical_json(earlier) == canonical_json(document):
                return False
            puts = [Put(self._name, key, document, revision), *along]
            if earlier:
                puts.append(Put(f"{self._name}|earlier", f"{key}|{revision:08}", earlier))
            if self._documents.put(*puts):
                break
        return True

    def delete(self, key: str) -> bool:
        # An empty document keeps the revision counting, so that no earlier version is overwritten.
        return self.save(key, {})

"""A record's head: its latest version, with the state that clients do not see."""

from typing import Any, NamedTuple

from onewell.core.errors import UnknownFormat
from onewell.osdu.types import Record
from onewell.records.metadata import MasterMetadata, Metadata, decode_metadata, encode_metadata


class Head(NamedTuple):
    revision: int
    """Rises with every write, even one that makes no version."""
    record: Record
    deleted: bool
    metadata: Metadata
    kind_changed: bool = False
    purged: int = 0
    """Every version up to this one has been purged."""

    @property
    def is_purged(self) -> bool:
        return self.purged == self.record["version"]

    @property
    def writer(self) -> str | None:
        """The stage that makes this record. Clients cannot overwrite a record that has one."""
        return self.metadata.writer if self.metadata else None

    @property
    def has_own_words(self) -> bool:
        """Whether the word index holds this record, rather than only its contributors."""
        return not isinstance(self.metadata, MasterMetadata) or self.metadata.has_own_words

    @property
    def master(self) -> MasterMetadata:
        """The metadata of a record that is known to be a golden one."""
        if not isinstance(self.metadata, MasterMetadata):
            raise UnknownFormat("a golden record is damaged; run onewell verify")
        return self.metadata


def encode_head(head: Head) -> list[Any]:
    """Build a head's stored form. Its revision is kept by the store."""
    return [head.record, head.deleted, encode_metadata(head.metadata), head.kind_changed, head.purged]


def decode_head(revision: int, stored: list[Any]) -> Head:
    """Read a head from its stored form."""
    record, deleted, metadata, kind_changed, purged = stored
    return Head(
        revision=revision,
        record=record,
        deleted=deleted,
        metadata=decode_metadata(metadata),
        kind_changed=kind_changed,
        purged=purged,
    )

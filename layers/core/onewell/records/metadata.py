"""The private metadata that the product keeps with a record that it makes. Clients never see it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, TypedDict

from onewell.core.json import Json


@dataclass(frozen=True, slots=True)
class RowMetadata:
    """The metadata of a well row's raw record."""

    writer: ClassVar[str] = "load"
    updated_at: int
    """`__UPDATED_AT`, in epoch microseconds."""
    content_hash: str
    loaded_at: int = 0
    """When its well list was loaded, in epoch microseconds. 0 if that is not known."""


@dataclass(frozen=True, slots=True)
class WksMetadata:
    """The metadata of a WKS record that a mapping made."""

    writer: ClassVar[str] = "transformation"


@dataclass(frozen=True, slots=True)
class MasterMetadata:
    """The metadata of a golden record: all that it is built from. While this stays the same, so does the record."""

    writer: ClassVar[str] = "mastering"
    namespace: str
    founded: int
    """In epoch microseconds."""
    merge_stamp: str
    members: Mapping[str, Sequence[int]]
    """By contributor, the revisions of its record and of its decisions."""
    has_own_words: bool
    """False if its names are all its contributors', so that the word index finds it through them."""
    successor: str | None = None
    """Once it is retired, the golden record that took most of its contributors."""


class Grant(TypedDict):
    """A source's ACL and legal tags."""

    viewers: list[str]
    owners: list[str]
    legaltags: list[str]
    otherRelevantDataCountries: list[str]
    status: str


@dataclass(frozen=True, slots=True)
class EntityMetadata:
    """The metadata of an operator, field or place that well rows name. Clients may overwrite such a record."""

    writer: ClassVar[None] = None
    named_by: Mapping[str, Grant]
    """By source."""


@dataclass(frozen=True, slots=True)
class SenderRights:
    """The metadata of a client's raw record: the sources that its sender owned, in whose names it may be mapped."""

    writer: ClassVar[None] = None
    owns_by_default: bool
    """Whether the sender owned the sources that have no ACL of their own."""
    exceptions: frozenset[str]
    """The sources for which the opposite held, by their folded names."""

    def owns(self, source: str) -> bool:
        return self.owns_by_default != (source.strip().casefold() in self.exceptions)


type Metadata = RowMetadata | WksMetadata | MasterMetadata | EntityMetadata | SenderRights | None
"""None for a client's record that needs no `SenderRights`: it is not raw, or its sender owned every source."""

MAPPED = WksMetadata()


def encode_metadata(metadata: Metadata) -> Json:
    """Build the stored form of a record's metadata."""
    match metadata:
        case WksMetadata():
            return {"writer": "transformation"}
        case RowMetadata():
            loaded = {"loaded": metadata.loaded_at} if metadata.loaded_at else {}
            return {"writer": "load", "at": metadata.updated_at, "content": metadata.content_hash, **loaded}
        case MasterMetadata():
            return {
                "writer": "mastering",
                **({} if metadata.has_own_words else {"wordsOfParents": True}),
                "realm": metadata.namespace,
                "founded": metadata.founded,
                "rules": metadata.merge_stamp,
                "members": metadata.members,
                **({"successor": metadata.successor} if metadata.successor else {}),
            }
        case EntityMetadata():
            return {"namedBy": metadata.named_by}
        case SenderRights():
            return {"sender": {"default": metadata.owns_by_default, "except": sorted(metadata.exceptions)}}
        case None:
            return {}


def decode_metadata(stored: Json) -> Metadata:
    """Read a record's metadata from its stored form."""
    match stored.get("writer"):
        case "transformation":
            return MAPPED
        case "load":
            return RowMetadata(
                updated_at=stored["at"], content_hash=stored["content"], loaded_at=stored.get("loaded", 0)
            )
        case "mastering":
            return MasterMetadata(
                namespace=stored["realm"],
                founded=stored["founded"],
                merge_stamp=stored["rules"],
                members=stored["members"],
                has_own_words="wordsOfParents" not in stored,
                successor=stored.get("successor"),
            )
    if sender := stored.get("sender"):
        return SenderRights(sender["default"], frozenset(sender["except"]))
    return EntityMetadata(stored["namedBy"]) if "namedBy" in stored else None

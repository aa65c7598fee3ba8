"""The shape of an OSDU record. Only `data` and `meta` are free-form."""

from typing import NotRequired, TypedDict

from onewell.core.json import Json


class Acl(TypedDict):
    viewers: list[str]
    owners: list[str]


class Legal(TypedDict):
    legaltags: list[str]
    otherRelevantDataCountries: list[str]
    status: str


class Ancestry(TypedDict):
    parents: list[str]
    """Each is an id, a `:` and a version."""


class RecordContent(TypedDict):
    """The fields that a record's writer sets."""

    id: str
    kind: str
    acl: Acl
    legal: Legal
    data: Json
    ancestry: NotRequired[Ancestry]
    meta: NotRequired[list[Json]]
    tags: NotRequired[dict[str, str]]


class VersionedContent(RecordContent):
    """A record's content with its version, which is enough to make other records from it."""

    version: int


class Record(VersionedContent):
    """A stored version of a record."""

    createUser: str
    createTime: str
    modifyUser: NotRequired[str]
    modifyTime: NotRequired[str]

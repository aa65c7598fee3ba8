"""The shape of a mapping definition, its identity, and the ids of the records that it makes."""

import hashlib
from collections.abc import Iterable
from typing import Any, NamedTuple, TypedDict

from pydantic import Field

from onewell.core.errors import Invalid
from onewell.core.json import Json
from onewell.core.validation import Model, errors_at
from onewell.osdu.conditions import Conditional
from onewell.osdu.kinds import Kind, parse_pattern

MAX_OPERATIONS = 2000

_OSDU_VERSIONS = {
    "master-data--Well": [(1, 0, 0), (1, 1, 0), (1, 2, 0), (1, 3, 0), (1, 4, 0)],
    "master-data--Wellbore": [(1, 0, 0), (1, 1, 1), (1, 2, 0), (1, 3, 0), (1, 4, 0), (1, 5, 1)],
    "master-data--Field": [(1, 0, 0), (1, 1, 0)],
    "master-data--Basin": [(1, 0, 0), (1, 1, 0), (1, 2, 0)],
    "master-data--Organisation": [(1, 0, 0), (1, 1, 0), (1, 2, 0)],
}


class OperationSpec(Conditional):
    type: str
    target_property: str
    source_property: Any = None
    source_properties: list[Any] | None = Field(None, min_length=1, max_length=100)
    related_entity_type: str | None = None
    distinct: bool = False
    delimiter: str = ""
    require_all: bool = False
    index: int | None = None
    reference_kind: str | None = None
    lookup_properties: list[str] | None = Field(None, min_length=1)
    default: Any = None
    hint: str = Field("", max_length=500)


class EntrySpec(Model):
    identifier: str
    operations: list[OperationSpec] = Field(min_length=1)


class Definition(Model):
    source_schema_kind: str
    target_schema_kind: str
    mappings: list[EntrySpec] = Field(min_length=1)
    id: Any = None
    resolved_target_kind: Any = None


class MappingEntry(TypedDict):
    """A named group of operations, as its author wrote them."""

    identifier: str
    operations: list[Json]


class SavedMapping(TypedDict):
    """A mapping definition as it is stored, with its id and the kind that it makes."""

    sourceSchemaKind: str
    targetSchemaKind: str
    mappings: list[MappingEntry]
    id: str
    resolvedTargetKind: str


class Identity(NamedTuple):
    """A definition's id, the kind pattern that it reads and the kind that it makes."""

    id: str
    source: Kind
    target: Kind


def identify(definition: Definition) -> Identity:
    """Validate a definition's kinds and size, and derive its identity."""
    with errors_at("sourceSchemaKind"):
        source = parse_pattern(definition.source_schema_kind)
        if not source.is_raw:
            raise Invalid("", f"a {source.source} kind is not raw, and is never transformed")
    with errors_at("targetSchemaKind"):
        target = parse_pattern(definition.target_schema_kind)
        if target.source != "wks":
            raise Invalid("", "the second part must be 'wks'", "for example osdu:wks:master-data--Well:1.*.*")
    if sum(len(entry.operations) for entry in definition.mappings) > MAX_OPERATIONS:
        raise Invalid("mappings", f"a definition has at most {MAX_OPERATIONS:,} operations")
    return Identity(_hash(definition.source_schema_kind, definition.target_schema_kind), source, resolve(target))


def resolve(target: Kind) -> Kind:
    """Give a kind pattern the highest known OSDU schema version that fits, or else the lowest version that does."""
    known = _OSDU_VERSIONS.get(target.entity, []) if target.authority == "osdu" else []
    lowest = (*target.version, *(1, 0, 0)[len(target.version) :])
    fitting = [version for version in known if target.fits(target._replace(version=version))]
    return target._replace(version=max(fitting, default=lowest))


def choose_for_kind(identities: Iterable[Identity], kind: Kind) -> list[Identity]:
    """Choose the definitions that run on a raw kind: the best one for each target family."""
    best: dict[str, Identity] = {}
    by_id = sorted(identity for identity in identities if identity.source.fits(kind))
    for identity in sorted(by_id, key=lambda each: (len(each.source.version), each.target.version), reverse=True):
        best.setdefault(identity.target.family, identity)
    return [best[family] for family in sorted(best)]


def wks_id(partition: str, raw_id: str, family: str) -> str:
    """Derive the id of the WKS record that a raw record gives in a target family."""
    return f"{partition}:{family.split(':')[2]}:{_hash(raw_id, family)}"


def _hash(first: str, second: str) -> str:
    return hashlib.sha256(f"{first}|{second}".encode()).hexdigest()[:32]

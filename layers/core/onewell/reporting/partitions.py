"""Checks the partition and the entity that a reader names, so that a slip is an error and not an empty answer."""

from collections.abc import Iterable
from typing import TypedDict

from onewell.core.errors import Invalid, NotFound
from onewell.core.validation import suggest
from onewell.osdu.acl import DEFAULT_PARTITION
from onewell.osdu.kinds import parse_kind
from onewell.records.kind_index import KindIndex
from onewell.storage import keys
from onewell.storage.context import Context
from onewell.storage.documents import Documents

_USUAL_ENTITIES = ("Well", "Wellbore", "Field", "Basin", "Organisation")
_PREFIX = "master-data--"
_INDEXES_OF_DATA = (keys.KINDS, keys.LOADS, *keys.DEFINITION_IDS.values())


class PartitionSummary(TypedDict):
    """What a partition holds."""

    name: str
    hasData: bool
    """Whether it has had a record, a load, a feed or a dataset."""
    alternatives: list[str]
    """If it has no data, the caller's partitions that have."""
    entities: list[str]
    """The usual entities, and any others that have had golden records."""


def describe_partition(context: Context, partitions: Iterable[str]) -> PartitionSummary:
    """Describe the context's partition to a caller who may read `partitions`."""
    has_data = _has_data(context.documents)
    return {
        "name": context.partition,
        "hasData": has_data,
        "alternatives": []
        if has_data
        else [each for each in partitions if _has_data(Documents(context.backend, each))],
        "entities": golden_entities(KindIndex(context.documents)),
    }


def check_partition(summary: PartitionSummary, *, even_default: bool) -> None:
    """Raise `NotFound`, with the near miss, if a partition has no data.

    The default partition cannot be a misspelling. `even_default` refuses it too, if there is data in another.
    """
    name, alternatives = summary["name"], summary["alternatives"]
    if not summary["hasData"] and (name != DEFAULT_PARTITION or (even_default and alternatives)):
        hint = suggest(name, alternatives or [DEFAULT_PARTITION]) or "check its name"
        raise NotFound(f"there is no data in the partition {name!r}; {hint}")


def golden_entities(kind_index: KindIndex) -> list[str]:
    """List the usual entities, and any others that have had golden records."""
    kinds = (kind for kind in map(parse_kind, kind_index.kinds()) if kind.is_golden)
    return sorted({*_USUAL_ENTITIES, *(kind.entity.removeprefix(_PREFIX) for kind in kinds)})


def entity_named(name: str, entities: list[str]) -> str:
    """Find an entity by its name in any case, or raise `Invalid` with the nearest one."""
    for entity in entities:
        if entity.lower() == name.lower().removeprefix(_PREFIX):
            return entity
    raise Invalid("entity", f"there are no golden records of {name[:100]!r}", suggest(name, entities))


def _has_data(documents: Documents) -> bool:
    return any(documents.lookup(name, [""], 1) for name in _INDEXES_OF_DATA)

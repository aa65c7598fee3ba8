"""Tries a mapping definition on a record, and stores nothing."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NotRequired, TypedDict

from pydantic import Field

from onewell.core.json import Json
from onewell.core.paths import Path, format_path
from onewell.core.validation import Model, errors_at
from onewell.mapping.definition import resolve
from onewell.mapping.mapping_set import MappingSet
from onewell.osdu.kinds import parse_kind
from onewell.osdu.records import parse_trial_record
from onewell.osdu.types import RecordContent, VersionedContent
from onewell.records.repository import Repository
from onewell.transformation.library import MappingLibrary
from onewell.transformation.resolver import StoredResolver
from onewell.transformation.schema_check import MAX_LISTED, SchemaViolation, schema_errors
from onewell.transformation.transformer import wks_record


class Trial(Model):
    definition: Json
    record: Json
    json_schema: Json | None = None
    referenced_schemas: list[Json] = Field(default_factory=list)


class MappingTrialResult(TypedDict):
    """What a mapping definition makes of a record."""

    record: RecordContent
    warnings: list[str]
    clipped: list[str]
    """The paths in the raw data that no operation reads."""
    schemaErrors: NotRequired[list[SchemaViolation]]


def try_mapping(records: Repository, library: MappingLibrary, partition: str, trial: Trial) -> MappingTrialResult:
    """Apply a definition to a record as if it were saved, and check the result against a schema if one is given."""
    with errors_at("definition"):
        definition = library.check(trial.definition)
    mappings = MappingSet({**library.all(), definition["id"]: definition}, partition)
    mapping = mappings.compiled[definition["id"]]
    with errors_at("record"):
        raw: VersionedContent = {
            **parse_trial_record({"kind": str(resolve(mapping.identity.source)), **trial.record}, partition),
            "version": 1,
        }
    resolver = StoredResolver(records, mappings, partition)
    resolver.subject = raw
    resolver.fetch(resolver.possible_ids(mapping.references(raw)))
    mapped = mapping.apply(raw, resolver)

    warnings = list(mapped.warnings)
    if not mapping.identity.source.fits(parse_kind(raw["kind"])):
        warnings.append(f"the definition is for {mapping.identity.source}, so it would not run on {raw['kind']}")
    if not mapped.data:
        warnings.append("the result has no data, so the transformation would fail")
    elif mapping.identity.target.is_mastered and "Source" not in mapped.data:
        warnings.append("the result has no data.Source, which mastering needs")
    record = wks_record(raw, mapping.identity.target, mapped, partition)
    read = mapping.paths_read(raw)
    ancestors = {path[:length] for path in read for length in range(len(path))}
    answer: MappingTrialResult = {
        "record": record,
        "warnings": warnings,
        "clipped": list(islice(_unread_paths(raw["data"], ("data",), read, ancestors | {("data",)}), MAX_LISTED)),
    }
    if trial.json_schema is not None:
        answer["schemaErrors"] = schema_errors(record, trial.json_schema, trial.referenced_schemas)
    return answer


def _unread_paths(node: Any, path: Path, read: set[Path], ancestors: set[Path]) -> Iterator[str]:
    """Yield the largest parts of the raw data that no operation reads."""
    if path in read:
        return
    if path not in ancestors:
        yield format_path(path)
        return
    for step, child in node.items() if type(node) is dict else enumerate(node):
        yield from _unread_paths(child, (*path, step), read, ancestors)

"""Tries a definition on a record, and stores nothing."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from pydantic import Field

from onewell.core.json import Json
from onewell.core.paths import Path, format_path
from onewell.core.validation import Model, errors_at
from onewell.mapping.definition import resolve
from onewell.mapping.mapping_set import MappingSet
from onewell.osdu.kinds import parse_kind
from onewell.osdu.records import parse_trial_record
from onewell.records.repository import Repository
from onewell.transformation.library import MappingLibrary
from onewell.transformation.resolver import StoredResolver
from onewell.transformation.schema_check import MOST_LISTED, schema_errors
from onewell.transformation.transformer import wks_record


class Trial(Model):
    definition: Json
    record: Json
    json_schema: Json | None = None
    referenced_schemas: list[Json] = Field(default_factory=list)


def try_mapping(records: Repository, library: MappingLibrary, partition: str, trial: Trial) -> Json:
    with errors_at("definition"):
        definition = library.check(trial.definition)
    mappings = MappingSet({**library.all(), definition["id"]: definition}, partition)
    mapping = mappings.compiled[definition["id"]]
    with errors_at("record"):
        raw = {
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
    taken = mapping.taken(raw)
    touched = {path[:length] for path in taken for length in range(len(path))}
    answer: Json = {
        "record": record,
        "warnings": warnings,
        "clipped": list(islice(_clipped(raw["data"], ("data",), taken, touched | {("data",)}), MOST_LISTED)),
    }
    if trial.json_schema is not None:
        answer["schemaErrors"] = schema_errors(record, trial.json_schema, trial.referenced_schemas)
    return answer


def _clipped(node: Any, path: Path, taken: set[Path], touched: set[Path]) -> Iterator[str]:
    """The largest parts of the raw data that no operation reads."""
    if path in taken:
        return
    if path not in touched:
        yield format_path(path)
        return
    for step, child in node.items() if type(node) is dict else enumerate(node):
        yield from _clipped(child, (*path, step), taken, touched)

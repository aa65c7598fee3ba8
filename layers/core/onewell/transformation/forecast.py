"""Says what the saved mappings would make of a record that has not been stored yet."""

from contextlib import suppress

from onewell.core.json import Json
from onewell.mapping.mapping_set import MappingSet
from onewell.osdu.kinds import parse_kind, parse_pattern
from onewell.osdu.types import RecordContent
from onewell.transformation.resolver import StoredResolver


class MappingForecast:
    def __init__(self, mappings: MappingSet, resolver: StoredResolver) -> None:
        self._mappings, self._resolver = mappings, resolver
        entries = (entry for definition in mappings.documents.values() for entry in definition["mappings"])
        kinds = {operation.get("referenceKind") for entry in entries for operation in entry["operations"]}
        self._looked_up = [parse_pattern(kind) for kind in kinds if kind]

    def results(self, raw: RecordContent) -> list[Json]:
        """List the `data` of the WKS records that a raw record would give, without resolving its links."""
        self._resolver.subject, found = raw, []
        for _, mapping in self._mappings.for_kind(raw["kind"]):
            with suppress(Exception):  # The transformer reports a mapping that fails, and checks the sender again.
                found.append(mapping.apply(raw, self._resolver).data)
        return found

    def is_looked_up(self, kind: str) -> bool:
        """Tell whether a mapping looks up codes among the records of a kind."""
        return any(pattern.fits(parse_kind(kind)) for pattern in self._looked_up)

"""A partition's compiled mapping definitions, and which of them run on a kind."""

from onewell.mapping.definition import SavedMapping, choose_for_kind
from onewell.mapping.engine import Mapping, compile_mapping
from onewell.osdu.kinds import Kind, parse_kind


class MappingSet:
    """A snapshot of a partition's definitions, by id, both as saved and compiled."""

    def __init__(self, documents: dict[str, SavedMapping], partition: str) -> None:
        self.documents = documents
        self.compiled = {id: compile_mapping(document, partition) for id, document in documents.items()}
        # The target was resolved when the definition was saved, and stays until it is saved again.
        self._identities = [
            self.compiled[id].identity._replace(target=parse_kind(document["resolvedTargetKind"]))
            for id, document in documents.items()
        ]
        self._by_kind: dict[str, list[tuple[Kind, Mapping]]] = {}

    def for_kind(self, kind: str) -> list[tuple[Kind, Mapping]]:
        """List the definitions that run on a raw kind, each after the kind that it makes."""
        if kind not in self._by_kind:
            chosen = choose_for_kind(self._identities, parse_kind(kind))
            self._by_kind[kind] = [(identity.target, self.compiled[identity.id]) for identity in chosen]
        return self._by_kind[kind]

"""The functions that compiled mappings call while they run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import orjson

from onewell.core.errors import Invalid
from onewell.core.json import canonical_json, is_container, is_empty
from onewell.core.paths import Path
from onewell.osdu.kinds import Kind

type Positions = tuple[int, ...]


class Resolver(Protocol):
    """Answers what a mapping asks about other records."""

    def related(self, reference: str, entity: str | None) -> str | None:
        """Return the id of the WKS record for a reference, or None while it is pending. May raise `Invalid`."""

    def look_up(self, kind: Kind, properties: tuple[Path, ...], text: str) -> Sequence[str]:
        """List the ids of the records that have the text, at the first property where any has it."""


@dataclass(slots=True)
class Run:
    """The state of one mapping being applied to one record."""

    resolver: Resolver
    warnings: list[str]

    def skip(self, label: str, why: str) -> None:
        """Warn that an operation passed over a value."""
        self.warnings.append(f"{label}: {why}")


def resolve_reference(reference: str, entity: str | None, label: str, run: Run) -> str | None:
    """Return the id of a reference's WKS record, or warn and return None."""
    try:
        id = run.resolver.related(reference, entity)
    except Invalid:
        run.skip(label, f"{reference[:100]!r} cannot be a record id in this partition")
        return None
    if id is None:
        run.skip(label, f"the link to {reference} is pending")
    return id


def relate(entity: str | None, label: str, value: Any, run: Run) -> str | None:
    """Run RELATIONSHIP on a value. A reference that cannot be resolved is kept as it is."""
    if is_empty(value):
        return None
    if not isinstance(value, str):
        run.skip(label, "the source is not a string")
        return None
    id = resolve_reference(value, entity, label, run)
    return f"{id}:" if id else value


def look_up(kind: Kind, properties: tuple[Path, ...], default: Any, label: str, hint: str, value: Any, run: Run) -> Any:
    """Run REFERENCE_LOOKUP on a value. Unless exactly one record matches, warn and return the default."""
    if is_empty(value):
        return None
    ids = run.resolver.look_up(kind, properties, text := as_text(value))
    if len(ids) == 1:
        return f"{ids[0]}:"
    run.skip(label, f"{text[:100]!r} matches {len(ids) or 'no'} {kind.entity} records{hint and f'; {hint}'}")
    return default


def as_text(value: Any) -> str:
    return value if type(value) is str else orjson.dumps(value).decode()


def non_string_text(value: Any, label: str, run: Run) -> str:
    """Turn a CONCATENATE part that is not a string into text. An object or array gives a warning and no text."""
    if is_container(value):
        run.skip(label, "a part is an object or array")
        return ""
    return as_text(value)


def texts_by_position(parts: Sequence[dict[Positions, list[str]]]) -> Iterator[tuple[Positions, list[list[str]]]]:
    """Yield each position with its texts, part by part. A part without `[]` repeats at every position."""
    for at in sorted({at for part in parts for at in part if at}):
        yield at, [part.get(at) or part.get((), []) for part in parts]


def distinct(found: list[tuple[Any, Any]]) -> list[tuple[Any, Any]]:
    """Keep the first of each value, among pairs of a value and its origin."""
    first: dict[Any, tuple[Any, Any]] = {}
    for each in found:
        first.setdefault(each[0] if type(each[0]) is str else canonical_json(each[0]), each)
    return list(first.values())

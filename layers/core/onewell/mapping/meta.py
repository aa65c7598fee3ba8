"""Follows each value that a raw `meta` item names to where the operations put it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from onewell.core.json import Json
from onewell.core.paths import EACH, Marker, Path, finder, value_at, with_indexes
from onewell.mapping.writers import TracedWrite, path_without_gaps


def find_destinations(writes: Sequence[TracedWrite], gapped_data: Json | None, name: Path) -> Iterator[Path]:
    """Yield the paths in the output that hold the value at the raw path `name`.

    `gapped_data` is the output, if it has array positions that are yet to be closed up.
    """
    for number, written in enumerate(writes):
        origin = written[0]
        if not origin or not _may_overlap(name, origin[0]):
            continue
        at = _destination(name, with_indexes(*origin), written)
        if at and not any(_overwrites(later, at) for later in writes[number + 1 :] if later[1][1] == at[1]):
            closed = path_without_gaps(at, gapped_data) if gapped_data else at
            yield _generalise(closed, name, origin[0], written[2].path)


@lru_cache(maxsize=8192)
def _may_overlap(name: Path, source: Path) -> bool:
    return all(
        ours == theirs or (type(ours) is not str and type(theirs) is not str)
        for ours, theirs in zip(name, source, strict=False)
    )


def _destination(name: Path, source: Path, written: TracedWrite) -> Path | None:
    _, at, target, value = written
    if not all(ours == theirs or isinstance(ours, Marker) for ours, theirs in zip(name, source, strict=False)):
        return None
    if len(name) >= len(source):
        inside = name[len(source) :]
        return at + inside if not inside or finder(inside)(value) else None
    # The name is that of an array, whose elements were copied one by one.
    levels = len(source) - len(name)
    if not all(type(step) is int for step in source[len(name) :]):
        return None
    return at[:-levels] if target.path[-levels:] == (EACH,) * levels else at


def _overwrites(later: TracedWrite, at: Path) -> bool:
    _, later_at, target, value = later
    if later_at != at[: len(later_at)]:
        return False
    merged = target.merges and type(value) is dict
    return not merged or type(value_at(value, at[len(later_at) :])) not in (type(None), dict)


def _generalise(at: Path, name: Path, source: Path, target: Path) -> Path:
    """Put a name's `[]` back into its destination, wherever the operation copied element by element."""
    if EACH not in name:
        return at
    ours = (depth for depth, step in enumerate(source) if step is EACH)
    theirs = (depth for depth, step in enumerate(target) if step is EACH)
    kept = {there for here, there in zip(ours, theirs, strict=False) if name[here : here + 1] == (EACH,)}
    return tuple(EACH if depth in kept else step for depth, step in enumerate(at))

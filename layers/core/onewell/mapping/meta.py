"""Follows each value that a raw `meta` item names to where the operations put it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from onewell.core.json import Json
from onewell.core.paths import EACH, Marker, Path, finder, value_at, with_indexes
from onewell.mapping.writers import Written, once_closed


def destinations(writes: Sequence[Written], gapped_data: Json | None, name: Path) -> Iterator[Path]:
    """`gapped_data` is the output, if it has array positions that are yet to be closed up."""
    for number, written in enumerate(writes):
        origin = written[0]
        if not origin or not _may_overlap(name, origin[0]):
            continue
        at = _destination(name, with_indexes(*origin), written)
        if at and not any(_overwrites(later, at) for later in writes[number + 1 :] if later[1][1] == at[1]):
            closed = once_closed(at, gapped_data) if gapped_data else at
            yield _generalised(closed, name, origin[0], written[2].path)


@lru_cache(maxsize=8192)
def _may_overlap(name: Path, source: Path) -> bool:
    return all(
        ours == theirs or (type(ours) is not str and type(theirs) is not str)
        for ours, theirs in zip(name, source, strict=False)
    )


def _destination(name: Path, source: Path, written: Written) -> Path | None:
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


def _overwrites(later: Written, at: Path) -> bool:
    _, place, target, value = later
    if place != at[: len(place)]:
        return False
    merged = target.merges and type(value) is dict
    return not merged or type(value_at(value, at[len(place) :])) not in (type(None), dict)


def _generalised(at: Path, name: Path, source: Path, target: Path) -> Path:
    """A name with `[]` keeps it where the operation copied element by element."""
    if EACH not in name:
        return at
    ours = (depth for depth, step in enumerate(source) if step is EACH)
    theirs = (depth for depth, step in enumerate(target) if step is EACH)
    kept = {there for here, there in zip(ours, theirs, strict=False) if name[here : here + 1] == (EACH,)}
    return tuple(EACH if depth in kept else step for depth, step in enumerate(at))

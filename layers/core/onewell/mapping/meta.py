"""Follows each value that a raw `meta` item names to where the operations put it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from onewell.mapping.output import Output, Written
from onewell.records.paths import EACH, Marker, Path, finder, value_at, with_indexes


def destinations(name: Path, writes: Sequence[Written], output: Output) -> Iterator[Path]:
    for number, written in enumerate(writes):
        if not written.origin or not _may_overlap(name, written.origin[0]):
            continue
        at = _destination(name, with_indexes(*written.origin), written)
        if at and not any(_overwrites(later, at) for later in writes[number + 1 :]):
            yield _generalised(output.once_closed(at), name, written.origin[0], written.target.path)


@lru_cache(maxsize=8192)
def _may_overlap(name: Path, source: Path) -> bool:
    return all(
        ours == theirs or (type(ours) is not str and type(theirs) is not str)
        for ours, theirs in zip(name, source, strict=False)
    )


def _destination(name: Path, source: Path, written: Written) -> Path | None:
    if not all(ours == theirs or isinstance(ours, Marker) for ours, theirs in zip(name, source, strict=False)):
        return None
    if len(name) >= len(source):
        inside = name[len(source) :]
        return written.at + inside if not inside or finder(inside)(written.value) else None
    # The name is that of an array, whose elements were copied one by one.
    levels = len(source) - len(name)
    if not all(type(step) is int for step in source[len(name) :]):
        return None
    return written.at[:-levels] if written.target.path[-levels:] == (EACH,) * levels else written.at


def _overwrites(later: Written, at: Path) -> bool:
    if later.at != at[: len(later.at)]:
        return False
    merged = later.target.merges and type(later.value) is dict
    return not merged or type(value_at(later.value, at[len(later.at) :])) not in (type(None), dict)


def _generalised(at: Path, name: Path, source: Path, target: Path) -> Path:
    """A name with `[]` keeps it where the operation copied element by element."""
    if EACH not in name:
        return at
    ours = (depth for depth, step in enumerate(source) if step is EACH)
    theirs = (depth for depth, step in enumerate(target) if step is EACH)
    kept = {there for here, there in zip(ours, theirs, strict=False) if name[here : here + 1] == (EACH,)}
    return tuple(EACH if depth in kept else step for depth, step in enumerate(at))

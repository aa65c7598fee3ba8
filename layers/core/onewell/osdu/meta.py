"""Reads and rewrites a record's `meta` block, whose items attach a unit, CRS or date format to paths under `data`."""

from collections.abc import Callable, Iterable

from onewell.core.errors import Invalid
from onewell.core.json import Json
from onewell.core.paths import Path, format_path, parse_path


def renamed(meta: Iterable[Json], destinations: Callable[[Path], Iterable[Path]]) -> list[Json]:
    """Replace each item's property names by wherever their values went. Paths run from the record's root.

    An item is dropped once none of its values is left. One that never named a value stays.
    """
    kept = []
    for item in meta:
        if type(names := item.get("propertyNames")) is not list:
            kept.append(item)
            continue
        moved = [format_path(path[1:]) for name in _parse_names(names) for path in destinations(name)]
        if moved:
            kept.append({**item, "propertyNames": list(dict.fromkeys(moved))})
    return kept


def named_paths(meta: Iterable[Json]) -> list[Path]:
    """List the paths that the items name, from the record's root."""
    return [path for item in meta if type(names := item.get("propertyNames")) is list for path in _parse_names(names)]


def _parse_names(names: list[object]) -> Iterable[Path]:
    for name in names:
        if isinstance(name, str):
            try:
                yield ("data", *parse_path(name))
            except Invalid:
                continue  # It names no value, so there is none to follow.

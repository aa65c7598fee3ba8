"""Narrows a record to some of its paths."""

from collections.abc import Iterable, Mapping
from typing import Any

from onewell.core.json import Json


def keep_only(record: Mapping[str, Any], paths: Iterable[str]) -> Json:
    """Return the parts of a record that lie on some dotted paths. An array on the way is narrowed by element."""
    kept: Json = _project(record, [tuple(path.split(".")) for path in paths]) or {}
    return kept


def _project(node: Any, paths: list[tuple[str, ...]]) -> Any:
    if () in paths:
        return node
    if type(node) is list:
        return [each for element in node if (each := _project(element, paths)) is not None] or None
    if type(node) is not dict:
        return None
    inside = {
        name: [path[1:] for path in paths if path[0] == name] for name in node.keys() & {path[0] for path in paths}
    }
    return {
        name: each for name in node if name in inside and (each := _project(node[name], inside[name])) is not None
    } or None

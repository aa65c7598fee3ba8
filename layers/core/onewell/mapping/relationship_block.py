"""`data.relationships`, which is carried over and resolved without any operation."""

from collections.abc import Sequence
from typing import Any

from onewell.mapping.operations import Operation, Run, related_id
from onewell.mapping.output import Target
from onewell.mapping.reading import Value
from onewell.records.paths import Path, getter
from onewell.values import Json

BLOCK: Path = ("data", "relationships")

_block = getter(BLOCK)


def block_operation() -> Operation:
    return Operation("RELATIONSHIP", "relationships", Target(BLOCK), _produce, [BLOCK], _references)


def _produce(record: Json, run: Run) -> Sequence[Value]:
    if type(block := _block(record)) is not dict:
        return ()
    return [({name: _resolved(member, run) for name, member in block.items()}, (), None)]


def _resolved(member: Any, run: Run) -> Any:
    ids = {given: related_id(given, None, "relationships", run) for given in _named_ids(member)}
    if not any(ids.values()):
        return member

    def swap(given: Any) -> Any:
        return (type(given) is str and ids.get(given)) or given

    resolved = {name: value for name, value in member.items() if name not in ("version", "versions")}
    if "id" in member:
        resolved["id"] = swap(member["id"])
    if type(member.get("ids")) is list:
        resolved["ids"] = [swap(given) for given in member["ids"]]
    return resolved


def _references(record: Json) -> Sequence[Value]:
    members = block.values() if type(block := _block(record)) is dict else ()
    return [(id, (), None) for member in members for id in _named_ids(member)]


def _named_ids(member: Any) -> list[str]:
    if type(member) is not dict:
        return []
    many = member["ids"] if type(member.get("ids")) is list else []
    return [id for id in (member.get("id"), *many) if type(id) is str and id.strip()]

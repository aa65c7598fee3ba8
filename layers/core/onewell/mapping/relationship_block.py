"""`data.relationships`, which is carried over and resolved without any operation."""

from typing import Any

from onewell.core.paths import Path
from onewell.mapping.codegen import Code
from onewell.mapping.operations import Operation, Part, converted
from onewell.mapping.readers import Found, path_reader
from onewell.mapping.runtime import Run, related_id
from onewell.mapping.writers import Target

BLOCK: Path = ("data", "relationships")

_LABEL = "relationships"
_read_block = path_reader(BLOCK, [], partition="")


def block_operation() -> Operation:
    return Operation(
        "RELATIONSHIP", _LABEL, Target(BLOCK), converted(_read_block, _resolve), [Part(BLOCK, _read_block)], _references
    )


def _resolve(block: Any, run: Run) -> Any:
    return {name: _resolved(member, run) for name, member in block.items()} if type(block) is dict else block


def _resolved(member: Any, run: Run) -> Any:
    ids = {given: related_id(given, None, _LABEL, run) for given in _named_ids(member)}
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


def _references(code: Code) -> Found:
    block, id = _read_block(code).value, code.variable()
    code.open(f"for {id} in {code.constant(_all_ids)}({block})")
    return Found(id, [])


def _all_ids(block: Any) -> list[str]:
    return [id for member in block.values() for id in _named_ids(member)] if type(block) is dict else []


def _named_ids(member: Any) -> list[str]:
    if type(member) is not dict:
        return []
    many = member["ids"] if type(member.get("ids")) is list else []
    return [id for id in (member.get("id"), *many) if type(id) is str and id.strip()]

"""Copies `data.relationships` and resolves its ids, for a definition that has no operation on it."""

from typing import Any

from onewell.core.paths import Path
from onewell.mapping.codegen import Code
from onewell.mapping.operations import Operation, OperationInput, converting_reader
from onewell.mapping.readers import FoundValue, path_reader
from onewell.mapping.runtime import Run, resolve_reference
from onewell.mapping.writers import Target

RELATIONSHIPS_PATH: Path = ("data", "relationships")

_LABEL = "relationships"
_read_block = path_reader(RELATIONSHIPS_PATH, [], partition="")


def block_operation() -> Operation:
    """Build the implicit operation that copies and resolves the block."""
    return Operation(
        "RELATIONSHIP",
        _LABEL,
        Target(RELATIONSHIPS_PATH),
        converting_reader(_read_block, _resolve_block),
        [OperationInput(RELATIONSHIPS_PATH, _read_block)],
        _references,
    )


def _resolve_block(block: Any, run: Run) -> Any:
    return {name: _resolve_member(member, run) for name, member in block.items()} if type(block) is dict else block


def _resolve_member(member: Any, run: Run) -> Any:
    ids = {given: resolve_reference(given, None, _LABEL, run) for given in _named_ids(member)}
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


def _references(code: Code) -> FoundValue:
    block, id = _read_block(code).value, code.variable()
    code.open(f"for {id} in {code.constant(_all_ids)}({block})")
    return FoundValue(id, [])


def _all_ids(block: Any) -> list[str]:
    return [id for member in block.values() for id in _named_ids(member)] if type(block) is dict else []


def _named_ids(member: Any) -> list[str]:
    if type(member) is not dict:
        return []
    many = member["ids"] if type(member.get("ids")) is list else []
    return [id for id in (member.get("id"), *many) if type(id) is str and id.strip()]

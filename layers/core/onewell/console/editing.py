"""Formats a partition's configuration documents as text to edit. A browser that parsed them would round numbers."""

from collections.abc import Iterator
from json import dumps
from typing import Any, TypedDict

from onewell.auth.principal import Principal, Role
from onewell.core.json import Json, is_container
from onewell.osdu.kinds import parse_pattern
from onewell.services import Services

_WIDTH = 100
_ADDED_ON_SAVING = ("id", "resolvedTargetKind")


class EditableDocument(TypedDict):
    id: str
    type: str
    subject: str
    source: str
    text: str


def editable_documents(services: Services, caller: Principal) -> Iterator[EditableDocument]:
    for slot, rules in services.rule_views(caller).documents().items():
        yield _editable(slot.partition("|")[0], slot, _entity(rules["kind"]), rules.get("source", ""), rules)
    for id, mapping in services.readable_mappings(caller).items():
        written = {name: value for name, value in mapping.items() if name not in _ADDED_ON_SAVING}
        yield _editable("mapping", id, _entity(mapping["targetSchemaKind"]), mapping["sourceSchemaKind"], written)
    for source in services.source_summaries(caller) if caller.role is Role.admin else ():
        name = source["name"]
        yield _editable("source", f"source|{name}", name, "", dict(source["document"] or {"source": name}))


def _editable(type: str, id: str, subject: str, source: str, document: Json) -> EditableDocument:
    return {"id": id, "type": type, "subject": subject, "source": source, "text": format_json(document)}


def _entity(kind: str) -> str:
    return parse_pattern(kind).entity.rpartition("--")[2]


def format_json(value: Any, indent: str = "", label: str = "") -> str:
    """Format JSON, keeping on one line whatever fits there."""
    line = indent + label + dumps(value, ensure_ascii=False)
    if not is_container(value) or not value or (indent and len(line) <= _WIDTH):
        return line
    if type(value) is dict:
        ends, parts = "{}", [(f"{dumps(name, ensure_ascii=False)}: ", child) for name, child in value.items()]
    else:
        ends, parts = "[]", [("", child) for child in value]
    lines = ",\n".join(format_json(child, f"{indent}  ", name) for name, child in parts)
    return f"{indent}{label}{ends[0]}\n{lines}\n{indent}{ends[1]}"

"""Says in words how a configuration document differs from the one that it replaces."""

from json import dumps
from typing import Any

from onewell.core.json import Json

_MAX_NAMED = 10


def of_source(before: Json, after: Json) -> str:
    changes = [
        f"{field} from {_value(before.get(field))} to {_value(after.get(field))}"
        for field in {**before, **after}
        if field != "source" and before.get(field) != after.get(field)
    ]
    return f"changed {'; '.join(changes)}" if changes else "saved, with every field at its default"


def of_merge_rules(before: Json, after: Json) -> str:
    old, new = ({each["attribute"]: each for each in document.get("mergeRules", ())} for document in (before, after))
    return _of_parts("rules for", old, new)


def of_match_rules(before: Json, after: Json) -> str:
    def parts(document: Json) -> Json:
        priorities = {f"priority {each['priority']}": each for each in document.get("matchRules", ())}
        return {**priorities, **{name: document[name] for name in ("mustAgree", "fallbacks") if document.get(name)}}

    return _of_parts("rules of", parts(before), parts(after))


def of_mapping(before: Json, after: Json) -> str:
    old, new = ({each["identifier"]: each for each in document.get("mappings", ())} for document in (before, after))
    return _of_parts("entries", old, new)


def of_monitoring(before: Json, after: Json) -> str:
    return _of_parts("fields", before, after)


def _of_parts(noun: str, old: Json, new: Json) -> str:
    if not old:
        return "saved"
    groups = {
        "removed": [name for name in old if name not in new],
        "changed": [name for name in old if name in new and old[name] != new[name]],
        "added": [name for name in new if name not in old],
    }
    changes = [f"{verb} the {noun} {_listed(names)}" for verb, names in groups.items() if names]
    return f"replaced the earlier document ({'; '.join(changes)})" if changes else "saved"


def _listed(names: list[str]) -> str:
    more = len(names) - _MAX_NAMED
    return ", ".join(names[:_MAX_NAMED]) + (f" and {more:,} more" if more > 0 else "")


def _value(value: Any) -> str:
    return "the default" if value is None else dumps(value, ensure_ascii=False)

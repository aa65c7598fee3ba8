"""Finds the places where rules and mapping definitions name a source. Each document has been validated."""

from collections.abc import Iterator

from onewell.core.json import Json

_SOURCE = "data.Source"

type Mentions = Iterator[tuple[str, str]]
"""Each is a source's name and its location in the document."""


def in_merge_rules(document: Json) -> Mentions:
    for number, attribute in enumerate(document["mergeRules"]):
        for index, rule in enumerate(attribute["rules"]):
            at = f"mergeRules[{number}].rules[{index}]"
            yield from ((name, f"{at}.priorities[{rank}]") for rank, name in enumerate(rule.get("priorities", ())))
            for place, condition in enumerate(rule.get("andCondition") or ()):
                if condition["attribute"] == _SOURCE and condition["type"] != "contains":
                    names = condition.get("values") or [condition["value"]]
                    yield from ((name, f"{at}.andCondition[{place}]") for name in names if isinstance(name, str))


def in_mapping(document: Json) -> Mentions:
    for number, entry in enumerate(document["mappings"]):
        for index, operation in enumerate(entry["operations"]):
            name = operation.get("sourceProperty")
            if (operation["type"], operation["targetProperty"]) == ("CONSTANT", _SOURCE) and isinstance(name, str):
                yield name, f"mappings[{number}].operations[{index}].sourceProperty"

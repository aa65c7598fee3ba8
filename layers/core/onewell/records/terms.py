"""The words of a record's names and identifiers, by which it can be looked up."""

import re
from typing import Any

from onewell.values import Json

NAME_ATTRIBUTES = ("FacilityName", "OrganisationName", "FieldName", "BasinName")
ID_ATTRIBUTES = ("FacilityID", "OrganisationID", "FieldID", "BasinID")
INDEXED_PATHS = (*((name,) for name in (*NAME_ATTRIBUTES, *ID_ATTRIBUTES)), ("NameAliases", "AliasName"))

_WORD = re.compile(r"[^\W_]+")
_LONGEST_WORD = 100


def values_at(node: Any, names: tuple[str, ...]) -> list[Any]:
    """The values at a path of names. Any array on the way, or at its end, gives each of its elements."""
    if type(node) is list:
        return [value for element in node for value in values_at(element, names)]
    if not names:
        return [] if node is None else [node]
    return values_at(node[names[0]], names[1:]) if type(node) is dict and names[0] in node else []


def indexed_texts(record: Json) -> list[str]:
    data = record["data"]
    found = [value for path in INDEXED_PATHS if path[0] in data for value in values_at(data, path)]
    return [str(value) for value in found if type(value) is not dict]


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def index_words(text: str) -> set[str]:
    return {word[:_LONGEST_WORD] for word in words(text)}


def squashed(text: str) -> str:
    """Letters and digits alone, in lower case."""
    return "".join(words(text))

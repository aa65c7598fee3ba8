"""Extracts the words of a record's names and identifiers, by which it can be looked up."""

from typing import Annotated

from pydantic import Field

from onewell.core.paths import values_at
from onewell.core.text import words
from onewell.osdu.types import RecordContent

NAME_ATTRIBUTES = ("FacilityName", "OrganisationName", "FieldName", "BasinName")
ID_ATTRIBUTES = ("FacilityID", "OrganisationID", "FieldID", "BasinID")
INDEXED_PATHS = (*((name,) for name in (*NAME_ATTRIBUTES, *ID_ATTRIBUTES)), ("NameAliases", "AliasName"))

_LONGEST_WORD = 100


def indexed_texts(record: RecordContent) -> list[str]:
    """List a record's names, identifiers and aliases."""
    data = record["data"]
    found = [value for path in INDEXED_PATHS if path[0] in data for value in values_at(data, path)]
    return [str(value) for value in found if type(value) is not dict]


def index_words(text: str) -> set[str]:
    """Split text into words as the word index stores them, with very long ones cut short."""
    return {word[:_LONGEST_WORD] for word in words(text)}


SourceName = Annotated[str, Field(min_length=1, max_length=25)]

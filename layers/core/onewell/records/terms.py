"""The names and identifiers by which a WKS record can be looked up."""

import re

from onewell.records.kinds import parse_kind
from onewell.values import Json

NAME_ATTRIBUTES = ("FacilityName", "OrganisationName", "FieldName", "BasinName")
ID_ATTRIBUTES = ("FacilityID", "OrganisationID", "FieldID", "BasinID")

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


def search_terms(record: Json) -> set[str]:
    if not parse_kind(record["kind"]).is_mastered:
        return set()
    data = record["data"]
    texts = [data.get(attribute) for attribute in (*NAME_ATTRIBUTES, *ID_ATTRIBUTES)]
    if type(aliases := data.get("NameAliases")) is list:
        texts += [alias.get("AliasName") for alias in aliases if type(alias) is dict]
    return {term for text in texts if type(text) in (str, int) and (term := search_term(str(text)))}


def search_term(text: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", text).casefold()[:100]

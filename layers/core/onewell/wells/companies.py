"""Reduces a company's name to what all its spellings share."""

import re
import unicodedata
from functools import lru_cache

from onewell.core.text import words

_LEGAL_FORMS = """inc incorporated corp corporation co company companies llc lc llp lllp lp ltd limited ulc plc pllc
pty pte as asa ab bv nv sa sas spa srl gmbh ag ltda ltee partnership liability"""
_ENDINGS = frozenset([*_LEGAL_FORMS.split(), "and", "the"])
_ABBREVIATIONS = {
    "expl": "exploration",
    "explor": "exploration",
    "prod": "production",
    "petr": "petroleum",
    "oper": "operating",
    "res": "resources",
    "intl": "international",
    "bros": "brothers",
}
_SPELT_OUT = re.compile(r"\b(?:[a-z][./] ?|l (?=[lpc]\b)){1,3}[a-z]\b\.?$")
"""A legal form such as L.L.C., L P or A/S."""
_MADE_ID = re.compile(r":master-data--Organisation:[A-Z0-9-]*-[0-9a-f]{16}$")
_UNACCENTED = str.maketrans({"ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "&": " and ", "+": " and "})


@lru_cache(maxsize=16384)
def company_words(name: str) -> tuple[str, ...]:
    """Split a name into words, without its legal form, accents, case or punctuation."""
    letters = unicodedata.normalize("NFKD", name).casefold().translate(_UNACCENTED)
    text = "".join(each for each in letters if not "\u0300" <= each <= "\u036f").strip()
    parts = words(_SPELT_OUT.sub(lambda form: "".join(words(form[0])), text))
    while len(parts) > 1 and parts[-1] in _ENDINGS:
        parts.pop()
    parts = parts[1:] if len(parts) > 1 and parts[0] == "the" else parts
    return tuple(_ABBREVIATIONS.get(each, each) for each in parts)


def is_named_by_rows(record_id: str) -> bool:
    """Tell whether a record is an Organisation that a load made for an operator."""
    return bool(_MADE_ID.search(record_id))


def company_key(name: str) -> str:
    """Return the text by which two spellings of one company's name are equal."""
    return "".join(company_words(name)) or name

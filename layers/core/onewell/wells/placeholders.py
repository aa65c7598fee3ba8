"""Recognises the values that lists write where they have none."""

import re
from functools import lru_cache
from typing import Any

from onewell.core.json import Json
from onewell.wells.catalogue import CATALOGUE

_TEXTS = frozenset(
    """,n/a,na,n.a,n\\a,none,null,nil,nan,unk,unkn,tbd,tba,blank,missing,confidential,to be determined,
desconocido,sin datos,sin dato,no informado,s/d,não informado,onbekend,ukjent,
#n/a,#value!,#ref!,#name,#div/0!,#null!,#num!,-999,-999.25,-9999""".replace("\n", "").split(",")
)
_PHRASE = re.compile(
    r"((data|information|operator|field|name|status|county) )?"
    r"(unknown|(un|not |none )(available|applicable|assigned|defined|determined|given|known|listed|provided|recorded"
    r"|reported|specified))( (operator|field|status|county))?"
    r"|no (data|information|info|record|value|operator|field)( (available|given|provided|found|of record))?"
)
_DATES = frozenset(
    ["1800-01-01", "1899-12-30", "1899-12-31", "1900-01-01", "1901-01-01", "2099-12-31", "2999-12-31", "9999-12-31"]
)
_NUMBERS = frozenset([-999, -999.25, -999.99, -9999, -99999])
_DEPTHS = frozenset([*_NUMBERS, 0, -1, 99999, 999999])
_NEVER_ZERO = ("MEASURED_DEPTH", "TRUE_VERTICAL_DEPTH", "LATERAL_LENGTH")
_CHECKED = {
    column: each.type
    for column, each in CATALOGUE.items()
    if not column.startswith("CUSTOM_") and each.unit != "degrees" and column != "DATUM"
}
_TEXT_COLUMNS = frozenset(column for column, type in _CHECKED.items() if type == "text")
_BY_COLUMN: dict[str, frozenset[Any]] = {
    column: _DATES if type == "date" else _DEPTHS if column in _NEVER_ZERO else _NUMBERS
    for column, type in _CHECKED.items()
    if type != "text"
}


def without_placeholders(parsed: Json) -> Json:
    """Copy a parsed row, leaving out the values that stand for none. In keys and the user's own columns, none does."""
    real = dict(parsed)
    for column in _BY_COLUMN.keys() & parsed.keys():
        if parsed[column] in _BY_COLUMN[column]:
            del real[column]
    for column in _TEXT_COLUMNS.intersection(parsed):
        if is_placeholder(parsed[column]) and not (column == "STATUS" and "confidential" in parsed[column].casefold()):
            del real[column]
    return real


@lru_cache(maxsize=8192)
def is_placeholder(text: str) -> bool:
    """Tell whether text, such as `N/A`, stands for no value."""
    bare = text.casefold().rstrip("-?.*_)>]\u2013\u2014 ").lstrip("(<[ ")
    return bare in _TEXTS or bool(_PHRASE.fullmatch(" ".join(bare.replace("_", " ").split())))

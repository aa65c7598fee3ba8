"""Recognises the values that lists write where they have none."""

from typing import Any

from onewell.wells.catalogue import CATALOGUE

_TEXTS = frozenset(
    """,n/a,na,n.a,n\\a,none,null,nil,nan,unknown,unk,unkn,not known,not available,not applicable,not reported,
not assigned,not specified,unspecified,unavailable,undefined,unassigned,no data,tbd,tba,blank,unknown operator,
operator unknown,unknown field,confidential,#n/a,#value!,#ref!,#name,#div/0!,#null!,#num!,-999,-999.25,-9999""".replace(
        "\n", ""
    ).split(",")
)
_DATES = frozenset(
    ["1800-01-01", "1899-12-30", "1899-12-31", "1900-01-01", "1901-01-01", "2099-12-31", "2999-12-31", "9999-12-31"]
)
_NUMBERS = frozenset([-999, -999.25, -999.99, -9999, -99999])
_DEPTHS = frozenset([*_NUMBERS, 0, -1, 99999, 999999])
_NEVER_ZERO = ("MEASURED_DEPTH", "TRUE_VERTICAL_DEPTH", "LATERAL_LENGTH")
_TYPES = {
    column: each.type
    for column, each in CATALOGUE.items()
    if not column.startswith("CUSTOM_") and each.unit != "degrees" and column != "DATUM"
}


def is_placeholder(column: str, value: Any) -> bool:
    """Tell whether a parsed value stands for no value. In keys and the user's own columns, none does."""
    match _TYPES.get(column):
        case "text":
            text = value.casefold().rstrip("-?.*_)>]\u2013\u2014 ").lstrip("(<[ ")
            return text in _TEXTS and not (text == "confidential" and column == "STATUS")
        case "date":
            return value in _DATES
        case "number":
            return value in (_DEPTHS if column in _NEVER_ZERO else _NUMBERS)
    return False

"""Parses US API numbers and Canadian UWIs, as people and spreadsheets write them."""

import re
from decimal import Decimal

from onewell.core.errors import Invalid

_STATES = (
    "AL Alabama,AZ Arizona,AR Arkansas,CA California,CO Colorado,CT Connecticut,DE Delaware,"
    "DC District of Columbia,FL Florida,GA Georgia,ID Idaho,IL Illinois,IN Indiana,IA Iowa,KS Kansas,"
    "KY Kentucky,LA Louisiana,ME Maine,MD Maryland,MA Massachusetts,MI Michigan,MN Minnesota,MS Mississippi,"
    "MO Missouri,MT Montana,NE Nebraska,NV Nevada,NH New Hampshire,NJ New Jersey,NM New Mexico,NY New York,"
    "NC North Carolina,ND North Dakota,OH Ohio,OK Oklahoma,OR Oregon,PA Pennsylvania,RI Rhode Island,"
    "SC South Carolina,SD South Dakota,TN Tennessee,TX Texas,UT Utah,VT Vermont,VA Virginia,WA Washington,"
    "WV West Virginia,WI Wisconsin,WY Wyoming,AK Alaska,HI Hawaii"
)
US_STATES = {f"{code:02}": (state[:2], state[3:]) for code, state in enumerate(_STATES.split(","), 1)}
"""API state codes, which are not FIPS codes, with each state's postal code and name."""

_OFFSHORE = ("55", "56", "60", "61")
_STATE_CODES = {spelling.upper(): code for code, spellings in US_STATES.items() for spelling in spellings}

_SEPARATORS = re.compile(r"[\s\-\u2010-\u2015]+")
_THROUGH_FLOAT = re.compile(r"([0-9]+)[.,]0+")
_GROUPED = re.compile(r"[0-9]{1,3}([,.][0-9]{3}){3,4}|[0-9]{3}([,.][0-9]{3}){2}")
_EXPONENT = re.compile(r"([0-9][.,][0-9]+|[0-9])[eE]\+?([0-9]{1,2})")
_DLS = re.compile(
    r"1?([0-9A-Z]{2})[/.\- ]?([0-9]{2})[\- ]?([0-9]{2})[\- ]?([0-9]{3})[\- ]?([0-9]{2})[\- ]?([WE][0-9])M?"
    r"[/.\- ]?([0-9]{1,2})"
)
_DLS_IN_PARTS = re.compile(
    r"1?([0-9A-Z]{2})[/._ -] ?([0-9]{1,2})[._ -]([0-9]{1,2})[._ -]([0-9]{1,3})[._ -]([0-9]{1,2})[._ -]?"
    r"([WE][0-9])M?(?: ?[/._ -] ?([0-9]{1,2}))?"
)
"""Here the parts may lack their zeros, and the first event may go unwritten."""
_NTS_IN_PARTS = re.compile(
    r"2?([0-9A-Z]{2})[/. -]? ?([A-D])[ -]?([0-9]{1,3})[ -]?([A-L])[/ -]?([0-9]{2,3})[ -]?([A-P])[ -]?([0-9]{1,2})"
    r"(?: ?[/. -] ?([0-9]{1,2}))?"
)
_OTHER_SURVEY = re.compile(r"2[0-9A-Z]{2}[A-D][0-9]{3}[A-L][0-9]{3}[A-P][0-9]{4}|[34][0-9A-Z]{2}[A-P][0-9]{12}")


def us_state_code(state: str | None) -> str | None:
    """Return the API code of a state's name or postal code."""
    return _STATE_CODES.get((state or "").strip().upper())


def api_number(text: str, state: str | None = None) -> str:
    """Return the 10, 12 or 14 digits of an API number by its form alone, or raise `Invalid`, saying why not."""
    digits = text if text.isascii() and text.isdigit() else api_digits(text.strip())
    if len(digits) == 8:
        if not (code := us_state_code(state)):
            raise Invalid("", "an API number of 8 digits lacks its state", "add a STATE column")
        digits = code + digits
    elif len(digits) in (9, 11, 13):
        digits = "0" + digits
    if len(digits) not in (10, 12, 14):
        raise Invalid("", "an API number has 10, 12 or 14 digits")
    if digits[:2] not in US_STATES and digits[:2] not in _OFFSHORE:
        raise Invalid("", "the API number does not start with a state's code")
    if digits[5:10] == "00000":
        raise Invalid("", "the API number's well number is all zeros")
    return digits


def has_lost_digits(text: str) -> bool:
    """Tell whether text is a long number as a spreadsheet shortens it, such as 3.10E+13."""
    match = _EXPONENT.fullmatch(text.strip())
    return bool(match and "+" in text and sum(map(str.isdigit, match[1])) <= int(match[2]))


def api_digits(text: str) -> str:
    """Strip a number of its separators, and undo what a spreadsheet made of it."""
    if match := _EXPONENT.fullmatch(text):
        mantissa, exponent = Decimal(match[1].replace(",", ".")), int(match[2])
        if len(mantissa.as_tuple().digits) != exponent + 1:
            raise Invalid("", "a spreadsheet has dropped digits of the API number", "save the column as text")
        return str(int(mantissa.scaleb(exponent)))
    if _GROUPED.fullmatch(text):
        return re.sub("[,.]", "", text)
    digits = _SEPARATORS.sub("", match[1] if (match := _THROUGH_FLOAT.fullmatch(text)) else text)
    if not (digits.isascii() and digits.isdigit()):
        raise Invalid("", "an API number holds only digits, dashes and spaces")
    return digits


def canadian_uwi(text: str) -> str | None:
    """Return the 16 characters of a Canadian unique well identifier, or None if the text is not one."""
    text = text.strip().upper()
    if match := _DLS.fullmatch(text) or _DLS_IN_PARTS.fullmatch(text):
        return "1" + _zero_filled(match, 2, 2, 2, 3, 2, 2, 2)
    if match := _NTS_IN_PARTS.fullmatch(text):
        return "2" + _zero_filled(match, 2, 1, 3, 1, 3, 1, 2, 2)
    compact = re.sub(r"[/.\- ]", "", text)
    return compact if _OTHER_SURVEY.fullmatch(compact) else None


def _zero_filled(match: re.Match[str], *widths: int) -> str:
    return "".join(part.zfill(width) for part, width in zip(match.groups(""), widths, strict=True))

"""Reads the API number of a row. One that has to be padded or completed is checked against where the well is."""

import re
from contextlib import suppress

from onewell.core.errors import Invalid
from onewell.core.json import Json
from onewell.wells.counties import counties_named, county_by_code, is_county_code, states
from onewell.wells.identifiers import US_STATES, api_digits, api_number, us_state_code

API_STATE = "apiState"
"""The key, in a parsed row, of the state code that the whole file shows its short API numbers to have."""

_KM_OF_GRACE = 15
_WHOLE = re.compile(r"(?:0[1-9]|[1-4][0-9]|5[0156]|6[01])[0-9]{3}(?!00000)[0-9]{5}(?:[0-9]{2}){0,2}")
_PREFIX = re.compile(r"(?:API|US)[\s#:-]*", re.IGNORECASE)
_SUFFIXED = re.compile(
    r"([0-9][0-9 -]{6,17}[0-9])[ -]?([A-Z]{1,3}[0-9]{0,2})|([0-9]{2}-[0-9]{3}-[0-9]{5}-[0-9]{2})-([0-9]{3})",
    re.IGNORECASE,
)
_FROM_STATE = re.compile(
    r"(?:0(?=[0-9]{2}-))?([0-9]{1,2})[-. ]([0-9]{1,3})[-. ]([0-9]{1,5})(?:[-. ]([0-9]{1,2})(?:[-. ]?([0-9]{2}))?)?"
)
_FROM_COUNTY = re.compile(r"([0-9]{1,3}(?=-[0-9]{4})|[0-9]{3})-([0-9]{1,5})(?:[-.]([0-9]{2})(?:[-.]?([0-9]{2}))?)?")


def read_api_number(text: str, row: Json) -> str:
    """Return the 10, 12 or 14 digits of an API number, or raise `Invalid`, saying why there are none.

    `row` has the well's parsed state, county and surface position, as far as they are known.
    """
    if is_whole(text, row.get("STATE")):
        return text
    digits, lacks_state, is_mended = _padded(text)
    if lacks_state:
        if not (state := _state_of(row)):
            raise Invalid("", "an API number of 8 digits lacks its state", "add a STATE column")
        digits = state + digits
    elif len(digits) < 14 and "STATE" in row and (state := _state_of(row)) and not digits.startswith(state):
        # A county, a well and a sidetrack make ten digits too.
        with suppress(Invalid):
            if agrees_with_place(state + digits, row) and not agrees_with_place(digits, row):
                return api_number(state + digits)
    digits = api_number(digits)
    if is_mended and not is_county_code(digits[:5]):
        raise Invalid("", f"padded or completed, the API number names no county of {US_STATES[digits[:2]][1]}")
    if is_mended and agrees_with_place(digits, row) is False:
        raise Invalid("", "padded or completed, the API number names another county than the well's")
    return digits


def is_whole(text: str, state: str | None) -> bool:
    """Tell whether text is an API number as it stands, which needs no check against the rest of its row."""
    return bool(_WHOLE.fullmatch(text)) and (not state or us_state_code(state) in (None, text[:2]))


def api_suffix(text: str) -> str:
    """Return what follows an API number's digits, such as the R1 of a re-entry."""
    match = None if text.isdigit() else _SUFFIXED.fullmatch(text.strip())
    return (match[2] or match[4]).upper() if match else ""


def without_state(text: str) -> str | None:
    """Return the padded digits of an API number that starts with its county, or else None."""
    with suppress(Invalid):
        digits, lacks_state, _ = _padded(text)
        return digits if lacks_state else None
    return None


def agrees_with_place(api: str, row: Json) -> bool | None:
    """Tell whether the row's county or position confirms an API number's county. None if the row cannot tell."""
    county = county_by_code(api[:5])
    if not county and not is_county_code(api[:5]):
        return False
    verdicts = []
    if county and (named := counties_named(row.get("COUNTY", ""))):
        if county in named:
            return True
        verdicts.append(False)
    latitude, longitude = row.get("SURFACE_LATITUDE"), row.get("SURFACE_LONGITUDE")
    area = county or states().get(api[:2])
    if area and latitude and longitude and max(abs(latitude), abs(longitude)) <= 180:
        # The position may itself have lost a sign, or be swapped.
        km = _KM_OF_GRACE if county else 400
        verdicts.append(
            any(area.is_near(abs(y), -abs(x), km) for y, x in ((latitude, longitude), (longitude, latitude)))
        )
    return any(verdicts) if verdicts else None


def _state_of(row: Json) -> str | None:
    return us_state_code(row.get("STATE")) or row.get(API_STATE)


def _padded(text: str) -> tuple[str, bool, bool]:
    """Return the digits with their lost zeros, whether they lack the state, and whether anything had to be mended."""
    suffixed = None
    if not (text.isascii() and text.isdigit()):
        text = text.strip()
        text = text[prefix.end() :] if (prefix := _PREFIX.match(text)) else text
        if suffixed := _SUFFIXED.fullmatch(text):
            text = suffixed[1] or suffixed[3]
        if (parts := _FROM_COUNTY.fullmatch(text)) and (len(parts[2]) > 3 or not parts[3]):
            return parts[1].zfill(3) + parts[2].zfill(5) + (parts[3] or "") + (parts[4] or ""), True, True
        # With dots, three full groups are thousands.
        if (parts := _FROM_STATE.fullmatch(text)) and ("-" in text or len(parts[3]) > 3):
            filled = [part.zfill(width) for part, width in zip(parts.groups(), (2, 3, 5, 2, 2), strict=True) if part]
            return "".join(filled), False, bool(suffixed) or filled[:3] != list(parts.groups()[:3])
        text = api_digits(text)
    if 6 <= len(text) <= 8:
        return text.zfill(8), True, True
    is_short = len(text) in (9, 11, 13)
    return "0" * is_short + text, False, is_short or bool(suffixed)

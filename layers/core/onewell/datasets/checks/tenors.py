"""Tenors: codes for delivery periods, such as `M01` or `2025Q03`, and the types that they are counted under."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from onewell.core.json import Json

TOTAL = "*"
INVALID = "Invalid"

_N, _YEAR = "[0-9]+", "[0-9]{4}"
_MONTH_AND_DAY = "(0[1-9]|1[0-2])(0[1-9]|[12][0-9]|3[01])"
_MONTH = "(JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC)"
_START = f"({_YEAR})?G?"
_HALF_MONTH = rf"{_START}HM(\({_N}\))?[0-9]*"
_FORMS = {
    "Intraday": f"({_YEAR}D{_MONTH_AND_DAY}-)?(QH|HH|H){_N}",
    "CalendarDay": f"G?D{_N}|{_YEAR}G?D{_MONTH_AND_DAY}",
    "Day": f"G?DA{_N}|{_YEAR}G?DA{_MONTH_AND_DAY}|{_START}EO[MQY]{_N}",
    "Weekend": f"{_START}WKD{_N}",
    "Week": f"{_START}WW?{_N}",
    "FirstHM": f"{_HALF_MONTH}[13579]",
    "SecondHM": f"{_HALF_MONTH}[02468]",
    "Month": f"{_START}M{_N}",
    "Quarter": f"{_START}Q{_N}",
    "Season": f"{_START}(S|HY){_N}|G?US[WPS]{_N}|{_YEAR}G?US[WPS]",
    "Year": f"(G?Y{_MONTH}?|GCY){_N}|{_YEAR}(G?Y{_MONTH}?|GCY)",
    "Balance": "G?BO[WMQY]",
    "Short": "G?(WD|SAT|SUN)|SPOT|PROMPT|DTD",
    "Financial": "SP|ON|TN|SN|SW|[0-9]{1,3}[WMY]",
    "Custom": "C[A-Z0-9_]+",
}
TYPES = (*_FORMS, "Spread", INVALID)

_ANY_FORM = "|".join(f"(?P<{name}>{form})" for name, form in _FORMS.items())
_NUMBER = re.compile(rf"(?<=[A-Z)]){_N}$")
_DATED = re.compile(f"{_YEAR}G?DA?{_N}")


@lru_cache(65536)
def read_tenor(text: str) -> tuple[str, str]:
    """Return a code's standard spelling, and its type."""
    code = text.strip().upper()
    if plain := _plain(code):
        return plain
    for hyphen in re.finditer("-", code):
        if (first := _plain(code[: hyphen.start()])) and (second := _plain(code[hyphen.end() :])):
            return f"{first[0]}-{second[0]}", "Spread"
    return code, INVALID


def _plain(code: str) -> tuple[str, str] | None:
    if not (match := re.fullmatch(_ANY_FORM, code)):
        return None
    if match.lastgroup != "Custom" and not _DATED.fullmatch(code):
        code = _NUMBER.sub(lambda number: f"{int(number[0]):02}", code)
    return code, str(match.lastgroup)


def tenor_of(event: Json) -> str | None:
    return event.get("relative") or event.get("absolute")


def count_tenors(events: Iterable[Json]) -> dict[str, int]:
    """Count distinct tenors by type. An event without a code counts towards the total alone."""
    types, uncoded = {}, 0
    for event in events:
        if code := tenor_of(event):
            types[code] = _type(code, event.get("absolute"))
        else:
            uncoded += 1
    counts = Counter(types.values())
    return {TOTAL: len(types) - counts[INVALID] + uncoded, **dict(sorted(counts.items()))}


def _type(code: str, absolute: str | None) -> str:
    """Find a tenor's type. The absolute code decides, as a relative half of a month depends on the day."""
    own = read_tenor(code)[1]
    if absolute and own.endswith("HM") and (fixed := read_tenor(absolute)[1]).endswith("HM"):
        return fixed
    return own

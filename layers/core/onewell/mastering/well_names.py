"""Well names as they are really written, taken apart into the lease and the number.

`#1-04H Smith Fed.`, `SMITH FEDERAL 1-4 H` and `SMITH FEDERAL (JONES 2) 1-4H` all have the lease `SMITH`, the
digits `1 4` and the letters `H`. The last also has the former lease `JONES`.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_NUMBER_WORD = re.compile(r"\b(NO|NUM|NUMBER|NR)\b[-.]?\s*(?=#?\s*\d)")
_TOKEN = re.compile(r"[^\W_]+")
_TRACT_LETTER = re.compile(r"(?<![\w-])([A-Z])-?(?=\d)")
_RUN = re.compile(r"\d+|\D+")

_SPELLINGS = {
    short: full
    for full, shorts in {
        "FEDERAL": "FED FEDL FDRL",
        "STATE": "ST",
        "UNIT": "UN UT UNT",
        "GOVERNMENT": "GOV GOVT",
        "TRACT": "TR TRT",
        "ESTATE": "EST",
        "BROTHERS": "BROS",
        "CREEK": "CRK",
        "MOUNTAIN": "MT MTN",
        "SAND": "SD",
        "NE": "NORTHEAST",
        "NW": "NORTHWEST",
        "SE": "SOUTHEAST",
        "SW": "SOUTHWEST",
        "N": "NORTH",
        "S": "SOUTH",
        "E": "EAST",
        "W": "WEST",
    }.items()
    for short in shorts.split()
}
# What a well is used for, and legal filler, come and go while the well stays the same.
_NOISE = frozenset(
    [
        "SWD",
        "SWDW",
        "WDW",
        "WIW",
        "WI",
        "WSW",
        "INJ",
        "DISPOSAL",
        "WELL",
        "LEASE",
        "ET",
        "AL",
        "ETAL",
        "UX",
        "ETUX",
        "THE",
        "AND",
        "INC",
        "LLC",
    ]
)
_COMMON_WORDS = frozenset(["FEDERAL", "STATE", "UNIT", "GOVERNMENT", "TRACT", "COM", "GAS", "FEE", "USA", "OF"])
_PLACEHOLDERS = frozenset(["UNKNOWN", "UNK", "UNNAMED", "NONE", "NULL", "TBD", "CONFIDENTIAL", "NA"])
_LONGEST_NUMBER_LETTERS = 4
_LONE_NUMBER_LETTERS = re.compile(r"[A-Z]|H[A-Z]|[A-Z]{1,2}H|ST")


class WellName(NamedTuple):
    leases: tuple[str, ...] = ()
    """The words that tell the lease from others, in alphabetical order; then any former names and initials."""
    digits: str = ""
    """The number's runs of digits, in order and without leading zeros."""
    letters: str = ""
    """The number's letters, such as the TFH of 12-33TFH. The B of HAWK B-3 belongs to the lease."""
    whole: str = ""
    """The name and number in one form. Empty without a lease, as a number alone fits many wells."""

    @property
    def number(self) -> str:
        return f"{self.digits} {self.letters}".strip()

    @property
    def is_horizontal(self) -> bool:
        """Horizontal wells are drilled from pads, and are numbered with an H or by a long grid reference."""
        return "H" in self.letters or self.digits.count(" ") >= 3


@lru_cache(maxsize=4096)
def parse_well_name(text: str) -> WellName:
    if not text.isascii():
        text = "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    text = _NUMBER_WORD.sub(
        " ", text[:200].upper().replace("_", "-").replace("'", "").replace("\u2019", "").replace("N/A", "")
    )
    words, digits, letters = _parts(current := _BRACKETS.sub(" ", text))
    if words and _PLACEHOLDERS.issuperset(words):
        return WellName()
    leases = dict.fromkeys(filter(None, map(_lease, [current, *_BRACKETS.findall(text)])))
    if len(words) > 2 and words[-1] == "UNIT":
        initials = "".join(word[0] for word in words)  # Units are also known by them.
        leases[" ".join(sorted([initials, *_TRACT_LETTER.findall(current)]))] = None
    # BRITT A-6 2 is also written BRITT A 6 2, so here it does not matter which side a letter is on.
    loose = sorted("".join([*letters, *(word for word in words if len(word) == 1)]))
    whole = [*sorted(word for word in words if len(word) > 1), "#", *digits, *loose] if words else []
    return WellName(
        tuple(leases), " ".join(digits), "".join(_parts(_TRACT_LETTER.sub("", current))[2]), " ".join(whole)
    )


def _lease(text: str) -> str:
    words = _parts(text)[0]
    telling = [word for word in words if word not in _COMMON_WORDS]
    chosen = telling if any(len(word) > 2 for word in telling) else words
    return " ".join(sorted([*chosen, *_TRACT_LETTER.findall(text)])) if words else ""


@lru_cache(maxsize=4)  # A name without brackets or a tract letter is asked about three times.
def _parts(text: str) -> tuple[Sequence[str], Sequence[str], Sequence[str]]:
    words: list[str] = []
    digits: list[str] = []
    letters: list[str] = []
    for match in _TOKEN.finditer(text):
        token = match[0]
        numbered = not token.isalpha() and any(map(str.isdigit, token))
        for run in _RUN.findall(token) if numbered else (token,):
            if run.isdigit():
                digits.append(run.lstrip("0") or "0")
            elif run in _NOISE:
                continue
            elif len(run) <= _LONGEST_NUMBER_LETTERS if numbered else _is_part_of_number(text, match):
                letters.append(run)
            else:
                words.append(_SPELLINGS.get(run, run))
    return words, digits, letters


def _is_part_of_number(text: str, match: re.Match[str]) -> bool:
    """The A of `1-A` and of `A-1`, and the H that ends `SMITH 1 H`; but not the initial in `1 E SMITH`."""
    if len(match[0]) > 3 or not _LONE_NUMBER_LETTERS.fullmatch(match[0]):
        return False
    before, after = text[: match.start()], text[match.end() :]
    return bool(
        re.search(r"\d-$", before) or re.match(r"-\d", after) or (re.search(r"\d\w*\s+$", before) and not after.strip())
    )
